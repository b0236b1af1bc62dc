"""A move as one integer, for kernels (see `sim.jit`).

    bits  55..54  53..49  48..45        44..42  41..36 ... 5..0
          kind    lane    first square  count   up to seven cells, in order

Rows are lanes 0 to 14 and columns 15 to 29. Of two moves with the same equity the one with the
smaller code is played, so the games do not depend on the order of the search.
"""

from sim.constants import BLANK_FLAG, BOARD_SIZE, RACK_SIZE
from sim.jit import inline
from sim.rules.layout import Square
from sim.rules.position import Board, Move, step
from sim.rules.tiles import TileSet

CELL_BITS = 6
COUNT_SHIFT = CELL_BITS * RACK_SIZE
SQUARE_SHIFT = COUNT_SHIFT + 3
LANE_SHIFT = SQUARE_SHIFT + 4
EXCHANGE = 1 << (LANE_SHIFT + 5)
PASS = 2 * EXCHANGE


@inline
def play_code(lane: int, square: int, count: int) -> int:
    return lane << LANE_SHIFT | square << SQUARE_SHIFT | count << COUNT_SHIFT


@inline
def cell_code(index: int, cell: int) -> int:
    return cell << CELL_BITS * (RACK_SIZE - 1 - index)


@inline
def lane_of(move: int) -> int:
    return move >> LANE_SHIFT & 31


@inline
def square_of(move: int) -> int:
    return move >> SQUARE_SHIFT & 15


@inline
def count_of(move: int) -> int:
    return move >> COUNT_SHIFT & 7


@inline
def cell_of(move: int, index: int) -> int:
    return move >> CELL_BITS * (RACK_SIZE - 1 - index) & (2 * BLANK_FLAG - 1)


@inline
def is_play(move: int) -> bool:
    return move < EXCHANGE


@inline
def is_exchange(move: int) -> bool:
    return EXCHANGE <= move < PASS


@inline
def is_bingo(move: int) -> bool:
    return is_play(move) and count_of(move) == RACK_SIZE


@inline
def tile_of(cell: int, blank: int) -> int:
    return blank if cell & BLANK_FLAG else cell


def _cells(code: int) -> list[int]:
    shifts = range(COUNT_SHIFT - CELL_BITS, -1, -CELL_BITS)[: code >> COUNT_SHIFT & 7]
    return [code >> shift & (2 * BLANK_FLAG - 1) for shift in shifts]


def tiles_of(code: int, tiles: TileSet) -> list[int]:
    """Those that the move takes off the rack."""
    return sorted(map(tiles.tile_of, _cells(code)))


def encode(move: Move, tiles: TileSet) -> int:
    """Of any move, a phony too."""
    if move.kind == "pass":
        return PASS
    if move.placed:
        row, column = move.placed[0][0]
        lane, square = (BOARD_SIZE + column, row) if move.down else (row, column)
        code, cells = lane << LANE_SHIFT | square << SQUARE_SHIFT, [c for _, c in move.placed]
    else:
        code, cells = EXCHANGE, [BLANK_FLAG if t == tiles.blank else t for t in move.returned]
    shifts = range(COUNT_SHIFT - CELL_BITS, -1, -CELL_BITS)
    placed = sum(cell << shift for cell, shift in zip(cells, shifts, strict=False))
    return code | len(cells) << COUNT_SHIFT | placed


def decode(code: int, board: Board, tiles: TileSet) -> Move:
    if code >= EXCHANGE:
        return Move(returned=tuple(tiles_of(code, tiles)))
    down, line = divmod(code >> LANE_SHIFT & 31, BOARD_SIZE)
    along = code >> SQUARE_SHIFT & 15
    square: Square = (along, line) if down else (line, along)
    placed = []
    for cell in _cells(code):
        while square in board:
            square = step(square, bool(down))
        placed.append((square, cell))
        square = step(square, bool(down))
    return Move(tuple(placed), bool(down))
