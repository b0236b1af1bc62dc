"""Finding words by their letters.

A multiset's key is the sum of a random number for each letter, so keys add. Three hash tables
are indexed by key, each with a region for every word length, so that short words stay in cache.

    filter       is there probably a word with these letters?
    completions  which one more letter makes them a word?
    slots        where are those words, in `words`?

Different bits of a key serve different ends:

    bits  49..32                                     31..0
          three places in a cell's Bloom filter      the cell, scaled to the region's size

and a cell of `completions` is

    bits  63..32                                     31..0
          a Bloom filter of the keys that it holds   the mask of all their completing letters
"""

import numpy as np

from sim.constants import MAX_KINDS
from sim.formats.lexica import WORD_BYTES
from sim.jit import Array, Record, inline, kernel, record_type
from sim.jit.scalar import at
from sim.jit.vector import load16, to_bits

LOW_HALF = (1 << 32) - 1
NO_WORD = -1

WORD = record_type(letters=(np.uint8, WORD_BYTES))
# The words with one key are adjacent. Collisions go to the next free slot.
SLOT = record_type(key=np.int64, first=np.int32, count=np.int32)
# What may surround a word, or a single letter, on the board. Bit `a` of extents[15 - b] says
# that it occurs in a word with b letters before and a after. Hooks make a word by themselves;
# neighbours stand next to it somewhere in a word.
BLOCK = record_type(
    extents=(np.uint16, 16),
    front_hooks=np.int32,
    back_hooks=np.int32,
    front_neighbours=np.int32,
    back_neighbours=np.int32,
)
# A choice of letters for all blanks but the last, and the letters that the last may then take.
WILD = record_type(key=np.int64, later_letters=np.int64)

_REGIONS = (np.int64, WORD_BYTES + 1)
LEXICON = record_type(
    letter_keys=(np.int64, MAX_KINDS),  # 0 for the blank
    filter_regions=_REGIONS,
    slot_regions=_REGIONS,
    completion_regions=_REGIONS,
    wild_regions=_REGIONS,
    alphabet=np.int64,  # the mask of all letters
    # The addresses of the tables.
    words=np.int64,
    blocks=np.int64,
    slots=np.int64,
    filter=np.int64,
    completions=np.int64,
    wilds=np.int64,
    rack_completions=np.int64,  # by multiset rank: the letters that complete it to a word
)


@inline
def home(regions: Array, length: int, key: int) -> int:
    start: int = regions[length]
    size: int = regions[length + 1] - start
    return start + ((key & LOW_HALF) * size >> 32)


@inline
def filter_bits(key: int) -> int:
    return 1 << (key >> 32 & 63) | 1 << (key >> 38 & 63) | 1 << (key >> 44 & 63)


@inline
def completion_bits(key: int) -> int:
    return (1 << (key >> 32 & 31) | 1 << (key >> 37 & 31) | 1 << (key >> 42 & 31)) << 32


@inline
def may_be_word(lexicon: Record, key: int, length: int) -> bool:
    """A Bloom filter in front of the slots, because most look-ups miss."""
    bits = filter_bits(key)
    cell: int = at(lexicon.filter, home(lexicon.filter_regions, length, key), np.int64)
    return cell & bits == bits


@inline
def completing_letters(lexicon: Record, key: int, length: int) -> int:
    """The letters that complete the multiset to a word of `length`, and now and then others."""
    bits = completion_bits(key)
    cell: int = at(lexicon.completions, home(lexicon.completion_regions, length, key), np.int64)
    return cell & LOW_HALF if cell & bits == bits else 0


@inline
def anagrams(lexicon: Record, key: int, length: int) -> Record:
    """The key's slot, or the empty one where it would go."""
    index = home(lexicon.slot_regions, length, key)
    slot = at(lexicon.slots, index, SLOT)
    while slot.key != key and slot.count:
        index += 1
        slot = at(lexicon.slots, index, SLOT)
    return slot


@inline
def fits(lexicon: Record, word: int, pattern: Array, start: int, length: int) -> bool:
    """Whether each letter of the word is in the mask that `pattern` has for its square."""
    letters = load16(at(lexicon.words, word, WORD).letters, 0)
    misfits: int = to_bits((load16(pattern, start) >> letters) & 1 == 0)
    return misfits & ((1 << length) - 1) == 0


@kernel
def find_word(lexicon: Record, key: int, pattern: Array, start: int, length: int) -> int:
    """The first word with this key that fits the pattern."""
    slot = anagrams(lexicon, key, length)
    for word in range(slot.first, slot.first + slot.count):
        if fits(lexicon, word, pattern, start, length):
            return word
    return NO_WORD
