"""Branch and bound: a bound on each span's equity, and a bucket queue of the promising spans.

The *floor* is the equity of the best move so far, and a span is *promising* if its upper bound
reaches that. A play scores its span's constant, the multiplier times its tiles' values, and an
extra for each premium or cross-word. No term is clamped at zero, so negative values are safe.
"""

from sim.constants import RACK_SIZE
from sim.jit import Struct, inline, kernel
from sim.jit.scalar import each_bit
from sim.jit.vector import load8, load16, maximum, store, to_bits, where
from sim.search.state import BUCKETS, NOTHING, SIZES, WIDTH
from sim.search.subracks import ANY_SUBRACK, ONCE, TWICE, VALUE, WORDS_ONLY

NO_SPAN = -1
BUCKET_SHIFT = 11  # a bucket covers 2,048 thousandths, so the 64 reach 130 points past the floor
IDS_PER_HALF = SIZES * 8


@kernel
def bound_spans(engine: Struct, lanes: int) -> None:
    """Set `bounds`, `promising` and `promising_halves` for these lanes."""
    search, halves = engine.search, 0
    for lane in each_bit(lanes):
        fit_rack(engine, lane)
        legal = engine.board.spans[lane].legal_ids
        halves |= ((legal[0] != 0) | (legal[1] != 0) << 1) << 2 * lane
    search.promising_halves = 0
    # A second pass, since loading from a store still in flight stalls.
    for half in each_bit(halves):
        search.promising[half] = _bound_half(engine, half)
        search.promising_halves |= (search.promising[half] != 0) << half


@inline
def fit_rack(engine: Struct, lane: int) -> None:
    rack, spans, fit = engine.rack, engine.board.spans[lane], engine.search.fits[lane]
    allowed = load16(spans.allowed, 0)
    tiles = allowed * 0
    value = tiles + NOTHING
    for index in range(RACK_SIZE):
        misfit = allowed & rack.letters[index] == 0
        tiles = tiles | where(misfit, 0, 1 << index)
        value = where(misfit, value, maximum(value, rack.values[index]))
    store(fit.tiles, 0, tiles)
    store(fit.value, 0, value)
    store(fit.letter_gain, 0, value * load16(spans.letter_extra, 0))
    store(fit.cross_gain, 0, value * load16(spans.cross_multiplier, 0))


@inline
def _bound_half(engine: Struct, half: int) -> int:
    """The spans from a lane's first or last eight openings. Returns the mask of the promising."""
    rack, search, first = engine.rack, engine.search, 8 * (half & 1)
    spans, fit = engine.board.spans[half >> 1], search.fits[half >> 1]
    fitting = load8(fit.tiles, first) != 0
    letter_gain = cross_gain = load8(fit.tiles, first) * 0
    promising, floor = 0, letter_gain + search.floor
    for last in range(RACK_SIZE):
        best, row = rack.best[last + 1], last * WIDTH + first
        fitting = fitting & (load8(fit.tiles, first + last) != 0)
        letter_gain = letter_gain + load8(fit.letter_gain, first + last)
        cross_gain = cross_gain + load8(fit.cross_gain, first + last)
        multiplier, through = load8(spans.multiplier, row), load8(spans.through, row)
        alone = through == 0
        once = where(alone, best[WORDS_ONLY, ONCE], best[ANY_SUBRACK, ONCE])
        twice = where(alone, best[WORDS_ONLY, TWICE], best[ANY_SUBRACK, TWICE])
        bound = load8(spans.constant, row) + where(multiplier == 1, once, twice) + cross_gain
        bound = bound + multiplier * (letter_gain + best[ANY_SUBRACK, VALUE])
        store(search.bounds, half * IDS_PER_HALF + 8 * last, bound)
        possible = alone | (through & rack.any_completion[last + 1] != 0)
        promising |= to_bits(fitting & possible & (bound >= floor)) << 8 * last
    legal: int = spans.legal_ids[half & 1]
    return promising & legal


@inline
def set_aside_doubtful(engine: Struct) -> None:
    """Move the spans through several letters from `promising` to `doubtful`."""
    search, halves = engine.search, engine.search.promising_halves
    search.promising_halves = search.doubtful_halves = 0
    for half in each_bit(halves):
        doubtful = search.promising[half] & engine.board.spans[half >> 1].doubtful_ids[half & 1]
        search.doubtful[half] = doubtful
        search.promising[half] ^= doubtful
        search.doubtful_halves |= (doubtful != 0) << half
        search.promising_halves |= (search.promising[half] != 0) << half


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
    """Chain the promising spans into buckets by their bound. Returns the mask of those used."""
    for bucket in range(BUCKETS):
        search.first_span[bucket] = NO_SPAN
    used, floor, halves = 0, search.floor, search.promising_halves
    for half in each_bit(halves):
        for place in each_bit(search.promising[half]):
            span = half * IDS_PER_HALF + place
            bucket = min((search.bounds[span] - floor) >> BUCKET_SHIFT, BUCKETS - 2) & 63
            search.next_span[span] = search.first_span[bucket]
            search.first_span[bucket] = span
            used |= 1 << bucket
    return used
