"""Run in checked mode: games that must pass every check, and faults that must not."""

import pytest

from cluster import api
from sim.jit import CHECKED, address
from tests.support import games

assert CHECKED
print(api.bench(games=300)["signature"])

for name in ("32 letters", "odd board", "blank rules", "four blanks"):
    random = games.rng(len(name))
    selfplay = games.random_selfplay(*games.variant(name, random), random)
    assert selfplay.play_shard(range(30)).tally.games == 30

selfplay.state["recorders"]["log"] = address(selfplay.log[:3])
with pytest.raises(IndexError, match="past a table's end"):
    selfplay.play_shard(range(1))
selfplay.state["recorders"]["log"] = address(selfplay.log)

empty = selfplay.engine.state["empty_board"]
empty["cross_sum"][0] = empty["cross_sum"][1] = 1
with pytest.raises(AssertionError, match="a cross-word's value is wrong"):
    selfplay.play_shard(range(1))
