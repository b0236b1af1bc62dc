"""How much of this machine the process may use, within its cgroup's and Slurm's limits.

`python -P -m cluster.execution.allowance` prints the number of workers that fit, for `ray start`.
"""

import contextlib
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_MB = 1 << 20
# From docs/performance.md, rounded up: a thread with its share of an actor that draws reports; the
# driver, Ray, the shared tables and a first actor that compiles.
_WORKER_BYTES, _BASE_BYTES = 60 * _MB, 1200 * _MB


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for the process's cgroup and each one above it, since all apply.

    Version 2 of cgroups has one tree, and its controller is "". "max" and -1 stand for no limit.
    """
    with contextlib.suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controller not in controllers.split(","):
                continue
            own = PurePosixPath(group.lstrip("/"))
            for folder in (_CGROUPS / controllers / level for level in (own, *own.parents)):
                with contextlib.suppress(OSError, ValueError):
                    words = " ".join((folder / name).read_text() for name in files).split()
                    if min(numbers := list(map(int, words))) > 0:
                        yield numbers


def _slurm(name: str) -> int:
    value = os.environ.get(f"SLURM_{name}", "")
    return int(value) if value.isdecimal() else 0


def _slurm_cpus() -> int:
    return _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE")


def usable_cpus() -> int:
    cpus = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    quotas = [*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    shares = [quota // period for quota, period in quotas]
    return max(1, min(cpus, _slurm_cpus() or cpus, *shares))


def usable_memory() -> int:
    """In bytes. Slurm's variables are in megabytes, and 0 is all of the node."""
    limits = [*_limits("", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    slurm = _slurm("MEM_PER_NODE") or _slurm("MEM_PER_CPU") * _slurm_cpus()
    total = psutil.virtual_memory().total
    return min(total, slurm * _MB or total, *(limit for [limit] in limits))


def usable_workers() -> int:
    fitting = math.floor((usable_memory() - _BASE_BYTES) / _WORKER_BYTES)
    return max(1, min(usable_cpus(), fitting))


if __name__ == "__main__":
    print(usable_workers())
