"""A row for every game and every draw, for `evaluate --save-data`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.constants import MAX_KINDS
from sim.jit import Struct, address, kernel, struct_type
from sim.jit.scalar import at
from sim.play.state import MAX_TURNS
from sim.search import codes
from sim.selfplay.recorders.transcript import TURN

GAME_ROW = struct_type(
    number=np.int64,
    scores=(np.int64, 2),  # by seat, in thousandths
    bingos=(np.int16, 2),
    exchanges=(np.int16, 2),
    turns=np.int16,
    draws_stop=np.int64,  # its draws lie before this row, and after those of the game before
)
DRAW_ROW = struct_type(
    turn=np.int16,  # how many had been played: 0 for the opening racks
    seat=np.uint8,
    bag=(np.uint8, MAX_KINDS),  # how many of each tile it held before the draw
    drawn=(np.uint8, MAX_KINDS),
)
ROW_TABLES = struct_type(
    games=np.int64,  # the addresses of the two tables, or 0 if no rows are wanted
    draws=np.int64,
    game_count=np.int64,
    draw_count=np.int64,
)


@dataclass(frozen=True, eq=False)
class Rows:
    games: NDArray[np.void]
    draws: NDArray[np.void]


def set_up(tables: Struct, games: int) -> Rows:
    """Room for the longest possible games. Pages that are never written take no memory."""
    rows = Rows(np.empty(games, dtype=GAME_ROW), np.empty(games * (MAX_TURNS + 2), dtype=DRAW_ROW))
    tables["games"], tables["draws"] = map(address, (rows.games, rows.draws)) if games else (0, 0)
    tables["game_count"] = tables["draw_count"] = 0
    return rows


def filled(tables: Struct, rows: Rows) -> Rows:
    return Rows(rows.games, rows.draws[: tables["draw_count"]].copy())


@kernel
def list_draw(tables: Struct, game: Struct, seat: int, count: int) -> None:
    """Call this just after the draw."""
    if not tables.draws:
        return
    row = at(tables.draws, tables.draw_count, DRAW_ROW)
    tables.draw_count += 1
    row.turn, row.seat = game.turns, seat
    for tile in range(MAX_KINDS):
        row.bag[tile], row.drawn[tile] = game.bag.counts[tile], 0
    for index in range(count):
        row.bag[game.drawn[index]] += 1
        row.drawn[game.drawn[index]] += 1


@kernel
def list_game(tables: Struct, game: Struct, log: int, number: int) -> None:
    if not tables.games:
        return
    row = at(tables.games, tables.game_count, GAME_ROW)
    tables.game_count += 1
    row.number, row.turns, row.draws_stop = number, game.turns, tables.draw_count
    for seat in range(2):
        row.scores[seat], row.bingos[seat], row.exchanges[seat] = game.seats[seat].score, 0, 0
    for turn in range(game.turns):
        move = at(log, turn, TURN).move
        row.bingos[turn & 1] += codes.is_bingo(move)
        row.exchanges[turn & 1] += codes.is_exchange(move)
