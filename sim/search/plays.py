"""From pairs of a span and a subrack to the words that fit.

A look-up is a chain of cache misses: completions, bucket, tags, letters. Spans and pairs therefore
wait in short queues, and each stage runs over a whole queue while it prefetches for the next.

    opened spans --bucket--------------------> lettered pairs --tags--> trials --letters--> scored
          `--> wild pairs --completions, bucket--^

The processor cannot foresee how many anagrams a pair has, or which of them fit, and each wrong
guess costs more than a trial. So a stage lists its results for the next, and does not branch on
them.
"""

import numpy as np

from sim.constants import ALL_LETTERS
from sim.jit import Struct, inline, kernel
from sim.jit.scalar import at, at_byte, count_bits, each_bit, lowest_bit, only_if, prefetch, signed
from sim.jit.vector import INDICES, load8, store, to_bits, union, where
from sim.lexicon import lookup
from sim.lexicon.lookup import WILD, WORD
from sim.search.board import key_between
from sim.search.scores import score_word
from sim.search.state import FIRST_SQUARES, QUEUE_SIZE, TRIALS_AT_ONCE, unpack_span
from sim.search.subracks import GROUP_START, MASK_OF

_PAIR_BITS = QUEUE_SIZE.bit_length()  # of a trial. The other 25 number any lexicon's words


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
            search.pair.letters = union(where(load8(INDICES, 0) >= count, 0, allowed))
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
    start, stop = spans.start[opening], spans.square[opening + count]
    pair.start, pair.length = start, stop - start
    pair.key = key_between(engine.board.squares[lane], start, stop)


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
        for letter in each_bit(pair.letters & ALL_LETTERS):
            key = pair.key + lexicon.letter_keys[letter]
            queue_word(engine, pair, key, pair.slot)


@kernel
def _try_lettered(engine: Struct) -> None:
    search, likely = engine.search, find_anagrams(engine)
    while likely:
        fitting, likely = fit_words(engine, likely)
        for index in range(fitting):
            place, word = unpack_trial(search.trials[index])
            score_word(engine, search.lettered[place], word)


@inline
def find_anagrams(engine: Struct) -> int:
    """Take the lettered pairs off their queue. Returns the mask of those that have anagrams."""
    search, lexicon, likely = engine.search, engine.lexicon, 0
    for index in range(search.lettered_count):
        pair = search.lettered[index]
        first, count = lookup.tagged(lexicon, pair.key, signed(pair.first_word), signed(pair.words))
        pair.first_word, pair.words = first, count
        likely |= (count != 0) << index
    search.lettered_count = 0
    return likely


@inline
def unpack_trial(trial: int) -> tuple[int, int]:
    """A *trial* is a lettered pair's place in its queue, and one of its words."""
    return trial & (1 << _PAIR_BITS) - 1, trial >> _PAIR_BITS


@inline
def fit_words(engine: Struct, likely: int) -> tuple[int, int]:
    """List in `trials` the words of these pairs that fit their squares, as one in ten does. Returns
    how many, and the pairs still to do: one with very many anagrams needs several calls."""
    search, lexicon, size, fitting = engine.search, engine.lexicon, 0, 0
    while likely:
        index = lowest_bit(likely)
        pair = search.lettered[index]
        _outline(engine, pair, search.outlines[index])
        trials = (load8(INDICES, 0) << _PAIR_BITS) + (pair.first_word << _PAIR_BITS | index)
        store(search.trials, size, trials)
        if pair.words > TRIALS_AT_ONCE:
            size += TRIALS_AT_ONCE
            pair.first_word += TRIALS_AT_ONCE
            pair.words -= TRIALS_AT_ONCE
            break
        size += pair.words
        likely &= likely - 1
    for index in range(size):
        trial = search.trials[fitting] = search.trials[index]
        place, word = unpack_trial(trial)
        outline = search.outlines[place]
        letters = at_byte(lexicon.letters, outline.origin + word * outline.length, WORD).letters
        is_fit = to_bits((load8(outline.allowed, 0) >> load8(letters, 0)) & 1 == 0) == 0
        if only_if(is_fit, outline.length) > FIRST_SQUARES:
            pair = search.lettered[place]
            pattern = engine.board.squares[unpack_span(pair.span)[0]].pattern
            is_fit = lookup.fits(lexicon, word, pattern, pair.start, pair.length)
        fitting += is_fit
    return fitting, likely


@inline
def _outline(engine: Struct, pair: Struct, outline: Struct) -> None:
    lookup.prefetch_letters(engine.lexicon, pair.first_word, pair.length)
    allowed = load8(engine.board.squares[unpack_span(pair.span)[0]].pattern, pair.start)
    store(outline.allowed, 0, where(load8(INDICES, 0) >= pair.length, -1, allowed))
    outline.origin, outline.length = engine.lexicon.origins[pair.length], pair.length
