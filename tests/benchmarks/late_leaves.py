"""Can a player beat a run's own by valuing the blank or the S differently late in the game?

    python -m tests.benchmarks.late_leaves RUN [GAMES [BAG...]]

Leaves know nothing of the bag. If such a player won clearly, the run's values would be fair only
between players who miss an easy gain. She adds some points to every leave that holds the tile, once
the bag has at most BAG tiles, and plays paired games against the run's static player.
"""

import itertools
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from analysis.measure.bids import match_result
from sim import multisets
from sim.constants import POINT
from sim.formats.leaves import read_leaves
from sim.formats.values import read_values
from sim.jit import entry, struct_type
from sim.jit.scalar import at
from sim.leaves.samples import no_forecasts
from sim.players import PLAYERS
from sim.players.player import PLAYER, Player, ask
from sim.players.static import StaticPlayer
from sim.search.engine import engine_for
from sim.selfplay.shard import Conditions, RackTables, SelfPlay
from tests.support.helpers import search_in

ADDED = (-20, -10, -5, 5, 10, 20)
STATE = struct_type(early=PLAYER, late=PLAYER, bag=np.int64)


@entry
def choose(engine, view, state):
    own = at(state, 0, STATE)
    if view.bag_size > own.bag:
        return ask(own.early, engine, view)
    return ask(own.late, engine, view)


def player_with(late_leaves, bag):
    class Late(Player):
        state_type = STATE

        def __init__(self, engine, leaves):
            super().__init__(engine, leaves)
            self.both = StaticPlayer(engine, leaves), StaticPlayer(engine, late_leaves)
            self.state["early"], self.state["late"] = (one.struct for one in self.both)
            self.state["bag"] = bag

    Late.choose = choose
    return Late


def ranks_holding(name, tiles):
    groups = (np.array(tiles.file_order, np.uint8)[group] for group in multisets.drawable(tiles))
    holding = (group[(group == tiles.tile(name)).any(axis=1)] for group in groups)
    return np.concatenate([multisets.ranks(group, tiles.kinds) for group in holding])


def main(run, games=100_000, *bags):
    game = search_in(run).game
    tiles = game.rules.tiles
    game = replace(game, values=read_values(run / "values.csv", tiles))
    leaves, engine = read_leaves(run / "leaves.klv2", tiles), engine_for(game)
    tables = RackTables(leaves, no_forecasts(tiles.kinds), leaves)
    rows = []
    for bag, name, added in itertools.product(bags or (14,), "?S", ADDED):
        late = leaves.copy()
        late[ranks_holding(name, tiles)] += added * POINT
        PLAYERS["late"] = player_with(late, bag)
        conditions = Conditions(game.values, 0, "late leaves", players=("late", "static"))
        result = match_result(SelfPlay(engine, conditions, tables).play_shard(range(games)).tally)
        rows.append({"bag": bag, "tile": name, "added": added, **result})
    print(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
