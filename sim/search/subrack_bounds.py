"""Opening a span: finding the subracks that could beat the floor there."""

from sim.constants import RACK_SIZE
from sim.jit import Struct, inline
from sim.jit.scalar import highest_bit, lowest_bit
from sim.jit.vector import INDICES, load8, load40, minimum, to_bits, total, union, where
from sim.lexicon.lookup import key_bit
from sim.search.plays import empty_queues, place_word, queue_word
from sim.search.state import OPENED_TOGETHER, SUBRACK_SLOTS, unpack_factors, unpack_span
from sim.search.subracks import GROUP_START, USING

_ALL_TILES = (1 << RACK_SIZE) - 1


@inline
def open_span(engine: Struct, span: int) -> None:
    """No branch waits for what is worked out here, so the processor overlaps several spans."""
    lane, count, opening = unpack_span(span)
    rack, search, spans = engine.rack, engine.search, engine.board.spans[lane]
    opened = search.opened[search.opened_count]
    place_word(engine, opened.pair, span)
    if count == RACK_SIZE and not rack.blanks:  # the span's own bound has said all there is to say
        whole = GROUP_START[RACK_SIZE]
        queue_word(engine, opened.pair, opened.pair.key + rack.key[whole], whole)
        return
    subracks = rack.words[count] | -(spans.through[count - 1, opening] != 0)
    subracks &= rack.distinct[count] & _fitting_subracks(search.fits[lane], opening, count)
    if count < RACK_SIZE:
        subracks &= _bound_subracks(engine, lane, count, opening, opened.pair)
    opened.subracks = subracks
    search.useful |= (subracks != 0) << search.opened_count
    search.opened_count += 1
    if search.opened_count == OPENED_TOGETHER:
        empty_queues(engine)


@inline
def _fitting_subracks(fit: Struct, opening: int, count: int) -> int:
    """Those with a tile for the first and the last square that is choosy, and none that fits no
    square at all."""
    choosy = fit.choosy >> opening & (1 << count) - 1
    first, last = lowest_bit(choosy | 1 << count - 1), highest_bit(choosy | 1)
    using, tiles = USING[count], fit.tiles[opening:]
    fitting = union(where(load8(INDICES, 0) >= count, 0, load8(fit.tiles, opening)))
    subracks: int = using[tiles[first]] & using[tiles[last]] & ~using[_ALL_TILES ^ fitting]
    return subracks


@inline
def _bound_subracks(engine: Struct, lane: int, count: int, opening: int, pair: Struct) -> int:
    """Those that could reach the floor, each bounded by its own tiles. Where the span goes through
    one or two letters, those must be likely to complete it to a word. Bits past the group's
    end mean nothing: comparing too many is quicker than a loop whose length varies."""
    rack, search, spans = engine.rack, engine.search, engine.board.spans[lane]
    multiplier, _ = unpack_factors(spans.factors[count - 1, opening])
    through = spans.through[count - 1, opening]
    needed = search.floor - spans.constant[count - 1, opening]
    extras = load8(spans.letter_extra, opening) * multiplier
    extras = where(load8(INDICES, 0) >= count, 0, extras + load8(spans.cross_multiplier, opening))
    fitted_gain = total(extras * load8(search.fits[lane].value, opening))
    is_two = pair.length == count + 2
    is_free = (through == 0) | (pair.length > count + 2)
    table = SUBRACK_SLOTS * (is_two + 2 * is_free)
    wanted = (key_bit(pair.key) if is_two else through) | is_free
    slot = GROUP_START[count]
    gain = minimum(load40(rack.highest, slot) * total(extras), fitted_gain)
    bound = load40(rack.leave, slot) + load40(rack.value, slot) * multiplier + gain
    is_completed = load40(rack.completions, table + slot) & wanted != 0
    subracks: int = to_bits(is_completed & (bound >= needed))
    return subracks
