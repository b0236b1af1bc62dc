"""Deriving a lane's spans: all sixteen first openings at once, a tile longer at each step."""

from sim.constants import BOARD_SIZE, RACK_SIZE
from sim.jit import Record, inline, kernel
from sim.jit.scalar import lowest_bit
from sim.jit.vector import load16, store, to_bits, where
from sim.search.state import SEVERAL, WIDTH


@kernel
def refresh_spans(engine: Record) -> None:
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
def _list_openings(engine: Record, lane: int) -> int:
    """Gather what is known of the lane's empty squares. Returns the mask of its openings."""
    board, openings = engine.board, engine.openings
    squares, spans = board.squares[lane], board.spans[lane]
    empty = ~squares.occupied & ((1 << WIDTH) - 1)
    crossed, touching = squares.crossed, squares.crossed | squares.seeds
    opening = start = key = 0
    while empty:
        square = lowest_bit(empty) & (WIDTH - 1)
        empty &= empty - 1
        following = lowest_bit(empty) & (WIDTH - 1)
        letter, word = board.letter_multiplier[lane, square], board.word_multiplier[lane, square]
        neighbours = squares.block_back[square] & squares.block_front[following]
        spans.square[opening] = square
        spans.allowed[opening] = squares.pattern[square] & neighbours
        spans.letter_extra[opening] = letter - 1
        spans.cross_multiplier[opening] = (crossed >> square & 1) * letter * word
        spans.key_before[opening] = key
        openings.word_multiplier[opening] = word
        openings.cross_constant[opening] = word * squares.cross_sum[square]
        openings.touches[opening] = touching >> square & 1
        openings.stops[opening] = squares.stops[start]
        openings.block_sum[opening] = squares.block_sum[square]
        openings.block_letter[opening] = squares.block_letter[square]
        key += squares.block_key[square]
        start = square + 1
        opening = (opening + 1) & (2 * WIDTH - 1)
    spans.key_before[opening] = key
    return (1 << opening) - 1


@inline
def _derive_spans(engine: Record, lane: int, legal: int) -> bool:
    """Returns whether any span is legal."""
    openings, spans = engine.openings, engine.board.spans[lane]
    usable = legal & to_bits(load16(spans.allowed, 0) != 0)
    stops = load16(openings.stops, 0)
    block_sum, through = load16(openings.block_sum, 0), load16(openings.block_letter, 0)
    multiplier, crosses = load16(openings.word_multiplier, 0), load16(openings.cross_constant, 0)
    touches = load16(openings.touches, 0)
    any_legal = 0
    for last in range(RACK_SIZE):
        if last:
            multiplier = multiplier * load16(openings.word_multiplier, last)
            crosses = crosses + load16(openings.cross_constant, last)
            touches = touches | load16(openings.touches, last)
        block_sum = block_sum + load16(openings.block_sum, last + 1)
        letter = load16(openings.block_letter, last + 1)
        through = where((through != 0) & (letter != 0), SEVERAL, through | letter)
        bonus = engine.bingo_bonus if last == RACK_SIZE - 1 else 0
        store(spans.constant, last * WIDTH, block_sum * multiplier + crosses + bonus)
        store(spans.multiplier, last * WIDTH, multiplier)
        store(spans.through, last * WIDTH, through)
        legal &= usable >> last
        may_stop = (stops >> load16(spans.square, last + 1)) & 1 != 0
        # One tile must extend a block of this lane, or it is the crossing lane's play.
        connected = (touches | through if last else through) != 0
        spans.legal[last] = legal & to_bits(may_stop & connected)
        any_legal |= spans.legal[last]
    if lane >= BOARD_SIZE:  # a single tile that makes words both ways is listed across
        spans.legal[0] &= to_bits(load16(spans.cross_multiplier, 0) == 0)
    return any_legal != 0
