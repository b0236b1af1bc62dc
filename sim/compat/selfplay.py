"""The former way to play games, on the turn loop."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np

from sim.formats.leaves import LeaveTable
from sim.jit import Record, inline, new_record
from sim.jit.scalar import operation
from sim.leaves.samples import Forecasts, Samples, no_forecasts
from sim.play import state
from sim.players.endgame import with_searched_endgames
from sim.search.engine import Engine
from sim.selfplay import loop
from sim.selfplay.recorders import hooks, transcript
from sim.selfplay.recorders.second_ending import BRANCH
from sim.selfplay.shard import Conditions, Extras, RackTables, SelfPlay
from sim.selfplay.tally import Tally

Worths, no_worths, PLAYER, TURN = Forecasts, no_forecasts, state.SEAT, transcript.TURN


def _flattened(**paths: str) -> Any:
    """The bytes of SELF_PLAY, with these fields alone. numba needs them in their order."""
    fields = []
    for name, path in paths.items():
        kind: Any = loop.SELF_PLAY
        start = 0
        for step in path.split("."):
            kind, start = kind[step], start + kind.fields[step][1]
        fields.append((start, name, kind))
    offsets, names, formats = zip(*sorted(fields), strict=True)
    layout: Any = {"names": names, "formats": formats, "offsets": offsets}
    return np.dtype(layout | {"itemsize": loop.SELF_PLAY.itemsize}, align=True)


GAME = _flattened(
    players="game.seats",
    signature="recorders.totals.signature",
    **{name: name for name in ("seed", "is_paired")},
    **{name: f"game.{name}" for name in ("bag", "turns", "scoreless", "is_over")},
    **{name: f"recorders.{name}" for name in ("ghosts", "ledger", "usage", "log")},
)


@operation
def _whole(typing: Any, game: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return args[0]

    return numba.from_dtype(loop.SELF_PLAY)(game), generate


@dataclass(frozen=True, eq=False)
class Players:
    leaves: LeaveTable
    worths: Forecasts
    rival: LeaveTable | None = None


class Table(SelfPlay):
    def __init__(self, engine: Engine, conditions: Conditions, players: Players) -> None:
        super().__init__(engine, conditions, RackTables(*vars(players).values()))
        self.enter_players()
        self.players, self.game = players, np.frombuffer(self.state.data, GAME)[0]

    def play(self, games: range, sampling: bool = False) -> tuple[Tally, Samples]:
        shard = self.play_shard(games, Extras(samples=sampling))
        return shard.tally, shard.samples


def game_record(table: Table, number: int) -> str:
    table.play(range(number, number + 1))
    return table.transcript()


def play_searched_games(
    engine: Engine, game: Record, sums: Record, games: range, depth: int
) -> None:
    selfplay = np.frombuffer(game.data, loop.SELF_PLAY)[0]
    own = selfplay["entrants"].copy()
    before: list[Any] = [SimpleNamespace(engine=engine, leaves=None, record=one) for one in own]
    players = with_searched_endgames(before, depth)
    selfplay["entrants"] = [player.record for player in players]
    try:
        branch = new_record(BRANCH)
        loop.play_games(engine.state, selfplay, branch, sums, games.start, games.stop)
    finally:
        selfplay["entrants"] = own


@inline
def deal(engine: Record, game: Record, number: int) -> None:
    loop.deal(engine, _whole(game), number)


@inline
def rack_value(engine: Record, player: Record) -> int:
    return state.rack_value(engine, player)


@inline
def choose_move(engine: Record, game: Record) -> tuple[int, int]:
    return loop.choose(engine, _whole(game))


@inline
def make_move(engine: Record, game: Record, move: int, score: int) -> None:
    loop.take_turn(engine, _whole(game), move, score)


@inline
def play_static_game(engine: Record, game: Record, branch: Record) -> None:
    branch.is_wanted = not game.is_paired
    loop.play_out(engine, _whole(game), branch)


@inline
def close_game(game: Record, sums: Record, number: int) -> None:
    hooks.after_game(_whole(game).recorders, _whole(game).game, sums, number, game.is_paired)
