"""Where the work runs: in this process, on an embedded Ray, or on the user's cluster."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from analysis.options.commands import WorkOptions
from cluster.console import signals
from cluster.execution.allowance import usable_cpus
from cluster.execution.executor import Executor
from cluster.execution.local import LocalExecutor
from cluster.execution.on_ray.runtime import cluster_address, is_ray_at_hand, ray_runtime
from cluster.execution.worker import MOST_THREADS
from sim.errors import InputError

# All are by hand, and no result depends on them.
_GAMES_A_SECOND = 7000  # static ones, on one core
_RAY_SECONDS = 1.5  # that an embedded Ray takes to start
_BRIEF_SECONDS = 25  # longer work hardly feels that, and gains Ray's retries


@dataclass(frozen=True)
class Placement:
    """`workers` is a ceiling: None is one for each CPU, and 0 is this process. `address` None is
    an embedded Ray. `max_wait` is the seconds to wait with no actor. Work that `is_brief` is done
    by threads of this process."""

    workers: int | None = None
    address: str | None = None
    max_wait: float = math.inf
    is_brief: bool = False

    @staticmethod
    def of(options: WorkOptions) -> "Placement":
        if options.workers == 0 and options.address not in (None, "local"):
            raise InputError("workers=0 plays in this process, so it takes no address")
        address = None if options.workers == 0 else cluster_address(options.address)
        return Placement(options.workers, address, options.max_wait)

    @property
    def cores(self) -> int:
        """Of this machine."""
        return usable_cpus() if self.workers is None else min(max(self.workers, 1), usable_cpus())

    @property
    def threads(self) -> int:
        """For work in this process."""
        return min(self.cores, MOST_THREADS)

    def for_work(self, games: float) -> "Placement":
        """For work that takes as long as so many static games."""
        if self.workers == 0 or self.is_brief or self.address or is_ray_at_hand():
            return self
        seconds = games / _GAMES_A_SECOND
        here, on_ray = seconds / self.threads, _RAY_SECONDS + seconds / self.cores
        return replace(self, is_brief=here <= min(on_ray, _BRIEF_SECONDS))

    @contextlib.contextmanager
    def executor(self) -> Iterator[Executor]:
        if self.workers == 0 or self.is_brief:
            with signals.deferred():
                yield LocalExecutor(self.threads)
            return
        with ray_runtime(self.address, self.workers):
            from cluster.execution.on_ray.pool import Pool

            pool = Pool(self.workers, self.max_wait, autoscale=self.address is not None)
            try:
                yield pool
            finally:
                pool.dismiss()
