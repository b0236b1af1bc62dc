"""Opening a span: from the subracks that could beat the floor there, to scored words."""

from typing import NamedTuple

import numpy as np

from sim.constants import BLANK_FLAG, RACK_SIZE
from sim.jit import Record, inline, kernel
from sim.jit.scalar import at, count_bits, lowest_bit
from sim.jit.vector import largest, load8, minimum, store, to_bits, total, union, where
from sim.lexicon import lookup
from sim.lexicon.lookup import WILD, WORD
from sim.search import codes
from sim.search.state import FOUND, SEVERAL
from sim.search.subracks import CHOOSE, GROUP_START, MASK_OF, USING

_ALL_TILES = (1 << RACK_SIZE) - 1
_INDICES = np.arange(8, dtype=np.int32)


class Span(NamedTuple):
    lane: int
    opening: int
    tiles: int  # how many it takes
    start: int  # the word's first square
    length: int


@inline
def offer(search: Record, move: int, score: int, equity: int) -> None:
    """List the move, or keep it if it is the best so far."""
    if equity < search.floor:
        return
    if search.listing:
        if search.listed < search.capacity:
            found = at(search.listing, search.listed, FOUND)
            found.move, found.score, found.equity = move, score, equity
        search.listed += 1
    elif equity > search.best.equity or move < search.best.move:
        search.best.move, search.best.score, search.best.equity = move, score, equity
        search.floor = equity


@inline
def open_span(engine: Record, lane: int, count: int, opening: int) -> None:
    rack, search, spans = engine.rack, engine.search, engine.board.spans[lane]
    through = spans.through[count - 1, opening]
    subracks = rack.distinct[count] & (rack.words[count] if through == 0 else -1)
    subracks &= _fitting_subracks(search.fits[lane], opening, count)
    if subracks:
        subracks &= _bound_subracks(engine, lane, count, opening)
    if not subracks:
        return
    start = spans.square[opening - 1] + 1 if opening else 0
    span = Span(lane, opening, count, start, spans.square[opening + count] - start)
    key = spans.key_before[opening + count + 1] - spans.key_before[opening]
    while subracks:
        index = lowest_bit(subracks)
        subracks &= subracks - 1
        slot = GROUP_START[count] + index
        whole = key + rack.key[slot]
        if search.equities[index] < search.floor:
            continue
        if MASK_OF[slot] & rack.blanks:
            _try_blanks(engine, span, slot, whole)
        elif through != SEVERAL or lookup.may_be_word(engine.lexicon, whole, span.length):
            _try_anagrams(engine, span, slot, whole)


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
        equity = load8(rack.leave, slot) + load8(rack.value, slot) * multiplier + constant
        equity = equity + minimum(gain, fitted_gain)
        store(search.equities, index, equity)
        completed = load8(rack.completions, slot) & through | any_letters != 0
        subracks |= to_bits(completed & (equity >= search.floor)) << index
    return subracks


@kernel
def _try_blanks(engine: Record, span: Span, slot: int, key: int) -> None:
    """Try each choice of letters for the subrack's blanks that makes a word."""
    lexicon = engine.lexicon
    blanks = count_bits(MASK_OF[slot] & engine.rack.blanks)
    allowed = load8(engine.board.spans[span.lane].allowed, span.opening)
    placeable = union(where(load8(_INDICES, 0) >= span.tiles, 0, allowed))
    for index in range(lexicon.wild_regions[blanks - 1], lexicon.wild_regions[blanks]):
        wild = at(lexicon.wilds, index, WILD)
        letters = lookup.completing_letters(lexicon, key + wild.key, span.length)
        letters &= wild.later_letters & placeable
        while letters:
            whole = key + wild.key + lexicon.letter_keys[lowest_bit(letters)]
            letters &= letters - 1
            if lookup.may_be_word(lexicon, whole, span.length):
                _try_anagrams(engine, span, slot, whole)


@inline
def _try_anagrams(engine: Record, span: Span, slot: int, key: int) -> None:
    pattern = engine.board.squares[span.lane].pattern
    found = lookup.anagrams(engine.lexicon, key, span.length)
    for word in range(found.first, found.first + found.count):
        if lookup.fits(engine.lexicon, word, pattern, span.start, span.length):
            _score_word(engine, span, slot, word)


@inline
def _weight(spans: Record, span: Span, index: int) -> int:
    """How many times the span's `index`-th tile counts."""
    opening = span.opening + index
    multiplier = spans.multiplier[span.tiles - 1, span.opening]
    weight: int = multiplier * (spans.letter_extra[opening] + 1) + spans.cross_multiplier[opening]
    return weight


@kernel
def _score_word(engine: Record, span: Span, slot: int, word: int) -> None:
    """Offer the word once for each way to place the subrack's blanks in it."""
    rack, spans, keys = engine.rack, engine.board.spans[span.lane], engine.lexicon.letter_keys
    letters = at(engine.lexicon.words, word, WORD).letters
    move = codes.play_code(span.lane, spans.square[span.opening], span.tiles)
    score = spans.constant[span.tiles - 1, span.opening]
    missing = -rack.key[slot]  # becomes the key of the letters that the blanks stand for
    for index in range(span.tiles):
        letter = np.int64(letters[spans.square[span.opening + index] - span.start])
        move |= codes.cell_code(index, letter)
        score += _weight(spans, span, index) * engine.values[letter]
        missing += keys[letter]
    blanks = count_bits(MASK_OF[slot] & rack.blanks)
    for choice in range(CHOOSE[span.tiles, blanks]):
        blanked = np.int64(MASK_OF[GROUP_START[blanks] + choice])
        key = change = flags = 0
        while blanked:
            index = lowest_bit(blanked)
            blanked &= blanked - 1
            letter = codes.cell_of(move, index)
            key += keys[letter]
            flags |= codes.cell_code(index, BLANK_FLAG)
            difference = engine.values[engine.blank] - engine.values[letter]
            change += _weight(spans, span, index) * difference
        if key == missing:
            offer(engine.search, move | flags, score + change, score + change + rack.leave[slot])
