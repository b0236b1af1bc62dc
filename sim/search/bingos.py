"""The best bingo of several racks at once, at a small share of one search's cost.

Racks with a blank are left out, and so are bingos through more than one letter: they would need
most of the look-ups. As in `sim.search.plays`, each stage prefetches for the next.
"""

import numpy as np

from sim.constants import LETTER_MASK, RACK_SIZE, WIDTH
from sim.jit import Array, Struct, inline, kernel, struct_type
from sim.jit.scalar import byte, each_bit, prefetch, signed
from sim.jit.vector import load8, load_lane, to_bits, union
from sim.lexicon import lookup
from sim.search.plays import find_anagrams, fit_words, place_word, unpack_trial
from sim.search.scores import weight_of
from sim.search.spans import refresh_spans
from sim.search.state import LANES, NOTHING, QUEUE_SIZE, pack_span, unpack_factors, unpack_span

RACKS = 8  # one vector
_LAST = RACK_SIZE - 1

BINGOS = struct_type(
    keys=(np.int64, RACKS),  # 0 for a rack that is left out
    first_word=(np.int32, RACKS),  # in each key's bucket
    bucket_size=(np.int32, RACKS),
    openings=(np.int32, LANES),  # masks of the spans through a letter that completes some rack
    # What `find_bingos` finds for each: the letters that complete it to a word, how many anagrams
    # it has, and its best bingo's score, or NOTHING.
    letters=(LETTER_MASK, RACKS),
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
        bingos.first_word[rack], bingos.bucket_size[rack] = lookup.bucket_of(region, key)


@kernel
def find_bingos(engine: Struct, bingos: Struct) -> None:
    """For the racks of the last `take_racks`."""
    lexicon = engine.lexicon
    for rack in range(RACKS):
        key = bingos.keys[rack]
        bucket = signed(bingos.first_word[rack]), signed(bingos.bucket_size[rack])
        _, words = lookup.tagged(lexicon, key, *bucket)
        bingos.words[rack], bingos.scores[rack] = words & -(key != 0), NOTHING
        bingos.letters[rack] = lookup.completing_letters(lexicon, key, RACK_SIZE + 1) & -(key != 0)
    refresh_spans(engine)
    _queue_through_letters(engine, bingos)
    _queue_alone(engine, bingos)
    _try_pairs(engine, bingos)


@inline
def _queue_through_letters(engine: Struct, bingos: Struct) -> None:
    """The spans through one letter, with the racks that this letter completes."""
    letters = load8(bingos.letters, 0)
    any_letters, lanes = union(letters), 0
    for lane in each_bit(engine.board.active):
        spans = engine.board.spans[lane]
        is_completing = load_lane(spans.through, _LAST * WIDTH) & any_letters != 0
        bingos.openings[lane] = spans.singles & to_bits(is_completing)
        lanes |= (bingos.openings[lane] != 0) << lane
    for lane in each_bit(lanes):
        spans = engine.board.spans[lane]
        for opening in each_bit(bingos.openings[lane]):
            racks = to_bits(letters & spans.through[_LAST, opening] != 0)
            _queue_racks(engine, bingos, pack_span(lane, RACK_SIZE, opening), racks)


@inline
def _queue_alone(engine: Struct, bingos: Struct) -> None:
    """The spans through no letter, with the racks that are words by themselves."""
    words, lanes = to_bits(load8(bingos.words, 0) != 0), 0
    for lane in each_bit(engine.board.active if words else 0):
        lanes |= (engine.board.spans[lane].alone != 0) << lane
    for lane in each_bit(lanes):
        for opening in each_bit(engine.board.spans[lane].alone):
            _queue_racks(engine, bingos, pack_span(lane, RACK_SIZE, opening), words)


@inline
def _queue_racks(engine: Struct, bingos: Struct, span: int, racks: int) -> None:
    """As lettered pairs, whose `slot` is the rack."""
    search = engine.search
    if search.lettered_count > QUEUE_SIZE - RACKS:
        _try_pairs(engine, bingos)
    for rack in each_bit(racks):
        pair = search.lettered[search.lettered_count]
        place_word(engine, pair, span)
        pair.slot = rack
        pair.key += bingos.keys[rack]
        region = lookup.bucket_region(engine.lexicon, pair.length)
        pair.first_word, pair.words = lookup.bucket_of(region, pair.key)
        search.lettered_count += 1


@kernel
def _try_pairs(engine: Struct, bingos: Struct) -> None:
    search, likely = engine.search, find_anagrams(engine)
    while likely:
        fitting, likely = fit_words(engine, likely)
        for index in range(fitting):
            place, word = unpack_trial(search.trials[index])
            pair = search.lettered[place]
            bingos.scores[pair.slot] = max(bingos.scores[pair.slot], _score(engine, pair, word))


@kernel
def _score(engine: Struct, pair: Struct, word: int) -> int:
    lane, _, opening = unpack_span(pair.span)
    spans, letters = engine.board.spans[lane], lookup.word_at(engine.lexicon, word, pair.length)
    score = signed(spans.constant[_LAST, opening])
    multiplier, _ = unpack_factors(spans.factors[_LAST, opening])
    for place in range(opening, opening + RACK_SIZE):
        letter = letters.letters[spans.square[place] - pair.start]
        score += weight_of(spans, place, multiplier) * engine.values[letter]
    return score
