"""A player of the tests' own, which takes one class and one line in `PLAYERS`."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from sim.jit import address, entry, record_type
from sim.jit.scalar import at, copy_record
from sim.play.state import MAX_TURNS
from sim.play.view import VIEW
from sim.players import PLAYERS
from sim.players.player import PLAYER, Player, ask
from sim.players.static import StaticPlayer
from sim.search.codes import PASS
from sim.selfplay.shard import SelfPlay
from tests import games

STATE = record_type(static=PLAYER, views=np.int64)


@entry
def choose(engine, view, state):
    own = at(state, 0, STATE)
    copy_record(at(own.views, view.turns, VIEW), view)
    if view.turns < 4:
        return PASS, 0, 0
    return ask(own.static, engine, view)


class ShyPlayer(Player):
    """It passes twice, and then plays statically. It keeps what it is shown."""

    choose, state_type = choose, STATE

    def __init__(self, engine, leaves):
        super().__init__(engine, leaves)
        self.static, self.views = StaticPlayer(engine, leaves), np.zeros(MAX_TURNS, dtype=VIEW)
        self.state["static"], self.state["views"] = self.static.record, address(self.views)


@pytest.fixture
def selfplay(monkeypatch):
    monkeypatch.setitem(PLAYERS, "shy", ShyPlayer)
    random = games.rng(0)
    static = games.random_selfplay(*games.variant("odd board", random), random, 1, 10)
    conditions = replace(static.conditions, players=("shy", "static"))
    return SelfPlay(static.engine, conditions, replace(static.tables, rival=static.tables.leaves))


def test_players_change_seats_within_a_pair(selfplay):
    for number in range(4):
        kinds = [move.kind for _, move, _ in games.turns(selfplay, number)]
        assert kinds[number % 2 : 4 : 2] == ["pass", "pass"]
        assert kinds[1 - number % 2] != "pass"
    assert selfplay.play_shard(range(400)).tally.sums["pair_wins"] < -20


def test_a_seat_is_shown_what_follows_from_its_rack_and_the_board(selfplay):
    tiles = selfplay.engine.rules.tiles
    for number in range(10):
        played = games.turns(selfplay, number)
        for turn in range(number % 2, len(played), 2):
            position, view = played[turn][0], selfplay.entrants[0].views[turn]
            seen = Counter([*map(tiles.tile_of, position.board.values()), *position.racks[0]])
            known = {
                "rack": list(position.racks[0]),
                "unseen": [count - seen[tile] for tile, count in enumerate(tiles.counts)],
                "size": len(position.racks[0]),
                "bag_size": position.bag_size(tiles),
                "score": position.scores[0],
                "opponent_score": position.scores[1],
                "scoreless": position.scoreless_turns,
                "turns": turn,
                "number": number,
            }
            shown = {name: view[name].tolist() for name in VIEW.names}
            shown["rack"] = shown["rack"][: shown["size"]]
            assert shown | {"unseen": shown["unseen"][: tiles.kinds]} == known
