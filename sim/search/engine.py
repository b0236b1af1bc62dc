"""The search as Python sees it."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.cache import Arrays
from sim.constants import BOARD_SIZE, EMPTY, POINT, WIDTH
from sim.errors import IllegalError
from sim.game import Game
from sim.jit import Array, Struct, address, entry, new_struct
from sim.lexicon.lookup import NO_WORD
from sim.lexicon.tables import bind_tables, lexicon_tables
from sim.multisets import LeaveTable, rank_steps
from sim.rules.position import Board, Move, Position
from sim.rules.ruleset import Rules, Values, thousandths
from sim.rules.tiles import Rack
from sim.search import codes
from sim.search.best import search_turn
from sim.search.board import ANY_LETTER, clear_board, crossing, put_tile, update_block
from sim.search.state import ENGINE, FOUND, LANES, LOWEST, NOTHING, SIZES, SUBRACK_SLOTS


@dataclass(frozen=True)
class RankedMove:
    """Score and equity are thousandths."""

    move: Move
    score: int
    equity: int


class Engine:
    """A board, a lexicon and tile values, ready for the kernels. Not safe for threads."""

    def __init__(self, rules: Rules, tables: Arrays, values: Values) -> None:
        self.rules, self.shape, self.tables = rules, rules.shape, tables
        self._values: tuple[float, ...] | None = None
        self.state = new_struct(self.shape.of(ENGINE))
        bind_tables(self.state["lexicon"], tables)
        self.state["rank_steps"] = rank_steps(rules.tiles.kinds)
        self.state["blank"] = rules.tiles.blank
        self.state["is_one_each"] = rules.tiles.is_one_each
        self.state["bingo_bonus"] = round(rules.bingo_bonus * POINT)
        self.state["blank_penalty"] = round(rules.blank_penalty * POINT)
        for rule in ("exchange_bag", "exchange_limit", "pass_limit", "has_last_turns", "last_bag"):
            self.state[rule] = getattr(rules, rule)
        self.state["scoreless_limits"] = rules.scoreless_limit(False), rules.scoreless_limit(True)
        self.state["search"]["least_listed"] = LOWEST
        self.state["search"]["known"]["equity"] = NOTHING
        self.state["rack"]["completions"][2 * SUBRACK_SLOTS :] = ANY_LETTER
        self._lay_out_board()
        self.set_values(values)

    def copy(self) -> "Engine":
        """For another thread."""
        return Engine(self.rules, self.tables, self._values or ())

    def set_values(self, values: Values) -> None:
        """Takes effect when the board is next set or cleared."""
        if tuple(values) == self._values:  # as for all but the first shard of a batch
            return
        self.rules.check_values(values)
        self._values = tuple(values)
        self.state["values"][: len(values)] = thousandths(values)
        self.state["leftovers"][: len(values)] = self.rules.leftovers(values)
        self.state["leftover_weights"][: len(values)] = self.rules.leftover_weights(values)

    def leftover_of(self, rack: Rack) -> int:
        """What these tiles count against their holder when the game ends."""
        return int(self.state["leftovers"][list(rack)].sum())

    def set_board(self, board: Board) -> None:
        cells = np.full((self.shape.size, self.shape.size), EMPTY, dtype=np.int64)
        for square, cell in board.items():
            cells[square] = cell
        self.shape.of(_set_board)(self.state, cells)

    def moves(self, position: Position, leaves: LeaveTable) -> list[RankedMove]:
        """Every legal move, the best first."""
        return [self.ranked(position, *row) for row in self.listed(position, leaves).tolist()]

    def listed(self, position: Position, leaves: LeaveTable) -> NDArray[np.void]:
        """The same, as FOUND."""
        self.set_board(position.board)
        found = np.zeros(1 << 15, dtype=FOUND)
        while (count := self._search(position, leaves, found)) > len(found):
            found = np.zeros(count, dtype=FOUND)
        found = found[:count]
        return found[np.lexsort((found["move"], -found["equity"]))]

    def ranked(self, position: Position, code: int, score: int, equity: int) -> RankedMove:
        return RankedMove(codes.decode(code, position.board, self.rules), score, equity)

    def _search(self, position: Position, leaves: LeaveTable, listing: NDArray[np.void]) -> int:
        tiles, rack, search = self.rules.tiles, position.racks[0], self.state["search"]
        if not rack:
            raise IllegalError("the mover's rack is empty")
        search["listing"], search["capacity"] = address(listing), len(listing)
        bag, opponent = position.bag_size(tiles), self.leftover_of(position.opponent_rack(tiles))
        terms = address(leaves), bag, opponent, self.rules.exchange_limit - position.exchanges[0]
        self.shape.of(_search_turn)(self.state, rack_array(rack), len(rack), *terms)
        search["listing"] = 0
        return int(search["listed"])

    def _lay_out_board(self) -> None:
        layout, board, empty = self.rules.layout, self.state["board"], self.state["empty_board"]
        size, anywhere = self.shape.size, (1 << self.shape.of(WIDTH)) - 1
        empty["cells"], empty["stops"], empty["block_word"] = EMPTY, anywhere, NO_WORD
        empty["block_front"] = empty["block_back"] = ANY_LETTER
        board["letter_multiplier"] = board["word_multiplier"] = 1
        lines = range(size)
        for square in filter(layout.is_open, itertools.product(lines, lines)):
            row, column = square
            for lane, along in ((row, column), (size + column, row)):
                letter, word = layout.multipliers(square)
                board["letter_multiplier"][lane, along] = letter
                board["word_multiplier"][lane, along] = word
                empty["pattern"][lane, along] = ANY_LETTER
                empty["open"][lane] |= 1 << along
        row, column = layout.start
        empty["seeds"][row] = 1 << column
        if not layout.is_symmetric:
            empty["seeds"][size + column] = 1 << row


def engine_for(game: Game) -> Engine:
    return Engine(game.rules, lexicon_tables(game.words, game.rules.tiles.blank), game.values)


def rack_array(rack: Rack) -> NDArray[np.int32]:
    return np.array([*rack, *[0] * (SIZES - len(rack))], dtype=np.int32)


@entry
def _set_board(engine: Struct, cells: Array) -> None:
    clear_board(engine)
    board, is_empty = engine.board, True
    for row in range(BOARD_SIZE):
        for column in range(BOARD_SIZE):
            if cells[row, column] != EMPTY:
                put_tile(engine, row, column, cells[row, column])
                lane, square = crossing(row, column)
                put_tile(engine, lane, square, cells[row, column])
                is_empty = False
    for lane in range(0 if is_empty else LANES):
        board.squares[lane].seeds = 0
        for square in range(BOARD_SIZE):
            if board.squares[lane].occupied >> square & 3 == 1:
                update_block(engine, lane, square)


@entry
def _search_turn(
    engine: Struct, tiles: Array, size: int, leaves: int, bag: int, opponent: int, exchanges: int
) -> None:
    search_turn(engine, tiles, size, leaves, bag, opponent, exchanges)
