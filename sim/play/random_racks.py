"""The chance of spelling a word, by Monte Carlo: racks are drawn at random."""

from collections.abc import Mapping, Sequence

import numpy as np

from sim.jit import Array, Struct, entry, new_struct
from sim.play.bag import RANDOM, below, hashed_seed

_CHUNK = 10_000_000  # trials between two chances for Ctrl-C


def count_hits(
    counts: Sequence[int],
    needs: Mapping[int, int],
    size: int,
    wild: int | None,
    trials: int,
    seed: int,
) -> int:
    """How many draws of `size` meet `needs`. `wild` is the blanks held; None if none is wild."""
    bag = np.repeat(np.arange(len(counts)), counts)
    wanted = np.array([needs.get(tile, 0) for tile in range(len(counts))])
    wanted[-1] = 0 if wild is None else size  # every blank drawn makes up for a missing letter
    missing = sum(needs.values()) - (wild or 0)
    random = new_struct(RANDOM)
    random["seed"] = hashed_seed(seed)
    return sum(
        _count_hits(random, bag, wanted, wanted.copy(), missing, size, min(_CHUNK, trials - done))
        for done in range(0, trials, _CHUNK)
    )


@entry
def _count_hits(
    random: Struct, bag: Array, wanted: Array, lacking: Array, missing: int, size: int, trials: int
) -> int:
    hits = 0
    for _ in range(trials):
        found = 0
        for index in range(size):
            place = index + below(random, len(bag) - index)
            bag[index], bag[place] = bag[place], bag[index]
            found += lacking[bag[index]] > 0
            lacking[bag[index]] -= 1
        for index in range(size):
            lacking[bag[index]] = wanted[bag[index]]
        hits += found >= missing
    return hits
