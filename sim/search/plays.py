"""From pairs of a span and a subrack to scored words.

A look-up is a chain of cache misses: completions, bucket, tags, letters. Spans and pairs therefore
wait in short queues, and each stage runs over a whole queue while it prefetches for the next.

    opened spans --bucket--------------------> lettered pairs --tags, letters--> scored
          `--> wild pairs --completions, bucket--^
"""

import numpy as np

from sim.constants import BLANK_FLAG, RACK_SIZE
from sim.jit import Struct, inline, kernel
from sim.jit.scalar import at, count_bits, each_bit, prefetch, scramble, signed
from sim.jit.vector import load8, load16, union, where
from sim.lexicon import lookup
from sim.lexicon.lookup import BLOCK, WILD
from sim.search import codes
from sim.search.state import CHANCES, FOUND, QUEUE_SIZE, unpack_span
from sim.search.subracks import CHOOSE, GROUP_START, MASK_OF
from sim.search.unknown_words import forms_unknown_word

_INDICES = np.arange(8, dtype=np.int32)


@inline
def offer(search: Struct, move: int, score: int, equity: int) -> None:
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
def _copy_pair(target: Struct, source: Struct, key: int, slot: int) -> None:
    target.span, target.start, target.length = source.span, source.start, source.length
    target.key, target.slot = key, slot


@inline
def queue_word(engine: Struct, pair: Struct, key: int, slot: int) -> None:
    """Queue the subrack in `slot` for the span of `pair`. `key` has all the word's letters."""
    search, lexicon = engine.search, engine.lexicon
    queued = search.lettered[search.lettered_count]
    _copy_pair(queued, pair, key, slot)
    region = lookup.bucket_region(lexicon, pair.length)
    queued.first_word, queued.words = lookup.bucket_of(region, key)
    search.lettered_count += 1
    if search.lettered_count == QUEUE_SIZE:
        _try_lettered(engine)


@inline
def _queue_subracks(engine: Struct, pair: Struct, group: int, subracks: int) -> None:
    """`queue_word` for a mask of them. What they share is read once: this is the busiest loop."""
    search, lexicon = engine.search, engine.lexicon
    if search.lettered_count + count_bits(subracks) >= QUEUE_SIZE:
        _try_lettered(engine)
    through, span, start, length = pair.key, pair.span, pair.start, pair.length
    region, count = lookup.bucket_region(lexicon, length), search.lettered_count
    for subrack in each_bit(subracks):
        slot = group + subrack
        queued, key = search.lettered[count], through + engine.rack.key[slot]
        queued.first_word, queued.words = lookup.bucket_of(region, key)
        queued.key, queued.slot = key, slot
        queued.span, queued.start, queued.length = span, start, length
        count += 1
    search.lettered_count = count


@inline
def queue_blanks(engine: Struct, key: int, slot: int, blanks: int) -> None:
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
def empty_queues(engine: Struct) -> None:
    """Offer every play of the spans that are open."""
    search, rack = engine.search, engine.rack
    for index in each_bit(search.useful):
        pair, subracks = search.opened[index].pair, search.opened[index].subracks
        lane, count, opening = unpack_span(pair.span)
        wild = subracks & rack.wild[count]
        _queue_subracks(engine, pair, GROUP_START[count], subracks ^ wild)
        if wild:
            allowed = load8(engine.board.spans[lane].allowed, opening)
            _copy_pair(search.pair, pair, 0, 0)
            search.pair.letters = union(where(load8(_INDICES, 0) >= count, 0, allowed))
        for subrack in each_bit(wild):
            slot = GROUP_START[count] + subrack
            blanks = count_bits(MASK_OF[slot] & rack.blanks)
            queue_blanks(engine, pair.key + rack.key[slot], slot, blanks)
    search.opened_count = search.useful = 0
    _try_wild(engine)
    _try_lettered(engine)


@inline
def place_word(engine: Struct, pair: Struct, span: int) -> None:
    """Work out where the span's word lies, and the key of the letters that are there already."""
    lane, count, opening = unpack_span(span)
    spans, pair.span = engine.board.spans[lane], span
    pair.start = spans.square[max(opening - 1, 0)] + 1 & -(opening > 0)
    pair.length = spans.square[opening + count] - pair.start
    pair.key = _key_through(spans, opening, count)


@inline
def _key_through(spans: Struct, opening: int, count: int) -> int:
    key: int = spans.key_before[opening + count + 1] - spans.key_before[opening]
    return key


@kernel
def _try_wild(engine: Struct) -> None:
    search, lexicon, likely = engine.search, engine.lexicon, 0
    for index in range(search.wild_count):
        pair = search.wild[index]
        pair.letters &= lookup.completing_letters(lexicon, pair.key, pair.length)
        likely |= (pair.letters != 0) << index
    search.wild_count = 0
    for index in each_bit(likely):
        pair = search.wild[index]
        for letter in each_bit(pair.letters & lookup.LOW_HALF):
            key = pair.key + lexicon.letter_keys[letter]
            queue_word(engine, pair, key, pair.slot)


@kernel
def _try_lettered(engine: Struct) -> None:
    search, lexicon, likely = engine.search, engine.lexicon, 0
    for index in range(search.lettered_count):
        pair = search.lettered[index]
        bucket = signed(pair.first_word), signed(pair.words)
        first, count = lookup.anagrams(lexicon, pair.key, pair.length, *bucket)
        pair.first_word, pair.words = first, count
        likely |= (count != 0) << index
    search.lettered_count = 0
    for index in each_bit(likely):
        pair = search.lettered[index]
        pattern = engine.board.squares[unpack_span(pair.span)[0]].pattern
        word, length = signed(pair.first_word), signed(pair.length)
        masks = load16(pattern, pair.start)
        place, stop = lookup.place_of(lexicon, word, length), word + pair.words
        while True:
            if lookup.fits_at(lexicon, place, masks, length):
                _score_word(engine, pair, word)
            word, place = word + 1, place + length
            if word == stop:
                break


@inline
def weight_of(spans: Struct, opening: int, multiplier: int) -> int:
    """How many times a tile on this opening counts."""
    weight: int = multiplier * (spans.letter_extra[opening] + 1) + spans.cross_multiplier[opening]
    return weight


@inline
def _is_overlooked(engine: Struct, pair: Struct, word: int, count: int) -> bool:
    """This only takes plays away, so the search's bounds still hold."""
    search, serial = engine.search, at(engine.lexicon.serials, word, np.int32)
    is_overlooked: bool = scramble(search.glance, serial) % CHANCES < search.overlooked[count]
    return is_overlooked or (search.unknown != 0 and forms_unknown_word(engine, pair, word))


@kernel
def _score_word(engine: Struct, pair: Struct, word: int) -> None:
    """Offer the word once for each way to place the subrack's blanks in it."""
    lane, count, opening = unpack_span(pair.span)
    if engine.search.glance and _is_overlooked(engine, pair, word, count):
        return
    slot = pair.slot
    rack, spans, keys = engine.rack, engine.board.spans[lane], engine.lexicon.letter_keys
    letters = lookup.word_at(engine.lexicon, word, pair.length).letters
    score, start = spans.constant[count - 1, opening], pair.start
    multiplier, cells = spans.multiplier[count - 1, opening], 0
    missing = -rack.key[slot]  # becomes the key of the letters that the blanks stand for
    for place in range(opening, opening + count):
        letter = signed(letters[spans.square[place] - start])
        cells = cells << codes.CELL_BITS | letter
        score += weight_of(spans, place, multiplier) * engine.values[letter]
        missing += keys[letter]
    if not rack.blanks and score + rack.leave[slot] < engine.search.floor:
        return
    if missing + rack.key[slot] + _key_through(spans, opening, count) != pair.key:
        return  # it has the same tag, but other letters
    move = codes.play_code(lane, spans.square[opening], count) | codes.cell_code(count - 1, cells)
    blanks = count_bits(MASK_OF[slot] & rack.blanks)
    score -= blanks * engine.blank_penalty if count == RACK_SIZE else 0
    for choice in range(CHOOSE[count, blanks]):
        blanked = signed(MASK_OF[GROUP_START[blanks] + choice])
        key = change = flags = 0
        for index in each_bit(blanked):
            letter = codes.cell_of(move, index)
            key += keys[letter]
            flags |= codes.cell_code(index, BLANK_FLAG)
            difference = engine.values[engine.blank] - engine.values[letter]
            change += weight_of(spans, opening + index, multiplier) * difference
        equity = score + change + rack.leave[slot]
        if key == missing and equity >= engine.search.floor:
            prefetch(engine.lexicon.blocks, word, BLOCK)  # for when it is placed
            prefetch(engine.lexicon.blocks, word + 1, BLOCK)  # it may end in the next cache line
            offer(engine.search, move | flags, score + change, equity)
