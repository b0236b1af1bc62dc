"""Multisets of tiles, ranked by the combinatorial number system, so that a table over them is a
flat array.

Smaller multisets come first. Among those of one size, the sorted tiles t0 <= t1 <= ... have the
rank C(t0, 1) + C(t1 + 1, 2) + ...  A multiset's rank is thus its parent's, without the last
tile, plus one entry of `rank_steps`.
"""

import functools
from math import comb

import numpy as np
from numpy.typing import NDArray

from sim.constants import MAX_KINDS, RACK_SIZE
from sim.rules.tiles import TileSet

LEAVE_SIZE = RACK_SIZE - 1
Tiles = NDArray[np.uint8]
LeaveTable = NDArray[np.int32]  # each leave's value in thousandths, by its rank


def table_size(kinds: int, most: int) -> int:
    """How many multisets have at most `most` tiles."""
    return comb(kinds + most, most) if most >= 0 else 0


@functools.cache
def rank_steps(kinds: int) -> NDArray[np.int32]:
    """steps[i, tile]: what the rank gains when `tile` joins as the sorted multiset's i-th."""
    steps = np.zeros((RACK_SIZE, MAX_KINDS), dtype=np.int32)
    for index in range(RACK_SIZE):
        same_size = comb(kinds + index - 1, index)
        steps[index, :kinds] = [same_size + comb(t + index, index + 1) for t in range(kinds)]
    return steps


def ranks(multisets: Tiles, kinds: int) -> NDArray[np.int64]:
    """The rank of each row, whose tiles may come in any order."""
    steps = rank_steps(kinds)[np.arange(multisets.shape[1]), np.sort(multisets, axis=1)]
    return np.asarray(steps.sum(axis=1, dtype=np.int64))


def drawable(tiles: TileSet, most: int = LEAVE_SIZE) -> list[Tiles]:
    """Every multiset that the bag holds: a matrix for each size from 1 to `most`.

    Tiles are numbered as files number them, the blank 0, and the rows are sorted.
    """
    counts = np.array([tiles.counts[tile] for tile in tiles.file_order])
    kinds, found = np.arange(tiles.kinds, dtype=np.uint8), []
    rows: Tiles = np.zeros((1, 0), dtype=np.uint8)
    last, copies = np.zeros(1, dtype=np.intp), np.zeros(1, dtype=np.intp)  # of each row's last tile
    for _ in range(most):
        least = last + (copies == counts[last])
        parents, added = np.nonzero((kinds >= least[:, None]) & (counts > 0))
        last, copies = added, np.where(added == last[parents], copies[parents] + 1, 1)
        rows = np.column_stack([rows[parents], kinds[added]])
        found.append(rows)
    return found
