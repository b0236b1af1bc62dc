"""Kernels that visit multisets in the order of their ranks (see `sim.multisets`)."""

import numpy as np

from sim.constants import MAX_KINDS, RACK_SIZE
from sim.jit import Record, inline, new_record, record_type
from sim.multisets import rank_steps, table_size

WALK = record_type(
    steps=(np.int32, RACK_SIZE, MAX_KINDS),
    starts=(np.int64, RACK_SIZE + 2),  # the first rank of each size
    kinds=np.int64,
    tiles=(np.int64, RACK_SIZE + 1),  # the multiset at hand, sorted
    smaller=(np.int64, RACK_SIZE),  # its rank without each of its tiles
)


def new_walk(kinds: int) -> Record:
    walk = new_record(WALK)
    walk["steps"] = rank_steps(kinds)
    walk["starts"] = [table_size(kinds, size - 1) for size in range(RACK_SIZE + 2)]
    walk["kinds"] = kinds
    return walk


@inline
def begin(walk: Record, size: int) -> None:
    """Go to the first multiset of this size."""
    for index in range(size):
        walk.tiles[index] = 0
    walk.tiles[size] = walk.kinds


@inline
def advance(walk: Record, size: int) -> None:
    """Go to the multiset of the next rank."""
    index = 0
    while index < size - 1 and walk.tiles[index] == walk.tiles[index + 1]:
        walk.tiles[index] = 0
        index += 1
    walk.tiles[index] += 1


@inline
def unrank(walk: Record, rank: int, size: int) -> None:
    """Go to the multiset of this rank and size."""
    rank -= walk.starts[size]
    for index in range(size - 1, -1, -1):
        steps, tile = walk.steps[index], -1
        for other in range(walk.kinds):
            tile += steps[other] - steps[0] <= rank
        walk.tiles[index] = tile
        rank -= steps[tile] - steps[0]


@inline
def find_smaller(walk: Record, size: int) -> None:
    rank = 0
    for index in range(1, size):
        rank += walk.steps[index - 1, walk.tiles[index]]
    walk.smaller[0] = rank
    for index in range(1, size):
        rank += walk.steps[index - 1, walk.tiles[index - 1]]
        rank -= walk.steps[index - 1, walk.tiles[index]]
        walk.smaller[index] = rank
