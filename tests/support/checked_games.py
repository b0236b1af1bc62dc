"""Run in checked mode: games that must pass every check, and faults that must not."""

from dataclasses import replace

import pytest

from cluster import api
from sim.endgame.solver import Solver
from sim.jit import CHECKED, address
from sim.selfplay.shard import SelfPlay
from tests.support import games

assert CHECKED
print(api.bench(games=300)["signature"])

for name in ("32 letters", "odd board", "blank rules", "four blanks"):
    random = games.rng(len(name))
    selfplay = games.random_selfplay(*games.variant(name, random), random)
    assert selfplay.play_shard(range(30)).tally.games == 30

# The solver: to the end, to a depth, and as the expert uses it. Some of its ceilings apply only
# where no value is negative.
for name, lowest in (("odd board", 0), ("odd board", -9), ("signed", -9), ("four blanks", 0)):
    random = games.rng(len(name))
    static = games.random_selfplay(*games.variant(name, random), random, lowest, 9)
    solver, tiles = Solver(static.engine, 12), static.engine.rules.tiles
    for number in range(3):
        endgames = [turn[0] for turn in games.turns(static, number) if not turn[0].bag_size(tiles)]
        for position in endgames[1:2]:
            assert solver.solve(position).is_exact
            for lead in (-200_000, 200_000):
                assert solver.outcome(replace(position, scores=(lead, 0))) is not None
    assert solver.work
    for change in ({"endgame_depth": 2}, {"players": ("expert", "expert")}):
        searching = SelfPlay(static.engine, replace(static.conditions, **change), static.tables)
        assert searching.play_shard(range(2)).tally.games == 2
        assert any(player.solver.work for player in searching.entrants)

selfplay.state["recorders"]["log"] = address(selfplay.log[:3])
with pytest.raises(IndexError, match="past a table's end"):
    selfplay.play_shard(range(1))
selfplay.state["recorders"]["log"] = address(selfplay.log)

empty = selfplay.engine.state["empty_board"]
empty["cross_sum"][0] = empty["cross_sum"][1] = 1
with pytest.raises(AssertionError, match="a cross-word's value is wrong"):
    selfplay.play_shard(range(1))
