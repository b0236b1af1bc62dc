"""The former task that plays a shard."""

from cluster.execution.actor import Shared, Worker
from sim.compat.selfplay import Players, Table
from sim.leaves.samples import Samples
from sim.selfplay.shard import Conditions
from sim.selfplay.tally import Tally


def play(
    worker: Worker,
    setup: Shared,
    players: Shared,
    conditions: Conditions,
    games: range,
    sampling: bool,
) -> tuple[Tally, Samples]:
    return Table(worker.engine(setup), conditions, Players(**players.arrays)).play(games, sampling)
