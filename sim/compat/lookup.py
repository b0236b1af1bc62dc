"""The former tables' way to a key's anagrams."""

from typing import NamedTuple

import numpy as np

from sim.jit import Record, inline, record_type
from sim.lexicon import lookup

SLOT = record_type(key=np.int64, first=np.int32, count=np.int32)


class _Slot(NamedTuple):
    key: int
    first: int
    count: int  # type: ignore[assignment]


@inline
def filter_bits(key: int) -> int:
    return 1 << (key >> 32 & 63) | 1 << (key >> 38 & 63) | 1 << (key >> 44 & 63)


@inline
def may_be_word(lexicon: Record, key: int, length: int) -> bool:
    return lookup.candidates(lexicon, key, length)[1] != 0


@inline
def anagrams(lexicon: Record, key: int, length: int) -> _Slot:
    start, candidates = lookup.candidates(lexicon, key, length)
    first = count = 0
    for word in range(start, start + candidates):
        letters, own = lookup.word_at(lexicon, word, length).letters, 0
        for index in range(length):
            own += lexicon.letter_keys[letters[index]]
        if own == key:
            first, count = word - count, count + 1
    return _Slot(key, first, count)
