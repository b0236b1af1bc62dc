"""An upper bound on every span's equity, and a queue of those that could beat the floor.

The *floor* is the equity of the best move so far. A play scores its span's constant, the
multiplier times its tiles' values, and an extra for each premium or cross-word. No term is clamped
at zero, so the bounds hold for negative values too.
"""

from sim.constants import RACK_SIZE
from sim.jit import Record, inline, kernel
from sim.jit.scalar import lowest_bit
from sim.jit.vector import load16, maximum, store, to_bits, where
from sim.search.state import BUCKETS, NOTHING, SEVERAL, SIZES, WIDTH
from sim.search.subracks import ANY_SUBRACK, ONCE, TWICE, VALUE, WORDS_ONLY

NO_SPAN = -1
BUCKET_SHIFT = 11  # a bucket covers 2,048 thousandths, so the 64 reach 130 points past the floor
_IDS_PER_LANE = SIZES * WIDTH


@kernel
def bound_spans(engine: Record, lanes: int) -> None:
    """Set `bounds` and `promising` for these lanes."""
    untried = lanes
    while untried:
        fit_rack(engine, lowest_bit(untried))
        untried &= untried - 1
    while lanes:  # a second pass, since loading from a store still in flight stalls
        _bound_lane(engine, lowest_bit(lanes))
        lanes &= lanes - 1


@inline
def fit_rack(engine: Record, lane: int) -> None:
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
def _bound_lane(engine: Record, lane: int) -> None:
    rack, search = engine.rack, engine.search
    spans, fit = engine.board.spans[lane], search.fits[lane]
    filled = load16(fit.tiles, 0)
    fitting = alive = to_bits(filled != 0)
    letter_gain = cross_gain = filled * 0
    low = high = 0
    for last in range(RACK_SIZE):
        best, row = rack.best[last + 1], last * WIDTH
        letter_gain = letter_gain + load16(fit.letter_gain, last)
        cross_gain = cross_gain + load16(fit.cross_gain, last)
        multiplier, through = load16(spans.multiplier, row), load16(spans.through, row)
        alone = through == 0
        once = where(alone, best[WORDS_ONLY, ONCE], best[ANY_SUBRACK, ONCE])
        twice = where(alone, best[WORDS_ONLY, TWICE], best[ANY_SUBRACK, TWICE])
        tiles = where(multiplier == 1, once, twice + (multiplier - 2) * best[ANY_SUBRACK, VALUE])
        bound = load16(spans.constant, row) + tiles + multiplier * letter_gain + cross_gain
        store(search.bounds, lane * _IDS_PER_LANE + row, bound)
        possible = alone | (through == SEVERAL) | (through & rack.any_completion[last + 1] != 0)
        alive &= fitting >> last
        promising = alive & spans.legal[last] & to_bits(possible & (bound >= search.floor))
        if last < 4:
            low |= promising << row
        else:
            high |= promising << (row - 64)
    search.promising[lane, 0], search.promising[lane, 1] = low, high


@kernel
def queue_spans(search: Record, lanes: int) -> int:
    """Chain the promising spans into buckets by their bound. Returns the mask of those used."""
    for bucket in range(BUCKETS):
        search.first_span[bucket] = NO_SPAN
    used, floor = 0, search.floor
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= lanes - 1
        for half in range(2):
            spans = search.promising[lane, half]
            while spans:
                span = (lane * _IDS_PER_LANE + half * 64 + lowest_bit(spans)) & 0xFFFF
                spans &= spans - 1
                bucket = min((search.bounds[span] - floor) >> BUCKET_SHIFT, BUCKETS - 2) & 63
                search.next_span[span] = search.first_span[bucket]
                search.first_span[bucket] = span
                used |= 1 << bucket
    return used
