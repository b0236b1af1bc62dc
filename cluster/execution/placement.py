"""Where the work runs: in this process, on an embedded Ray, or on the user's cluster."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from cluster.console import signals
from cluster.defaults import MAX_WAIT_SECONDS
from cluster.execution.local import LocalExecutor
from cluster.execution.on_ray.runtime import ray_runtime
from cluster.execution.tasks import Executor


@dataclass(frozen=True)
class Placement:
    """`workers` is a ceiling: None is one for each CPU, and 0 is this process. `address` None is
    an embedded Ray. `max_wait` is the seconds to wait with no actor."""

    workers: int | None = None
    address: str | None = None
    max_wait: float = MAX_WAIT_SECONDS

    @contextlib.contextmanager
    def executor(self) -> Iterator[Executor]:
        if self.workers == 0:
            with signals.deferred():
                yield LocalExecutor()
            return
        with ray_runtime(self.address, self.workers):
            from cluster.execution.on_ray.pool import Pool

            is_shared = self.address is not None
            with contextlib.closing(Pool(self.workers, self.max_wait, is_shared)) as pool:
                yield pool
