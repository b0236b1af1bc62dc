"""Branch and bound: a bound on each span's equity, and a bucket queue of the promising spans.

The *floor* is the equity of the best move so far, and a span is *promising* if its upper bound
reaches that. A play scores its span's constant, the multiplier times its tiles' values, and an
extra for each premium or cross-word. No term is clamped at zero, so negative values are safe.
"""

from sim.constants import POINT, RACK_SIZE
from sim.jit import Struct, inline, kernel
from sim.jit.scalar import each_bit
from sim.jit.vector import advance, load16, maximum, store, to_bits, where
from sim.search.state import BUCKETS, NOTHING, SIZES, WIDTH
from sim.search.subracks import ANY_SUBRACK, ONCE, TWICE, VALUE, WORDS_ONLY

NO_SPAN = -1
_BUCKET_SHIFT = 11  # a bucket covers 2,048 thousandths, so the 64 reach 130 points past the floor
IDS_PER_HALF = SIZES * WIDTH // 2
# The floor mostly rises by more than this, so lower bounds are not worth sorting. By hand.
_WELL_ABOVE = 18 * POINT
# What an opening that no tile fits adds to a bound. Seven of these and NOTHING do not overflow.
# Such a span is still opened if the floor is lower yet, and then no word fits it.
_MISFIT = -(1 << 26)


@kernel
def bound_spans(engine: Struct, lanes: int) -> None:
    """After `fit_lanes`: set their `bounds`, and part their legal spans into `early` and `late`."""
    search, early_halves, late_halves = engine.search, 0, 0
    for lane in each_bit(lanes):
        spans, masks = engine.board.spans[lane], _bound_lane(engine, lane)
        for upper in range(2):
            half, legal = 2 * lane + upper, spans.legal_ids[upper]
            early = masks[upper] & legal & ~spans.doubtful_ids[upper]
            search.early[half], search.late[half] = early, legal ^ early
            early_halves |= (early != 0) << half
            late_halves |= (legal != early) << half
    search.early_halves, search.late_halves = early_halves, late_halves


@kernel
def fit_lanes(engine: Struct, lanes: int) -> None:
    """Set `fits` for these lanes."""
    rack = engine.rack
    for lane in each_bit(lanes):
        allowed, fit = load16(engine.board.spans[lane].allowed, 0), engine.search.fits[lane]
        tiles = allowed * 0
        value = tiles + NOTHING
        for index in range(RACK_SIZE):
            misfit = allowed & rack.letters[index] == 0
            tiles = tiles | where(misfit, 0, 1 << index)
            value = where(misfit, value, maximum(value, rack.values[index]))
        store(fit.tiles, 0, tiles)
        store(fit.value, 0, value)
        fit.choosy = to_bits(tiles != (1 << rack.size) - 1)


@inline
def _bound_lane(engine: Struct, lane: int) -> tuple[int, int]:
    """Returns, for each of its halves, the mask of the spans whose bounds are well above the floor.
    Sums over a span's openings grow a tile at a time, for all sixteen first openings at once."""
    rack, search, spans = engine.rack, engine.search, engine.board.spans[lane]
    value = load16(search.fits[lane].value, 0)
    fits = value != NOTHING
    letter_gains = letter_gain = where(fits, value * load16(spans.letter_extra, 0), 0)
    cross_gains = cross_gain = where(fits, value * load16(spans.cross_multiplier, 0), _MISFIT)
    bar = search.floor + _WELL_ABOVE
    short = long = 0
    for last in range(RACK_SIZE):
        best, row = rack.best[last + 1], last * WIDTH
        multiplier, through = load16(spans.multiplier, row), load16(spans.through, row)
        alone = through == 0
        once = where(alone, best[WORDS_ONLY, ONCE], best[ANY_SUBRACK, ONCE])
        twice = where(alone, best[WORDS_ONLY, TWICE], best[ANY_SUBRACK, TWICE])
        bound = load16(spans.constant, row) + where(multiplier == 1, once, twice) + cross_gain
        bound = bound + multiplier * (letter_gain + best[ANY_SUBRACK, VALUE])
        is_spelled = where(alone, 1, through & rack.any_completion[last + 1]) != 0
        bound = where(is_spelled, bound, NOTHING)
        store(search.bounds, 2 * lane * IDS_PER_HALF + row, bound)
        high = to_bits(bound >= bar) << WIDTH * (last & 3)
        short, long = (short | high, long) if last < 4 else (short, long | high)
        letter_gains, cross_gains = advance(letter_gains), advance(cross_gains)
        letter_gain, cross_gain = letter_gain + letter_gains, cross_gain + cross_gains
    return short, long


@inline
def reaching_floor(search: Struct, half: int) -> int:
    """The mask of the span ids in half a lane whose bounds still do."""
    reaching = 0
    for first in range(0, IDS_PER_HALF, WIDTH):
        bounds = load16(search.bounds, half * IDS_PER_HALF + first)
        reaching |= to_bits(bounds >= search.floor) << first
    return reaching


@kernel
def queue_spans(search: Struct) -> int:
    """Chain the early spans into buckets by their bound. Returns the mask of those used."""
    for bucket in range(BUCKETS):
        search.first_span[bucket] = NO_SPAN
    used, floor, halves = 0, search.floor, search.early_halves
    for half in each_bit(halves):
        for place in each_bit(search.early[half]):
            span = half * IDS_PER_HALF + place
            bucket = min((search.bounds[span] - floor) >> _BUCKET_SHIFT, BUCKETS - 2) & 63
            search.next_span[span] = search.first_span[bucket]
            search.first_span[bucket] = span
            used |= 1 << bucket
    return used
