"""The CPUs that a pool holds on a cluster, and those that it asks for.

Each CPU is reserved by a placement group of its own, and actors then run beside the groups. A group
that waits for a CPU is the pool's whole demand on the autoscaler. Such demand is met as far as it
can be, by machines of any size. It adds to that of other jobs, and ends with its driver. None of
that holds of Ray's `request_resources`, and actors of several CPUs would fit no small machine.
"""

import itertools
import math
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import ray
from ray.util.placement_group import (
    PlacementGroup,
    placement_group,
    placement_group_table,
    remove_placement_group,
)

_LEAST_ASKED = 16  # with no --workers: one machine of ray-cluster.yaml
_MOST_WAITING = 256  # CPUs beyond those that exist. As nodes come, more are asked for
_CLAIM_SECONDS = 5.0  # between looks at other jobs' groups, which may be thousands
_PREFIX = "simctl CPU"  # of a group's name. Then come its pool's token and its number


@dataclass(frozen=True)
class Claim:
    """Another pool's CPUs."""

    held: int
    wanted: int


def asked(ceiling: int | None, cpus: int, others: Sequence[Claim]) -> int:
    """All that is wanted; but while another job has less than an even share, only such a share."""
    wanted = min(ceiling or max(cpus, _LEAST_ASKED), cpus + _MOST_WAITING)
    wants = [wanted, *(other.wanted for other in others)]
    share = max(n for n in range(cpus + 1) if sum(min(want, n) for want in wants) <= cpus)
    is_unfair = any(other.held < min(other.wanted, share) for other in others)
    return min(wanted, share) if is_unfair else wanted


class Reservation:
    """With `autoscale` it also asks for CPUs that the cluster lacks, and shares it with others."""

    def __init__(self, ceiling: int | None, autoscale: bool) -> None:
        self._ceiling, self._autoscale = ceiling, autoscale
        self._own, self._numbers = f"{_PREFIX} {secrets.token_hex(8)}", itertools.count()
        self._groups: dict[str, PlacementGroup] = {}
        self._placed: dict[str, str] = {}  # the node of each group that has one
        self._nodes: dict[str, int] = {}  # the CPUs of each live one
        self._claims: list[Claim] = []
        self._looked = -math.inf
        self.cpus = self.expected = 0  # the cluster's, and those of them that should be ours

    def survey(self) -> Counter[str]:
        """Ask for more CPUs or give some up. Returns how many are held on each node."""
        listed: list[dict[str, Any]] = ray.nodes()  # type: ignore[no-untyped-call]
        nodes = {n["NodeID"]: int(n["Resources"].get("CPU", 0)) for n in listed if n["Alive"]}
        is_stale = self._autoscale and time.monotonic() - self._looked > _CLAIM_SECONDS
        if is_stale or nodes != self._nodes or len(self._placed) < self.expected:
            self._nodes, self.cpus = nodes, sum(nodes.values())
            self._look()
            self._resize()
        return Counter(self._placed.values())

    def release(self) -> None:
        self._keep(0)
        self._nodes = {}

    def _look(self) -> None:
        pools: dict[str, dict[str, str | None]] = defaultdict(dict)
        for group in placement_group_table().values():
            if (name := group["name"]).startswith(_PREFIX) and group["state"] != "REMOVED":
                node = group["bundles_to_node_id"][0]
                is_held = group["state"] == "CREATED" and node in self._nodes
                pools[name.rpartition(" ")[0]][name] = node if is_held else None
        own, self._looked = pools.pop(self._own, {}), time.monotonic()
        self._placed = {name: node for name in self._groups if (node := own.get(name))}
        self._claims = [Claim(sum(map(bool, one.values())), len(one)) for one in pools.values()]

    def _resize(self) -> None:
        wanted = min(self.cpus, self._ceiling or self.cpus)
        if self._autoscale:
            wanted = asked(self._ceiling, self.cpus, self._claims)
        self.expected = max(0, min(wanted, self.cpus - sum(one.held for one in self._claims)))
        self._keep(wanted)
        while len(self._groups) < wanted:
            name = f"{self._own} {next(self._numbers)}"
            self._groups[name] = placement_group([{"CPU": 1}], name=name)

    def _keep(self, count: int) -> None:
        """Those that still wait go first, and then whole nodes."""
        by_use = sorted(self._groups, key=lambda name: self._placed.get(name, ""), reverse=True)
        for name in reversed(by_use[count:]):
            group, _ = self._groups.pop(name), self._placed.pop(name, None)
            if ray.is_initialized():
                remove_placement_group(group)
