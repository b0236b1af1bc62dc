"""What must hold of the board after every play. Only checked mode runs this (see `sim.jit`).

The board is kept up move by move. Here each fact is worked out again from the cells alone.
"""

from sim.constants import ALL_LETTERS, BOARD_SIZE, EMPTY, LETTER_BITS
from sim.jit import Struct, inline, kernel
from sim.lexicon import lookup
from sim.search import codes
from sim.search.state import LANES, SIZES


@kernel
def check_board(engine: Struct) -> None:
    board = engine.board
    for lane in range(LANES):
        squares = board.squares[lane]
        assert not squares.occupied & ~squares.open, (
            "a tile is off the board or on a blocked square"
        )
        for square in range(BOARD_SIZE):
            other = board.squares[square + BOARD_SIZE if lane < BOARD_SIZE else square]
            cell, across = squares.cells[square], lane % BOARD_SIZE
            assert cell == other.cells[across], "a row and a column disagree on a square"
            assert (cell == EMPTY) != squares.occupied >> square & 1, "a lane's mask is wrong"
            key = engine.lexicon.letter_keys[cell & LETTER_BITS] if cell != EMPTY else 0
            gain = squares.key_before[square + 1] - squares.key_before[square]
            assert gain == key, "a lane's keys are wrong"
            if cell != EMPTY:
                letters = 1 << (cell & LETTER_BITS)
                assert _is_same(squares.pattern[square], letters), "a tile's pattern is wrong"
            elif squares.open >> square & 1:
                _check_cross_word(engine, squares, square, other, across)
        if not board.stale >> lane & 1 and board.active >> lane & 1:
            _check_openings(squares, board.spans[lane])


@inline
def _is_same(mask: int, other: int) -> bool:
    """A mask of 32 letters may be stored as a negative number."""
    return not (mask ^ other) & ALL_LETTERS


@inline
def _check_cross_word(
    engine: Struct, squares: Struct, square: int, other: Struct, across: int
) -> None:
    """The empty `square` of one lane is square `across` of the `other`."""
    start, stop = across, across + 1
    while start and other.cells[start - 1] != EMPTY:
        start -= 1
    while other.cells[stop] != EMPTY:
        stop += 1
    key = value = 0
    for index in range(start, stop):
        if index != across:
            key += engine.lexicon.letter_keys[other.cells[index] & LETTER_BITS]
            value += engine.values[codes.tile_of(other.cells[index], engine.blank)]
    assert squares.cross_sum[square] == value, "a cross-word's value is wrong"
    assert (stop - start > 1) == squares.crossed >> square & 1, "a cross-word is not marked"
    if stop - start == 1:
        return
    own, letters = other.pattern[across], 0
    for letter in range(engine.blank):
        other.pattern[across] = 1 << letter
        whole = key + engine.lexicon.letter_keys[letter]
        word = lookup.find_word(engine.lexicon, whole, other.pattern, start, stop - start)
        letters |= (word != lookup.NO_WORD) << letter
    other.pattern[across] = own
    assert _is_same(squares.pattern[square], letters), "a cross-check is wrong"


@inline
def _check_openings(squares: Struct, spans: Struct) -> None:
    """A lane that is not marked as stale must have the spans of its present squares."""
    opening = 0
    for square in range(BOARD_SIZE):
        if squares.cells[square] == EMPTY:
            assert spans.square[opening] == square, "a lane's spans are out of date"
            assert not spans.allowed[opening] & ~squares.pattern[square], "a span allows too much"
            opening += 1
    for last in range(SIZES - 1):
        assert not spans.legal[last] >> max(opening - last, 0), "a span runs off the board"
