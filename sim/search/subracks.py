"""The subsets of a rack, grouped by size so that vectors can compare them.

A subrack is named by a mask of the rack's sorted tiles and stored in a *slot*. Each size has a
group of slots, padded to a multiple of eight, and a set of subracks of one size is a bit mask.

    size     0    1          2                3        4        5          6          7
    slots    0    8..14      16..36           40..74   80..114  120..140   144..150   152
    of AEHORST    A E H ...  AE AH EH AO ...                                          AEHORST
"""

from math import comb

import numpy as np

from sim.constants import LETTER_MASK, POINT, RACK_SIZE, SEATS
from sim.jit import Array, Struct, inline, kernel
from sim.jit.scalar import at, prefetch
from sim.jit.vector import INDICES, add8, largest, load8, maximum, store, to_bits, union, where
from sim.lexicon import lookup
from sim.lexicon.lookup import ADDITIONS
from sim.multisets import LEAVE_SIZE
from sim.search.state import (
    ANY_SUBRACK,
    LEAVE,
    NOTHING,
    ONCE,
    SIZES,
    SUBRACK_SLOTS,
    TWICE,
    VALUE,
    WORDS_ONLY,
)
from sim.shape import shaped

_BUT_SIGN = shaped(lambda mask: int(np.iinfo(mask).max), LETTER_MASK)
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


def _steps(size: int) -> list[tuple[int, int, int, int]]:
    """How a rack's subracks are made, eight at a time. Those of `count` tiles that end with the
    rack's tile `last` lie side by side, and so do their *parents*, which lack that tile. A step
    may write past its own subracks, where later steps or the padding lie."""
    return [
        (count, last, GROUP_START[count - 1] + done, GROUP_START[count] + comb(last, count) + done)
        for count in range(1, size + 1)
        for last in range(count - 1, size)
        for done in range(0, comb(last, count - 1), 8)
    ]


# By the rack's size: its steps, filled up with those of a full rack, and how many are its own.
_STEPS_UP_TO = np.array([len(_steps(size)) for size in range(SIZES)])
_STEPS = np.array(
    [(_steps(size) + _steps(RACK_SIZE))[: _STEPS_UP_TO[-1]] for size in range(SIZES)], np.uint8
)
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


@inline
def _step(size: int, index: int) -> tuple[int, int, int, int]:
    step = _STEPS[size, index]
    return step[0], step[1], step[2], step[3]


@kernel
def list_subracks(engine: Struct, tiles: Array, size: int, leaves: int) -> None:
    """Take a sorted rack. Its table rows are only prefetched, so that other work hides the wait."""
    rack, lexicon = engine.rack, engine.lexicon
    rack.size, rack.blanks = size, 0
    repeats = 0
    for index in range(RACK_SIZE):
        tile = tiles[index] if index < size else 0
        is_blank = tile == engine.blank
        rack.tiles[index] = tile
        rack.values[index] = engine.values[tile]
        letters = lexicon.alphabet if is_blank else 1 << tile
        rack.letters[index] = letters if index < size else 0
        rack.blanks |= is_blank << index
        repeats |= (index + 1 < size and tiles[index + 1] == tile) << index
    rack.highest[0] = NOTHING
    for count in range(1, SIZES):
        rack.distinct[count] = _DISTINCT[repeats, count] & ((1 << CHOOSE[size, count]) - 1)
        rack.wild[count] = USING[count, rack.blanks]
    for step in range(_STEPS_UP_TO[size]):
        count, last, parent, slot = _step(size, step)
        added, value = rack.tiles[last], rack.values[last]
        store(rack.rank, slot, load8(rack.rank, parent) + engine.rank_steps[count - 1, added])
        store(rack.value, slot, load8(rack.value, parent) + value)
        store(rack.highest, slot, maximum(load8(rack.highest, parent), value))
        add8(rack.key, slot, parent, lexicon.letter_keys[added])
    whole = lookup.home(lexicon.completion_regions, SIZES, rack.key[GROUP_START[RACK_SIZE]])
    prefetch(lexicon.completions, whole, np.int64)
    for count in range(min(size, LEAVE_SIZE), 3, -1):  # the smaller ones stay in the cache
        for slot in range(GROUP_START[count], GROUP_START[count] + CHOOSE[size, count]):
            prefetch(lexicon.rack_completions, rack.rank[slot], ADDITIONS)
            prefetch(leaves, rack.rank[slot], np.int32)


@kernel
def look_up_words(engine: Struct) -> None:
    """Which subracks are words, and what completes them to one."""
    rack, lexicon, size = engine.rack, engine.lexicon, engine.rack.size
    table = lexicon.rack_completions
    for count in range(1, min(size, LEAVE_SIZE) + 1):
        for slot in range(GROUP_START[count], GROUP_START[count] + CHOOSE[size, count]):
            additions = at(table, rack.rank[slot], ADDITIONS)
            rack.completions[slot] = additions.letters
            rack.completions[SUBRACK_SLOTS + slot] = additions.twos
    if size == RACK_SIZE:
        slot = GROUP_START[RACK_SIZE]
        letters = lookup.completing_letters(lexicon, rack.key[slot], SIZES)
        rack.completions[slot] = lexicon.alphabet if rack.blanks else letters
        rack.completions[SUBRACK_SLOTS + slot] = -1  # no table has full racks
    for step in range(_STEPS_UP_TO[size]):
        _, last, parent, slot = _step(size, step)
        store(rack.is_word, slot, load8(rack.completions, parent) & rack.letters[last])


@kernel
def look_up_leaves(rack: Struct, leaves: int) -> None:
    """The tiles that a size's subracks keep are another size's subracks, in reverse order."""
    size = rack.size
    for count in range(1, size + 1):
        first, last = GROUP_START[count], GROUP_START[size - count] + CHOOSE[size, count] - 1
        for index in range(CHOOSE[size, count]):
            rack.leave[first + index] = at(leaves, rack.rank[last - index], np.int32)


@inline
def stuck_equity(engine: Struct, leftover: int) -> int:
    """Under the signed rule a rack may be negative. It then counts once: that beat counting it
    twice, or not at all, in paired games. In a last turn nothing counts but the score."""
    others_gain: int = max(leftover, 0) // (SEATS - 1)
    return 0 if engine.has_last_turns else -STUCK_PENALTY - leftover - others_gain


@kernel
def sum_leftovers(engine: Struct) -> None:
    rack = engine.rack
    for step in range(_STEPS_UP_TO[rack.size]):
        _, last, parent, slot = _step(rack.size, step)
        added = engine.leftovers[rack.tiles[last]]
        store(rack.leftover, slot, load8(rack.leftover, parent) + added)


@kernel
def set_endgame_leaves(engine: Struct, opponent_leftover: int) -> None:
    """With the bag empty, going out gains the others' racks, and lowers their mean score too."""
    sum_leftovers(engine)
    rack = engine.rack
    whole = SLOT_OF[(1 << rack.size) - 1]
    held = rack.leftover[whole]
    for slot in range(GROUP_START[rack.size + 1]):
        rack.leave[slot] = stuck_equity(engine, held - rack.leftover[slot])
    rack.leave[whole] = opponent_leftover + opponent_leftover // (SEATS - 1)


@kernel
def summarise(rack: Struct) -> None:
    """For each size, the best value and the best leave. Also the best of leave + value and of
    leave + 2 value, less what the best value would give.

    Those two are taken over all subracks, and over those that are words by themselves.
    """
    for count in range(1, SIZES):
        start, stop = GROUP_START[count], GROUP_START[count] + CHOOSE[rack.size, count]
        completions = load8(rack.completions, start) * 0
        once = twice = value_best = leave_best = load8(rack.leave, start) * 0 + NOTHING
        word_once = word_twice = once
        words = 0
        for slot in range(start, GROUP_START[count + 1], 8):
            is_real = stop - slot > load8(INDICES, 0)  # and not padding
            leave = where(is_real, load8(rack.leave, slot), NOTHING)
            value = where(is_real, load8(rack.value, slot), 0)
            is_word = is_real & (load8(rack.is_word, slot) != 0)
            words |= to_bits(is_word) << (slot - start)
            completions = completions | where(is_real, load8(rack.completions, slot), 0)
            leave_best, value_best = maximum(leave_best, leave), maximum(value_best, value)
            once, twice = maximum(once, leave + value), maximum(twice, leave + 2 * value)
            word_once = maximum(word_once, where(is_word, leave + value, NOTHING))
            word_twice = maximum(word_twice, where(is_word, leave + 2 * value, NOTHING))
        rack.words[count] = words
        rack.any_completion[count] = union(completions) & _BUT_SIGN  # for `sim.search.bounds`
        best, most = rack.best[count], largest(value_best)
        best[ANY_SUBRACK, VALUE], best[ANY_SUBRACK, LEAVE] = most, largest(leave_best)
        best[ANY_SUBRACK, ONCE] = largest(once) - most
        best[WORDS_ONLY, ONCE] = largest(word_once) - most
        best[ANY_SUBRACK, TWICE] = largest(twice) - 2 * most
        best[WORDS_ONLY, TWICE] = largest(word_twice) - 2 * most
