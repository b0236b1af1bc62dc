"""The subsets of a rack, grouped by size so that vectors can compare them.

A subrack is named by a mask of the rack's sorted tiles and stored in a *slot*. Each size has a
group of slots, padded to a multiple of eight, and a set of subracks of one size is a bit mask.

    size     0    1          2                3        4        5          6          7
    slots    0    8..14      16..36           40..74   80..114  120..140   144..150   152
    of AEHORST    A E H ...  AE AH EH AO ...                                          AEHORST
"""

from math import comb

import numpy as np

from sim.constants import POINT, RACK_SIZE
from sim.jit import Array, Record, inline, kernel
from sim.jit.scalar import at, byte, prefetch
from sim.jit.vector import largest, load8, maximum, store, to_bits, union, where
from sim.lexicon import lookup
from sim.search.state import NOTHING, SIZES, SUBRACK_SLOTS

_MASKS = range(1 << RACK_SIZE)
_GROUPS = [[mask for mask in _MASKS if mask.bit_count() == size] for size in range(SIZES)]

GROUP_START = np.cumsum([0] + [-(-len(group) // 8) * 8 for group in _GROUPS])
# A rack of n tiles has the first CHOOSE[n, size] subracks of each group.
CHOOSE = np.array([[comb(n, size) for size in range(SIZES)] for n in range(SIZES)])
SLOT_OF = np.array(
    [GROUP_START[m.bit_count()] + _GROUPS[m.bit_count()].index(m) for m in _MASKS], dtype=np.uint8
)
MASK_OF = np.zeros(SUBRACK_SLOTS, dtype=np.uint8)
MASK_OF[SLOT_OF] = _MASKS
_LAST_TILE = np.array([max(0, int(mask).bit_length() - 1) for mask in MASK_OF], dtype=np.uint8)
_PARENT = SLOT_OF[MASK_OF & ~(1 << _LAST_TILE)]
# USING[size, tiles]: the subracks that use any of those tiles.
USING = np.array(
    [
        [sum(1 << index for index, mask in enumerate(group) if mask & tiles) for tiles in _MASKS]
        for group in _GROUPS
    ]
)
# _DISTINCT[repeats, size]: the subracks that take equal tiles from the left, where bit i of
# `repeats` says that tile i + 1 equals tile i.
_DISTINCT = np.array(
    [
        [
            sum(1 << index for index, mask in enumerate(group) if not mask >> 1 & repeats & ~mask)
            for group in _GROUPS
        ]
        for repeats in range(1 << (RACK_SIZE - 1))
    ]
)

# With the bag empty, a player who does not go out expects to lose this and twice the tiles kept.
# The rule is not fitted here. `stuck_equity` adapts it to negative values.
STUCK_PENALTY = 10 * POINT

# The last two indices of RACK.best.
ANY_SUBRACK, WORDS_ONLY = 0, 1
ONCE, TWICE, VALUE, LEAVE = 0, 1, 2, 3


@kernel
def list_subracks(engine: Record, tiles: Array, size: int, leaves: int) -> None:
    """Take a sorted rack. Its table rows are only requested: other work can hide their latency."""
    rack, lexicon = engine.rack, engine.lexicon
    rack.size, rack.blanks = size, 0
    repeats = 0
    for index in range(RACK_SIZE):
        tile = tiles[index] if index < size else 0
        is_blank = tile == engine.blank
        rack.tiles[index] = tile
        rack.values[index] = engine.values[tile]
        rack.letters[index] = 0 if index >= size else lexicon.alphabet if is_blank else 1 << tile
        rack.blanks |= is_blank << index
        repeats |= (index + 1 < size and tiles[index + 1] == tile) << index
    rack.highest[0] = rack.second[0] = NOTHING
    for count in range(1, SIZES):
        rack.distinct[count] = _DISTINCT[repeats, count] & ((1 << CHOOSE[size, count]) - 1)
        steps = engine.rank_steps[count - 1]
        for index in range(CHOOSE[size, count]):
            slot = byte(GROUP_START[count] + index)
            parent, last = _PARENT[slot], _LAST_TILE[slot]
            added, value = byte(rack.tiles[last]), rack.values[last]
            rank = rack.rank[parent] + steps[added]
            rack.rank[slot] = rank
            rack.key[slot] = rack.key[parent] + lexicon.letter_keys[added]
            rack.value[slot] = rack.value[parent] + value
            rack.highest[slot] = max(rack.highest[parent], value)
            rack.second[slot] = max(rack.second[parent], min(rack.highest[parent], value))
            prefetch(lexicon.rack_completions, rank, np.int32)
            prefetch(leaves, rank, np.int32)


@kernel
def look_up_words(engine: Record) -> None:
    """Which subracks are words, and which letters complete them to one."""
    rack, lexicon = engine.rack, engine.lexicon
    for count in range(1, rack.size + 1):
        for index in range(CHOOSE[rack.size, count]):
            slot = byte(GROUP_START[count] + index)
            rack.is_word[slot] = rack.completions[_PARENT[slot]] & rack.letters[_LAST_TILE[slot]]
            if count < RACK_SIZE:
                rack.completions[slot] = at(lexicon.rack_completions, rack.rank[slot], np.int32)
            elif rack.blanks:
                rack.completions[slot] = lexicon.alphabet
            else:
                rack.completions[slot] = lookup.completing_letters(lexicon, rack.key[slot], SIZES)


@kernel
def look_up_leaves(rack: Record, leaves: int) -> None:
    whole = (1 << rack.size) - 1
    for count in range(1, rack.size + 1):
        for index in range(CHOOSE[rack.size, count]):
            slot = byte(GROUP_START[count] + index)
            kept = SLOT_OF[byte(whole ^ MASK_OF[slot])]
            rack.leave[slot] = at(leaves, rack.rank[kept], np.int32)


@inline
def stuck_equity(kept_value: int) -> int:
    """A negative rack counts once: that beat counting it twice, or not at all, in paired games."""
    return -STUCK_PENALTY - kept_value - max(kept_value, 0)


@kernel
def set_endgame_leaves(rack: Record, opponent_value: int) -> None:
    """With the bag empty, going out gains twice the opponent's rack."""
    whole = SLOT_OF[(1 << rack.size) - 1]
    rack_value = rack.value[whole]
    for slot in range(GROUP_START[rack.size + 1]):
        rack.leave[slot] = stuck_equity(rack_value - rack.value[slot])
    rack.leave[whole] = 2 * opponent_value


@kernel
def summarise(rack: Record) -> None:
    """For each size, the best of leave + value, leave + 2 value, value and leave.

    Each is taken over all subracks, and over those that are words by themselves.
    """
    for count in range(1, SIZES):
        for slot in range(GROUP_START[count] + CHOOSE[rack.size, count], GROUP_START[count + 1]):
            rack.leave[slot] = NOTHING
            rack.value[slot] = rack.is_word[slot] = rack.completions[slot] = 0
        start = GROUP_START[count]
        completions = load8(rack.completions, start)
        once = twice = value_best = leave_best = completions * 0 + NOTHING
        word_once = word_twice = once
        words = 0
        for slot in range(start, GROUP_START[count + 1], 8):
            leave, value = load8(rack.leave, slot), load8(rack.value, slot)
            is_word = load8(rack.is_word, slot) != 0
            words |= to_bits(is_word) << (slot - start)
            completions = completions | load8(rack.completions, slot)
            leave_best, value_best = maximum(leave_best, leave), maximum(value_best, value)
            once, twice = maximum(once, leave + value), maximum(twice, leave + 2 * value)
            word_once = maximum(word_once, where(is_word, leave + value, NOTHING))
            word_twice = maximum(word_twice, where(is_word, leave + 2 * value, NOTHING))
        rack.words[count] = words
        rack.any_completion[count] = union(completions)
        best = rack.best[count]
        best[ANY_SUBRACK, ONCE], best[WORDS_ONLY, ONCE] = largest(once), largest(word_once)
        best[ANY_SUBRACK, TWICE], best[WORDS_ONLY, TWICE] = largest(twice), largest(word_twice)
        best[ANY_SUBRACK, VALUE] = largest(value_best)
        best[ANY_SUBRACK, LEAVE] = largest(leave_best)
    store(rack.second, GROUP_START[1], load8(rack.highest, GROUP_START[1]))  # never counts
