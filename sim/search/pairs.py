"""Opening a span: finding the subracks that could beat the floor there."""

import numpy as np

from sim.constants import RACK_SIZE
from sim.jit import Record, inline, kernel
from sim.jit.scalar import byte, count_bits, lowest_bit
from sim.jit.vector import largest, load8, minimum, store, to_bits, total, union, where
from sim.search.plays import queue_letters, queue_wild
from sim.search.state import SEVERAL, unpack_span
from sim.search.subracks import CHOOSE, GROUP_START, MASK_OF, USING

_ALL_TILES = (1 << RACK_SIZE) - 1
_INDICES = np.arange(8, dtype=np.int32)


@kernel
def open_span(engine: Record, span: int) -> None:
    lane, count, opening = unpack_span(span)
    rack, search, spans = engine.rack, engine.search, engine.board.spans[lane]
    subracks = rack.words[count] if spans.through[count - 1, opening] == 0 else -1
    subracks &= rack.distinct[count] & _fitting_subracks(search.fits[lane], opening, count)
    if subracks:
        subracks &= _bound_subracks(engine, lane, count, opening)
    if not subracks:
        return
    pair = search.pair
    pair.span = span
    pair.start = spans.square[opening - 1] + 1 if opening else 0
    pair.length = spans.square[opening + count] - pair.start
    pair.letters = union(where(load8(_INDICES, 0) >= count, 0, load8(spans.allowed, opening)))
    key = spans.key_before[opening + count + 1] - spans.key_before[opening]
    while subracks:
        index = lowest_bit(subracks)
        subracks &= subracks - 1
        slot = byte(GROUP_START[count] + index)
        blanks = count_bits(MASK_OF[slot] & rack.blanks)
        if blanks:
            queue_wild(engine, key + rack.key[slot], slot, search.subrack_bounds[index], blanks)
        else:
            queue_letters(engine, pair, key + rack.key[slot], slot, search.subrack_bounds[index])


@inline
def _fitting_subracks(fit: Record, opening: int, count: int) -> int:
    """Those with a tile for every square, and a square for every tile."""
    using = USING[count]
    subracks, placeable = -1, 0
    for index in range(RACK_SIZE):
        tiles = fit.tiles[(opening + min(index, count - 1)) & 31] & _ALL_TILES
        subracks &= using[tiles]
        placeable |= tiles
    unplaceable: int = using[placeable ^ _ALL_TILES]
    return subracks & ~unplaceable


@inline
def _bound_subracks(engine: Record, lane: int, count: int, opening: int) -> int:
    """Those that could reach the floor, each bounded by its own tiles."""
    rack, search, spans = engine.rack, engine.search, engine.board.spans[lane]
    multiplier, through = spans.multiplier[count - 1, opening], spans.through[count - 1, opening]
    constant = spans.constant[count - 1, opening]
    extras = load8(spans.letter_extra, opening) * multiplier
    extras = where(load8(_INDICES, 0) >= count, 0, extras + load8(spans.cross_multiplier, opening))
    top_extra = largest(extras)
    other_extras = total(extras) - top_extra
    fitted_gain = total(extras * load8(search.fits[lane].value, opening))
    any_letters = 1 if through == 0 or through == SEVERAL else 0
    subracks = 0
    for index in range(0, CHOOSE[rack.size, count], 8):
        slot = GROUP_START[count] + index
        gain = load8(rack.highest, slot) * top_extra + load8(rack.second, slot) * other_extras
        bound = load8(rack.leave, slot) + load8(rack.value, slot) * multiplier + constant
        bound = bound + minimum(gain, fitted_gain)
        store(search.subrack_bounds, index, bound)
        completed = load8(rack.completions, slot) & through | any_letters != 0
        subracks |= to_bits(completed & (bound >= search.floor)) << index
    return subracks
