"""Putting tiles on the board, and keeping its blocks and cross-checks up to date."""

import numpy as np

from sim.constants import BOARD_SIZE, LETTER_BITS, WIDTH
from sim.jit import CHECKED, Struct, inline, kernel
from sim.jit.scalar import at, copy_struct, each_bit, highest_bit, lowest_bit, signed
from sim.jit.vector import load_lane, load_lane_beyond, store, where
from sim.lexicon import lookup
from sim.lexicon.lookup import BLOCK, NO_WORD, SHORT
from sim.search import codes
from sim.search.assertions import check_board
from sim.search.state import LANES, SEVERAL
from sim.shape import shaped

ALL_LANES = (1 << LANES) - 1
ANY_LETTER = -1
PLACES = shaped(lambda width: np.arange(width, dtype=np.int32), WIDTH)  # in a lane's vector
_STEP = shaped(lambda width: np.repeat([0, -1], width), WIDTH)  # no bits, and then all of them


@inline
def crossing(lane: int, square: int) -> tuple[int, int]:
    """The same square, as a lane and a square in the other direction."""
    if lane < BOARD_SIZE:
        return square + BOARD_SIZE, lane
    return square, lane - BOARD_SIZE


@inline
def next_empty(occupied: int, square: int) -> int:
    """The first empty square from `square` on."""
    found: int = square + lowest_bit(~occupied >> square)
    return found


@inline
def block_start(occupied: int, square: int) -> int:
    """The first square of the block that reaches up to `square`."""
    found: int = highest_bit(~occupied & ((1 << square) - 1)) + 1
    return found


@kernel
def clear_board(engine: Struct) -> None:
    for lane in range(LANES):
        copy_struct(engine.board.squares[lane], engine.empty_board[lane])
    engine.board.stale = ALL_LANES


@inline
def put_tile(engine: Struct, lane: int, square: int, cell: int) -> None:
    squares, key = engine.board.squares[lane], engine.lexicon.letter_keys[cell & LETTER_BITS]
    squares.cells[square] = cell
    squares.pattern[square] = 1 << (cell & LETTER_BITS)
    squares.occupied |= 1 << square
    later = load_lane(_STEP, WIDTH - 1 - square)
    store(squares.key_before, 0, load_lane(squares.key_before, 0) + (later & key))


@inline
def key_between(squares: Struct, start: int, stop: int) -> int:
    """The key of the letters that are on these squares."""
    key: int = squares.key_before[stop] - squares.key_before[start]
    return key


@inline
def _value_of(engine: Struct, cell: int) -> int:
    value: int = engine.values[codes.tile_of(cell, engine.blank)]
    return value


@kernel
def place(engine: Struct, move: int) -> int:
    """Put a play's tiles on the board. Returns the mask of the lanes that this changes."""
    board, lane = engine.board, codes.lane_of(move)
    already_stale, board.stale = board.stale, 0
    own, square, value = board.squares[lane], codes.square_of(move), 0
    for index in range(codes.count_of(move)):
        square, cell = next_empty(own.occupied, square), codes.cell_of(move, index)
        other, across = crossing(lane, square)
        put_tile(engine, lane, square, cell)
        put_tile(engine, other, across, cell)
        tile_value = _value_of(engine, cell)
        value += own.block_sum[square] + tile_value
        _extend_block(engine, other, across, board.squares[other].block_sum[across] + tile_value)
    _extend_block(engine, lane, square, value)
    changed: int = board.stale
    board.stale |= already_stale
    if CHECKED:
        check_board(engine)
    return changed


@kernel
def update_block(engine: Struct, lane: int, square: int) -> None:
    """For a block of which nothing is known yet."""
    squares = engine.board.squares[lane]
    start, stop = block_start(squares.occupied, square), next_empty(squares.occupied, square)
    squares.block_sum[stop] = value = 0
    for index in range(start, stop):
        value += _value_of(engine, squares.cells[index])
    _extend_block(engine, lane, square, value)


@kernel
def _extend_block(engine: Struct, lane: int, square: int, value: int) -> None:
    """Describe the block through `square`, and what it allows at either end. `value` is that of its
    tiles up to there. Any that follow were a block already."""
    squares = engine.board.squares[lane]
    start, stop = block_start(squares.occupied, square), next_empty(squares.occupied, square)
    if stop - start <= SHORT:
        first, last = squares.cells[start] & LETTER_BITS, squares.cells[stop - 1] & LETTER_BITS
        word = signed(engine.lexicon.short_words[stop - start - 1, first, last])
    else:
        key = key_between(squares, start, stop)
        word = lookup.find_word(engine.lexicon, key, squares.pattern, start, stop - start)
    squares.block_sum[stop] += value
    squares.block_letter[stop] = squares.pattern[start] if stop == start + 1 else SEVERAL
    squares.block_word[stop] = word
    squares.block_front[stop] = squares.block_back[stop] = ANY_LETTER  # all a phony tells us
    if word != NO_WORD:
        block = at(engine.lexicon.blocks, word, BLOCK)
        squares.block_front[stop] = block.front_neighbours
        squares.block_back[stop] = block.back_neighbours
        if CHECKED:
            at(engine.lexicon.blocks, word + 1, BLOCK)  # `_narrow_stops` reads into it, unused
        _narrow_stops(squares, block, start, stop)
    squares.seeds = 0
    engine.board.stale |= 1 << lane
    if start > 0:
        _update_cross_check(engine, lane, start - 1)
    if stop < BOARD_SIZE:
        _update_cross_check(engine, lane, stop)


@inline
def _narrow_stops(squares: Struct, block: Struct, start: int, stop: int) -> None:
    """A word that starts before the block stops short of it, or where its extents allow."""
    stops = load_lane(squares.stops, 0)
    allowed = load_lane_beyond(block.extents, BOARD_SIZE - start) << stop | ((1 << start) - 1)
    store(squares.stops, 0, where(start >= load_lane(PLACES, 0), stops & allowed, stops))


@kernel
def _update_cross_check(engine: Struct, lane: int, square: int) -> None:
    """Tell the crossing lane which letters make a word here, at an empty square of `lane`."""
    squares = engine.board.squares[lane]
    if not squares.open >> square & 1:
        return
    stop = next_empty(squares.occupied, square + 1)
    before, after = squares.block_word[square], squares.block_word[stop]
    if squares.block_letter[stop] == 0 and before != NO_WORD:
        letters = at(engine.lexicon.blocks, before, BLOCK).back_hooks
    elif squares.block_letter[square] == 0 and after != NO_WORD:
        letters = at(engine.lexicon.blocks, after, BLOCK).front_hooks
    else:
        letters = _joining_letters(engine.lexicon, squares, square, stop)
    other, across = crossing(lane, square)
    crossed = engine.board.squares[other]
    crossed.pattern[across] = letters
    crossed.cross_sum[across] = squares.block_sum[square] + squares.block_sum[stop]
    crossed.crossed |= 1 << across
    engine.board.stale |= 1 << other


@kernel
def _joining_letters(lexicon: Struct, squares: Struct, square: int, stop: int) -> int:
    """The letters that make one word of the blocks on both sides of `square`."""
    start = block_start(squares.occupied, square)
    key = key_between(squares, start, stop)
    untried = squares.block_back[square] & squares.block_front[stop] & lexicon.alphabet
    if untried:
        untried &= lookup.completing_letters(lexicon, key, stop - start)
    own, letters = squares.pattern[square], 0
    for letter in each_bit(untried):
        squares.pattern[square] = 1 << letter
        whole = key + lexicon.letter_keys[letter]
        if lookup.find_word(lexicon, whole, squares.pattern, start, stop - start) != NO_WORD:
            letters |= 1 << letter
    squares.pattern[square] = own
    return letters
