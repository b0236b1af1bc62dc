"""Deriving a lane's spans: all its first openings at once, a tile longer at each step."""

import numpy as np

from sim.constants import BOARD_SIZE, RACK_SIZE, WIDTH
from sim.jit import Array, Struct, inline, kernel
from sim.jit.scalar import count_bits, lowest_bit
from sim.jit.vector import load8, load_lane, minimum, permute, store, to_bits, where
from sim.search.state import ANY_SUBRACK, SEVERAL, TWICE, WORDS_ONLY, pack_factors

# For each byte, the places of its set bits, and then those of the others.
_BIT_PLACES = np.array(
    [sorted(range(8), key=lambda bit: not byte >> bit & 1) for byte in range(256)], dtype=np.uint8
).ravel()


@kernel
def refresh_spans(engine: Struct) -> None:
    board = engine.board
    board.touched |= board.stale
    while board.stale:
        lane = lowest_bit(board.stale)
        board.stale &= board.stale - 1
        board.active &= ~(1 << lane)
        squares = board.squares[lane]
        if squares.occupied | squares.crossed | squares.seeds:
            playable = _list_openings(engine, lane)
            board.active |= _derive_spans(engine, lane, playable) << lane


@inline
def _pack(target: Array, source: Array, squares: int) -> None:
    """Put what `source` has for these squares side by side."""
    packed = 0
    for first in range(0, WIDTH, 8):
        own = squares >> first & 255
        store(target, packed, permute(load8(source, first), load8(_BIT_PLACES, 8 * own)))
        packed += count_bits(own)


@inline
def _list_squares(target: Array, squares: int) -> None:
    """Put their numbers side by side."""
    listed = 0
    for first in range(0, WIDTH, 8):
        own = squares >> first & 255
        store(target, listed, load8(_BIT_PLACES, 8 * own) + first)
        listed += count_bits(own)


@inline
def _list_openings(engine: Struct, lane: int) -> int:
    """Gather what is known of the lane's empty squares. Returns the mask of its openings."""
    board, openings = engine.board, engine.openings
    squares, spans = board.squares[lane], board.spans[lane]
    empty = ~squares.occupied & ((1 << WIDTH) - 1)
    _list_squares(spans.square, empty)
    _pack(openings.pattern, squares.pattern, empty)
    _pack(openings.letter_multiplier, board.letter_multiplier[lane], empty)
    _pack(openings.word_multiplier, board.word_multiplier[lane], empty)
    _pack(openings.cross_sum, squares.cross_sum, empty)
    _pack(openings.block_sum, squares.block_sum, empty)
    _pack(openings.block_letter, squares.block_letter, empty)
    _pack(openings.block_back, squares.block_back, empty)
    _pack(openings.block_front, squares.block_front, empty)
    _pack(openings.stops, squares.stops, empty << 1 | 1)  # by the square after the last opening
    square = load_lane(spans.square, 0)
    letter, word = load_lane(openings.letter_multiplier, 0), load_lane(openings.word_multiplier, 0)
    neighbours = load_lane(openings.block_back, 0) & load_lane(openings.block_front, 1)
    store(spans.allowed, 0, load_lane(openings.pattern, 0) & neighbours)
    store(spans.start, 1, square + 1)
    store(spans.letter_extra, 0, letter - 1)
    store(spans.cross_multiplier, 0, where(squares.crossed >> square & 1 == 0, 0, letter * word))
    store(openings.cross_constant, 0, word * load_lane(openings.cross_sum, 0))
    openings.touching = to_bits((squares.crossed | squares.seeds) >> square & 1 != 0)
    listed: int = (1 << count_bits(empty)) - 1
    return listed


@inline
def _derive_spans(engine: Struct, lane: int, legal: int) -> bool:
    """Returns whether any span is legal. What is true or false of a span is kept in masks of first
    openings, which take less work than vectors."""
    openings, spans = engine.openings, engine.board.spans[lane]
    usable = legal & to_bits(load_lane(spans.allowed, 0) != 0)
    stops = load_lane(openings.stops, 0)
    block_sum, letters = load_lane(openings.block_sum, 0), load_lane(openings.block_letter, 0)
    multiplier = load_lane(openings.word_multiplier, 0)
    crosses = load_lane(openings.cross_constant, 0)
    joined = blocks = to_bits(letters != 0)
    doubtful = long_blocks = to_bits(letters == SEVERAL)
    touching = any_firsts = 0
    for last in range(RACK_SIZE):
        if last:
            multiplier = multiplier * load_lane(openings.word_multiplier, last)
            crosses = crosses + load_lane(openings.cross_constant, last)
        block_sum = block_sum + load_lane(openings.block_sum, last + 1)
        letter = load_lane(openings.block_letter, last + 1)
        letters = where((letters == 0) | (letter == 0), letters | letter, SEVERAL)
        bonus = engine.bingo_bonus if last == RACK_SIZE - 1 else 0
        store(spans.constant, last * WIDTH, block_sum * multiplier + crosses + bonus)
        store(spans.through, last * WIDTH, letters)
        row = where(letters == 0, 4 * WORDS_ONLY, 4 * ANY_SUBRACK)
        best_place = row + minimum(multiplier - 1, TWICE)
        store(spans.factors, last * WIDTH, pack_factors(multiplier, best_place))
        doubtful |= joined & blocks >> last + 1 | long_blocks >> last + 1
        joined |= blocks >> last + 1
        touching |= openings.touching >> last
        legal &= usable >> last
        may_stop = to_bits((stops >> load_lane(spans.square, last + 1)) & 1 != 0)
        # One tile must extend a block of this lane, or it is the crossing lane's play.
        firsts = legal & may_stop & (touching | joined if last else joined)
        if not last and lane >= BOARD_SIZE:  # a tile that makes words both ways is listed across
            firsts &= to_bits(load_lane(spans.cross_multiplier, 0) == 0)
        spans.legal[last], spans.doubtful[last] = firsts, doubtful
        any_firsts |= firsts
    spans.alone, spans.singles = firsts & ~joined, firsts & joined & ~doubtful
    return any_firsts != 0
