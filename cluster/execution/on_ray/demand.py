"""How many actors a pool asks of a cluster that it has joined.

An actor that waits for a CPU is the pool's whole demand on the autoscaler. Such demand is met as
far as it can be, adds to that of other jobs, and ends with its driver. None of that holds of Ray's
`request_resources`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import ray

from cluster.execution.actor import Worker
from cluster.execution.on_ray.private import actors_by_job

_LEAST_ASKED = 16  # with no --workers: one machine of ray-cluster.yaml
_MOST_WAITING = 256  # actors beyond the CPUs that exist. As nodes come, more are asked for


@dataclass(frozen=True)
class Claim:
    """Another job's actors."""

    running: int
    wanted: int


def other_claims() -> list[Claim]:
    running = actors_by_job(Worker, "ALIVE")
    wanted = running + actors_by_job(Worker, "PENDING_CREATION")
    del wanted[ray.get_runtime_context().get_job_id()]
    return [Claim(running[job], count) for job, count in wanted.items()]


def asked(ceiling: int | None, cpus: int, others: Sequence[Claim]) -> int:
    """All that is wanted; but while another job has less than an even share, only such a share."""
    wanted = min(ceiling or max(cpus, _LEAST_ASKED), cpus + _MOST_WAITING)
    wants = [wanted, *(other.wanted for other in others)]
    share = max(n for n in range(cpus + 1) if sum(min(want, n) for want in wants) <= cpus)
    is_unfair = any(other.running < min(other.wanted, share) for other in others)
    return min(wanted, share) if is_unfair else wanted
