"""From pairs of a span and a subrack to scored words.

A look-up is a chain of cache misses: completions, filter, slot, word. Spans and pairs therefore
wait in short queues, and each stage runs over a whole queue while it prefetches for the next.

    opened spans --filter--------------------> lettered pairs --slot, word--> scored
          `--> wild pairs --completions, filter--^
"""

import numpy as np

from sim.constants import BLANK_FLAG, RACK_SIZE
from sim.jit import Record, inline, kernel
from sim.jit.scalar import at, count_bits, lowest_bit, prefetch, scramble, signed
from sim.jit.vector import load8, union, where
from sim.lexicon import lookup
from sim.lexicon.lookup import BLOCK, WILD
from sim.search import codes
from sim.search.state import CHANCES, FOUND, QUEUE_SIZE, SEVERAL, unpack_span
from sim.search.subracks import CHOOSE, GROUP_START, MASK_OF

_INDICES = np.arange(8, dtype=np.int32)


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
def _copy_pair(target: Record, source: Record, key: int, slot: int) -> None:
    target.span, target.start, target.length = source.span, source.start, source.length
    target.key, target.slot = key, slot


@inline
def queue_word(engine: Record, pair: Record, key: int, slot: int) -> None:
    """Queue the subrack in `slot` for the span of `pair`. `key` has all the word's letters."""
    search, lexicon = engine.search, engine.lexicon
    queued = search.lettered[search.lettered_count]
    first, count = lookup.candidates(lexicon, key, pair.length)
    _copy_pair(queued, pair, key, slot)
    queued.first_word, queued.words = first, count
    prefetch(lexicon.letters, lookup.place_of(lexicon, first, pair.length), np.uint8)
    search.lettered_count += count != 0
    if search.lettered_count == QUEUE_SIZE:
        _try_lettered(engine)


@inline
def queue_blanks(engine: Record, key: int, slot: int, blanks: int) -> None:
    """Queue the subrack once for each choice of letters for all its blanks but the last."""
    search, lexicon, pair = engine.search, engine.lexicon, engine.search.pair
    for index in range(lexicon.wild_regions[blanks - 1], lexicon.wild_regions[blanks]):
        wild, queued = at(lexicon.wilds, index, WILD), search.wild[search.wild_count]
        _copy_pair(queued, pair, key + wild.key, slot)
        queued.letters = pair.letters & wild.later_letters
        cell = lookup.home(lexicon.completion_regions, pair.length, key + wild.key)
        prefetch(lexicon.completions, cell, np.int64)
        search.wild_count += 1
        if search.wild_count == QUEUE_SIZE:
            _try_wild(engine)


@kernel
def empty_queues(engine: Record) -> None:
    """Offer every play of the spans that are open."""
    search, rack, likely = engine.search, engine.rack, 0
    for index in range(search.opened_count):
        likely |= (_sift(engine, search.opened[index]) != 0) << index
    search.opened_count = 0
    while likely:
        opened = search.opened[lowest_bit(likely)]
        likely &= likely - 1
        pair, subracks = opened.pair, opened.subracks
        lane, count, opening = unpack_span(pair.span)
        wild = subracks & rack.wild[count]
        subracks ^= wild
        while subracks:
            slot = GROUP_START[count] + lowest_bit(subracks)
            subracks &= subracks - 1
            queue_word(engine, pair, pair.key + rack.key[slot], slot)
        if wild:
            allowed = load8(engine.board.spans[lane].allowed, opening)
            _copy_pair(search.pair, pair, 0, 0)
            search.pair.letters = union(where(load8(_INDICES, 0) >= count, 0, allowed))
        while wild:
            slot = GROUP_START[count] + lowest_bit(wild)
            wild &= wild - 1
            blanks = count_bits(MASK_OF[slot] & rack.blanks)
            queue_blanks(engine, pair.key + rack.key[slot], slot, blanks)
    _try_wild(engine)
    _try_lettered(engine)


@inline
def _sift(engine: Record, opened: Record) -> int:
    """Drop the subracks that the filter rules out. Those with a blank stay."""
    rack, lexicon, pair = engine.rack, engine.lexicon, opened.pair
    lane, count, opening = unpack_span(pair.span)
    spans = engine.board.spans[lane]
    start = spans.square[max(opening - 1, 0)] + 1 & -(opening > 0)
    length = spans.square[opening + count] - start
    key = spans.key_before[opening + count + 1] - spans.key_before[opening]
    pair.key, pair.start, pair.length = key, start, length
    kept: int = opened.subracks & (rack.wild[count] | -(spans.through[count - 1, opening] != SEVERAL))
    untried = opened.subracks ^ kept
    while untried:
        index = lowest_bit(untried)
        untried &= untried - 1
        whole = key + rack.key[GROUP_START[count] + index]
        kept |= lookup.may_be_word(lexicon, whole, length) << index
    opened.subracks = kept
    return kept


@kernel
def _try_wild(engine: Record) -> None:
    search, lexicon, likely = engine.search, engine.lexicon, 0
    for index in range(search.wild_count):
        pair = search.wild[index]
        pair.letters &= lookup.completing_letters(lexicon, pair.key, pair.length)
        likely |= (pair.letters != 0) << index
    search.wild_count = 0
    while likely:
        pair = search.wild[lowest_bit(likely)]
        likely &= likely - 1
        letters = pair.letters & lookup.LOW_HALF
        while letters:
            key = pair.key + lexicon.letter_keys[lowest_bit(letters)]
            letters &= letters - 1
            queue_word(engine, pair, key, pair.slot)


@kernel
def _try_lettered(engine: Record) -> None:
    search, lexicon = engine.search, engine.lexicon
    for index in range(search.lettered_count):
        pair = search.lettered[index]
        pattern = engine.board.squares[unpack_span(pair.span)[0]].pattern
        for word in range(pair.first_word, pair.first_word + pair.words):
            if lookup.fits(lexicon, word, pattern, pair.start, pair.length):
                _score_word(engine, pair, word)
    search.lettered_count = 0


@inline
def _weight(spans: Record, opening: int, multiplier: int) -> int:
    """How many times a tile on this opening counts."""
    weight: int = multiplier * (spans.letter_extra[opening] + 1) + spans.cross_multiplier[opening]
    return weight


@inline
def _is_overlooked(engine: Record, word: int, count: int) -> bool:
    """This only takes plays away, so the search's bounds still hold."""
    search, serial = engine.search, at(engine.lexicon.serials, word, np.int32)
    is_overlooked: bool = scramble(search.glance, serial) % CHANCES < search.overlooked[count]
    return is_overlooked


@kernel
def _score_word(engine: Record, pair: Record, word: int) -> None:
    """Offer the word once for each way to place the subrack's blanks in it."""
    lane, count, opening = unpack_span(pair.span)
    if engine.search.glance and _is_overlooked(engine, word, count):
        return
    prefetch(engine.lexicon.blocks, word, BLOCK)  # for when it is placed
    slot = pair.slot
    rack, spans, keys = engine.rack, engine.board.spans[lane], engine.lexicon.letter_keys
    letters = lookup.word_at(engine.lexicon, word, pair.length).letters
    move = codes.play_code(lane, spans.square[opening], count)
    score = spans.constant[count - 1, opening]
    multiplier = spans.multiplier[count - 1, opening]
    missing = -rack.key[slot]  # becomes the key of the letters that the blanks stand for
    for index in range(count):
        letter = signed(letters[spans.square[opening + index] - pair.start])
        move |= codes.cell_code(index, letter)
        score += _weight(spans, opening + index, multiplier) * engine.values[letter]
        missing += keys[letter]
    played_through = spans.key_before[opening + count + 1] - spans.key_before[opening]
    if missing + rack.key[slot] + played_through != pair.key:  # it only has the same tag
        return
    blanks = count_bits(MASK_OF[slot] & rack.blanks)
    score -= blanks * engine.blank_penalty if count == RACK_SIZE else 0
    for choice in range(CHOOSE[count, blanks]):
        blanked = signed(MASK_OF[GROUP_START[blanks] + choice])
        key = change = flags = 0
        while blanked:
            index = lowest_bit(blanked)
            blanked &= blanked - 1
            letter = codes.cell_of(move, index)
            key += keys[letter]
            flags |= codes.cell_code(index, BLANK_FLAG)
            difference = engine.values[engine.blank] - engine.values[letter]
            change += _weight(spans, opening + index, multiplier) * difference
        if key == missing:
            offer(engine.search, move | flags, score + change, score + change + rack.leave[slot])
