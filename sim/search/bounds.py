"""Branch and bound: a bound on each span's equity, and a bucket queue of the promising spans.

The *floor* is the equity of the best move so far, and a span is *promising* if its upper bound
reaches that. A play scores its span's constant, the multiplier times its tiles' values, and an
extra for each premium or cross-word. No term is clamped at zero, so negative values are safe.
"""

import numpy as np

from sim.constants import POINT, RACK_SIZE, WIDTH
from sim.jit import Array, Struct, inline, kernel
from sim.jit.scalar import each_bit
from sim.jit.vector import load8, load32, load_lane, maximum, permute, store, to_bits, where
from sim.search.state import (
    ANY_SUBRACK,
    BUCKETS,
    IDS_PER_COUNT,
    IDS_PER_PART,
    NOTHING,
    PARTS_PER_LANE,
    SIZES,
    VALUE,
    pack_span,
    unpack_factors,
)
from sim.shape import shaped

NO_SPAN = -1
_BUCKET_SHIFT = 11  # a bucket covers 2,048 thousandths, so the 64 reach 130 points past the floor
# The floor mostly rises by more than this, so lower bounds are not worth sorting. By hand.
_WELL_ABOVE = 12 * POINT
# What an opening that no tile fits adds to a bound. Seven of these and NOTHING do not overflow.
# Such a span is still opened if the floor is lower yet, and then no word fits it.
_MISFIT = -(1 << 26)


def _ids_up_to(parts: int, ids_per_count: int) -> Array:
    """By a rack's size and a lane's part: the mask of the spans that take no more tiles."""
    ends = np.arange(SIZES)[:, None] * ids_per_count - np.arange(parts) * IDS_PER_PART
    return (1 << ends.clip(0, IDS_PER_PART)) - 1


_UP_TO = shaped(_ids_up_to, PARTS_PER_LANE, IDS_PER_COUNT)


@kernel
def bound_spans(engine: Struct, lanes: int) -> None:
    """After `fit_lanes`: set their `bounds`, and part their legal spans into `early` and `late`."""
    search, early_count, late_count = engine.search, 0, 0
    for lane in each_bit(lanes):
        _bound_lane(engine, lane)
    bar = search.floor + _WELL_ABOVE
    for lane in each_bit(lanes):
        spans = engine.board.spans[lane]
        for part in range(PARTS_PER_LANE):
            early, late = search.early[early_count], search.late[late_count]
            legal = spans.legal.view(np.int64)[part] & _UP_TO[engine.rack.size, part]
            early.first = late.first = first = (lane * PARTS_PER_LANE + part) * IDS_PER_PART
            ids = reaching(search, first, bar) & legal & ~spans.doubtful.view(np.int64)[part]
            early.ids, late.ids = ids, legal ^ ids
            early_count += ids != 0
            late_count += ids != legal
    search.early_count, search.late_count = early_count, late_count


@kernel
def fit_lanes(engine: Struct, lanes: int) -> None:
    """Set `fits` for these lanes."""
    rack = engine.rack
    for lane in each_bit(lanes):
        spans, fit = engine.board.spans[lane], engine.search.fits[lane]
        allowed = load_lane(spans.allowed, 0)
        tiles = load_lane(fit.tiles, 0) * 0
        value = tiles + NOTHING
        for index in range(RACK_SIZE):
            misfit = allowed & rack.letters[index] == 0
            tiles = tiles | where(misfit, 0, 1 << index)
            value = where(misfit, value, maximum(value, rack.values[index]))
        store(fit.tiles, 0, tiles)
        store(fit.value, 0, value)
        fits = tiles != 0
        store(fit.letter_gain, 0, where(fits, value * load_lane(spans.letter_extra, 0), 0))
        store(fit.cross_gain, 0, where(fits, value * load_lane(spans.cross_multiplier, 0), _MISFIT))
        fit.choosy = to_bits(tiles != (1 << rack.size) - 1)


@inline
def _bound_lane(engine: Struct, lane: int) -> None:
    """Sums over a span's openings grow a tile at a time, for all the first openings at once."""
    rack, search, spans = engine.rack, engine.search, engine.board.spans[lane]
    fit = search.fits[lane]
    letter_gain = cross_gain = load_lane(fit.value, 0) * 0
    for last in range(rack.size):
        best, row = rack.best[last + 1], last * WIDTH
        letter_gain = letter_gain + load_lane(fit.letter_gain, last)
        cross_gain = cross_gain + load_lane(fit.cross_gain, last)
        multiplier, best_place = unpack_factors(load_lane(spans.factors, row))
        bound = permute(load8(best, 0), best_place)
        bound = bound + load_lane(spans.constant, row) + cross_gain
        bound = bound + multiplier * (letter_gain + best[ANY_SUBRACK, VALUE])
        # This is zero for a span through no letter, and negative for one through several.
        is_unspelled = load_lane(spans.through, row) & ~rack.any_completion[last + 1] > 0
        store(search.bounds, pack_span(lane, last + 1, 0), where(is_unspelled, NOTHING, bound))


@inline
def reaching(search: Struct, first: int, equity: int) -> int:
    """The mask of the span ids whose bounds reach this, in the part of a lane that begins here."""
    low, high = load32(search.bounds, first), load32(search.bounds, first + IDS_PER_PART // 2)
    short = equity - 1  # AVX2 compares by `>` alone
    ids: int = to_bits(low > short) | to_bits(high > short) << IDS_PER_PART // 2
    return ids


@kernel
def queue_spans(search: Struct) -> int:
    """Chain the early spans into buckets by their bound. Returns the mask of those used."""
    for bucket in range(BUCKETS):
        search.first_span[bucket] = NO_SPAN
    used, floor = 0, search.floor
    for index in range(search.early_count):
        first = search.early[index].first
        for place in each_bit(search.early[index].ids):
            span = first + place
            bucket = min((search.bounds[span] - floor) >> _BUCKET_SHIFT, BUCKETS - 2) & 63
            search.next_span[span] = search.first_span[bucket]
            search.first_span[bucket] = span
            used |= 1 << bucket
    return used
