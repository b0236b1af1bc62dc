"""From pairs of a span and a subrack to scored words.

A look-up is a chain of cache misses: completions, filter, slot, word. Pairs therefore wait in
short queues, and each stage runs over a whole queue while it prefetches for the next.
"""

import numpy as np

from sim.constants import BLANK_FLAG, RACK_SIZE
from sim.jit import Record, inline, kernel
from sim.jit.scalar import at, byte, count_bits, lowest_bit, prefetch, scramble, signed
from sim.lexicon import lookup
from sim.lexicon.lookup import SLOT, WILD, WORD
from sim.search import codes
from sim.search.state import CHANCES, FOUND, QUEUE_SIZE, unpack_span
from sim.search.subracks import CHOOSE, GROUP_START, MASK_OF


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
def _copy_pair(target: Record, source: Record, key: int, slot: int, bound: int) -> None:
    target.span, target.start, target.length = source.span, source.start, source.length
    target.key, target.slot, target.bound = key, slot, bound


@inline
def queue_letters(engine: Record, pair: Record, key: int, slot: int, bound: int) -> None:
    """Queue the subrack in `slot` for the span of `pair`. `key` has all the word's letters."""
    search, lexicon = engine.search, engine.lexicon
    _copy_pair(search.lettered[byte(search.lettered_count)], pair, key, slot, bound)
    prefetch(lexicon.filter, lookup.home(lexicon.filter_regions, pair.length, key), np.int64)
    search.lettered_count += 1
    if search.lettered_count == QUEUE_SIZE:
        _try_lettered(engine)


@inline
def queue_wild(engine: Record, key: int, slot: int, bound: int, blanks: int) -> None:
    """Queue the subrack once for each choice of letters for all its blanks but the last."""
    search, lexicon, pair = engine.search, engine.lexicon, engine.search.pair
    for index in range(lexicon.wild_regions[blanks - 1], lexicon.wild_regions[blanks]):
        wild, queued = at(lexicon.wilds, index, WILD), search.wild[byte(search.wild_count)]
        _copy_pair(queued, pair, key + wild.key, slot, bound)
        queued.letters = pair.letters & wild.later_letters
        cell = lookup.home(lexicon.completion_regions, pair.length, key + wild.key)
        prefetch(lexicon.completions, cell, np.int64)
        search.wild_count += 1
        if search.wild_count == QUEUE_SIZE:
            _try_wild(engine)


@inline
def empty_queues(engine: Record) -> None:
    _try_wild(engine)
    _try_lettered(engine)


@kernel
def _try_wild(engine: Record) -> None:
    search, lexicon = engine.search, engine.lexicon
    for index in range(search.wild_count):
        pair = search.wild[index]
        letters = lookup.completing_letters(lexicon, pair.key, pair.length) & pair.letters
        while letters:
            key = pair.key + lexicon.letter_keys[lowest_bit(letters)]
            letters &= letters - 1
            queue_letters(engine, pair, key, pair.slot, pair.bound)
    search.wild_count = 0


@kernel
def _try_lettered(engine: Record) -> None:
    search, lexicon = engine.search, engine.lexicon
    likely = 0
    for index in range(search.lettered_count):
        pair = search.lettered[index]
        passes = lookup.may_be_word(lexicon, pair.key, pair.length) & (pair.bound >= search.floor)
        likely |= passes << index
        slot = lookup.home(lexicon.slot_regions, pair.length, pair.key)
        prefetch(lexicon.slots, slot * passes, SLOT)
    search.lettered_count = 0
    waiting = likely
    while waiting:
        pair = search.lettered[lowest_bit(waiting)]
        waiting &= waiting - 1
        found = lookup.anagrams(lexicon, pair.key, pair.length)
        pair.first_word, pair.words = found.first, found.count
        prefetch(lexicon.words, found.first, WORD)
    while likely:
        pair = search.lettered[lowest_bit(likely)]
        likely &= likely - 1
        pattern = engine.board.squares[unpack_span(pair.span)[0]].pattern
        for word in range(pair.first_word, pair.first_word + pair.words):
            if lookup.fits(lexicon, word, pattern, pair.start, pair.length):
                _score_word(engine, pair, word)


@inline
def _weight(spans: Record, opening: int, multiplier: int) -> int:
    """How many times a tile on this opening counts."""
    weight: int = multiplier * (spans.letter_extra[opening] + 1) + spans.cross_multiplier[opening]
    return weight


@inline
def _is_overlooked(search: Record, word: int, count: int) -> bool:
    """This only takes plays away, so the search's bounds still hold."""
    is_overlooked: bool = scramble(search.glance, word) % CHANCES < search.overlooked[count]
    return is_overlooked


@kernel
def _score_word(engine: Record, pair: Record, word: int) -> None:
    """Offer the word once for each way to place the subrack's blanks in it."""
    lane, count, opening = unpack_span(pair.span)
    if engine.search.glance and _is_overlooked(engine.search, word, count):
        return
    slot = pair.slot
    rack, spans, keys = engine.rack, engine.board.spans[lane], engine.lexicon.letter_keys
    letters = at(engine.lexicon.words, word, WORD).letters
    move = codes.play_code(lane, spans.square[opening], count)
    score = spans.constant[count - 1, opening]
    multiplier = spans.multiplier[count - 1, opening]
    missing = -rack.key[slot]  # becomes the key of the letters that the blanks stand for
    for index in range(count):
        letter = signed(letters[spans.square[opening + index] - pair.start])
        move |= codes.cell_code(index, letter)
        score += _weight(spans, opening + index, multiplier) * engine.values[letter]
        missing += keys[letter]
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
