"""The best bingo of several racks at once, at a small share of one search's cost.

Racks with a blank are left out, and so are bingos through more than one letter: they would need
most of the look-ups. As in `sim.search.plays`, each stage prefetches for the next.
"""

import numpy as np

from sim.constants import RACK_SIZE
from sim.jit import Array, Struct, inline, kernel, struct_type
from sim.jit.scalar import byte, each_bit, prefetch, signed
from sim.jit.vector import load8, load16, to_bits, union
from sim.lexicon import lookup
from sim.search.plays import place_word, weight_of
from sim.search.spans import refresh_spans
from sim.search.state import NOTHING, QUEUE_SIZE, WIDTH, pack_span, unpack_span

RACKS = 8  # one vector
_LAST = RACK_SIZE - 1

BINGOS = struct_type(
    keys=(np.int64, RACKS),  # 0 for a rack that is left out
    # What `find_bingos` finds for each: the letters that complete it to a word, its own anagrams,
    # and its best bingo's score, or NOTHING.
    letters=(np.int32, RACKS),
    first_word=(np.int32, RACKS),
    words=(np.int32, RACKS),
    scores=(np.int32, RACKS),
)


@kernel
def take_racks(engine: Struct, bingos: Struct, racks: Array) -> None:
    """Each column is a sorted rack. Call this well ahead, so that table rows reach the cache."""
    lexicon = engine.lexicon
    for rack in range(RACKS):
        key = 0
        for index in range(RACK_SIZE):
            key += lexicon.letter_keys[byte(min(racks[index, rack], engine.blank))]
        bingos.keys[rack] = key = key & -(racks[_LAST, rack] < engine.blank)
        cell = lookup.home(lexicon.completion_regions, RACK_SIZE + 1, key)
        prefetch(lexicon.completions, cell, np.int64)
        region = lookup.bucket_region(lexicon, RACK_SIZE)
        bingos.first_word[rack], bingos.words[rack] = lookup.bucket_of(region, key)


@kernel
def find_bingos(engine: Struct, bingos: Struct) -> None:
    """Once for each `take_racks`."""
    lexicon = engine.lexicon
    for rack in range(RACKS):
        key = bingos.keys[rack]
        bucket = signed(bingos.first_word[rack]), signed(bingos.words[rack])
        bingos.first_word[rack], words = lookup.anagrams(lexicon, key, RACK_SIZE, *bucket)
        bingos.words[rack], bingos.scores[rack] = words & -(key != 0), NOTHING
        bingos.letters[rack] = lookup.completing_letters(lexicon, key, RACK_SIZE + 1) & -(key != 0)
    refresh_spans(engine)
    _queue_pairs(engine, bingos)
    _try_words(engine, bingos)
    _try_pairs(engine, bingos)


@inline
def _queue_pairs(engine: Struct, bingos: Struct) -> None:
    """Of a span through one letter and, in `slot`, a rack which that letter completes."""
    search, letters = engine.search, load8(bingos.letters, 0)
    any_letters, region = union(letters), lookup.bucket_region(engine.lexicon, RACK_SIZE + 1)
    lanes = 0
    for lane in each_bit(engine.board.active):
        lanes |= (engine.board.spans[lane].single_letters & any_letters != 0) << lane
    for lane in each_bit(lanes):
        spans = engine.board.spans[lane]
        openings = spans.singles & to_bits(load16(spans.through, _LAST * WIDTH) & any_letters != 0)
        for opening in each_bit(openings):
            racks = to_bits(letters & spans.through[_LAST, opening] != 0)
            if search.lettered_count > QUEUE_SIZE - RACKS:
                _try_pairs(engine, bingos)
            for rack in each_bit(racks):
                pair = search.lettered[search.lettered_count]
                place_word(engine, pair, pack_span(lane, RACK_SIZE, opening))
                pair.slot = rack
                pair.key += bingos.keys[pair.slot]
                pair.first_word, pair.words = lookup.bucket_of(region, pair.key)
                search.lettered_count += 1


@kernel
def _try_pairs(engine: Struct, bingos: Struct) -> None:
    search = engine.search
    for index in range(search.lettered_count):
        pair = search.lettered[index]
        bucket = signed(pair.first_word), signed(pair.words)
        found = lookup.anagrams(engine.lexicon, pair.key, RACK_SIZE + 1, *bucket)
        pair.first_word, pair.words = found
    for index in range(search.lettered_count):
        pair = search.lettered[index]
        _try_span(engine, bingos, pair, pair.slot, pair.first_word, pair.words)
    search.lettered_count = 0


@inline
def _try_words(engine: Struct, bingos: Struct) -> None:
    """The racks that are words by themselves, in the spans through no letter."""
    words, pair = to_bits(load8(bingos.words, 0) != 0), engine.search.pair
    lanes = 0
    for lane in each_bit(engine.board.active if words else 0):
        lanes |= (engine.board.spans[lane].alone != 0) << lane
    for lane in each_bit(lanes):
        spans = engine.board.spans[lane]
        for opening in each_bit(spans.alone):
            place_word(engine, pair, pack_span(lane, RACK_SIZE, opening))
            for rack in each_bit(words):
                _try_span(engine, bingos, pair, rack, bingos.first_word[rack], bingos.words[rack])


@inline
def _try_span(
    engine: Struct, bingos: Struct, pair: Struct, rack: int, first: int, count: int
) -> None:
    pattern = engine.board.squares[unpack_span(pair.span)[0]].pattern
    for word in range(first, first + count):
        if lookup.fits(engine.lexicon, word, pattern, pair.start, pair.length):
            bingos.scores[rack] = max(bingos.scores[rack], _score(engine, pair, word))


@kernel
def _score(engine: Struct, pair: Struct, word: int) -> int:
    lane, _, opening = unpack_span(pair.span)
    spans, letters = engine.board.spans[lane], lookup.word_at(engine.lexicon, word, pair.length)
    score, multiplier = signed(spans.constant[_LAST, opening]), spans.multiplier[_LAST, opening]
    for place in range(opening, opening + RACK_SIZE):
        letter = letters.letters[spans.square[place] - pair.start]
        score += weight_of(spans, place, multiplier) * engine.values[letter]
    return score
