"""The former way to play games, on the turn loop."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from sim.compat.recorders import aliased
from sim.formats.leaves import LeaveTable
from sim.jit import Record, inline, new_record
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
GAME = aliased(
    loop.SELF_PLAY,
    selfplay="",
    players="game.seats",
    signature="recorders.totals.signature",
    **{name: f"game.{name}" for name in ("bag", "turns", "scoreless", "is_over")},
    **{name: f"recorders.{name}" for name in ("ghosts", "ledger", "usage", "log")},
)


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
    own = game["entrants"].copy()
    before: list[Any] = [SimpleNamespace(engine=engine, leaves=None, record=one) for one in own]
    players = with_searched_endgames(before, depth)
    game["entrants"] = [player.record for player in players]
    try:
        branch = new_record(BRANCH)
        loop.play_games(engine.state, game["selfplay"], branch, sums, games.start, games.stop)
    finally:
        game["entrants"] = own


@inline
def deal(engine: Record, game: Record, number: int) -> None:
    loop.deal(engine, game.selfplay, number)


@inline
def rack_value(engine: Record, player: Record) -> int:
    return state.rack_value(engine, player)


@inline
def choose_move(engine: Record, game: Record) -> tuple[int, int]:
    return loop.choose(engine, game.selfplay)


@inline
def make_move(engine: Record, game: Record, move: int, score: int) -> None:
    loop.take_turn(engine, game.selfplay, move, score)


@inline
def play_static_game(engine: Record, game: Record, branch: Record) -> None:
    branch.is_wanted = not game.is_paired
    loop.play_out(engine, game.selfplay, branch)


@inline
def close_game(game: Record, sums: Record, number: int) -> None:
    hooks.after_game(game.recorders, game.game, sums, number, game.is_paired)
