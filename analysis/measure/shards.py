"""The driver's table of shard results, from which every letter's statistics are computed.

It has a row for each shard, letter, seat and outcome. A row sums over the draws that this seat
made in the shard's games that it won, tied or lost:

    letter  seat  outcome  drawn  surprise  plain_win  plain_spread  reduced_win  ...

`surprise` is the tiles drawn less those expected. The other columns are surprise x outcome, whose
mean is the bid (docs/method.md). Covariances and the Jacobian are matrices, and stay in numpy.
"""

import functools
import itertools
from collections.abc import Sequence

import numpy as np
import polars as pl

from sim.rules.ruleset import Floats
from sim.rules.tiles import TileSet
from sim.selfplay.tally import LETTER_SUMS, OUTCOMES, SERIES_NAMES, Tally

KEYS = ("letter", "seat", "outcome")
SUMMED = ("drawn", *SERIES_NAMES)
# Rows are summed once they are of so many shards. So memory does not grow with the games, and
# little is left to add up at the end, while the workers wait.
_MOST_SHARDS = 32


def sum_in_order(column: pl.Expr) -> pl.Expr:
    """A plain `sum` adds in whatever order polars's threads meet the rows, which shows in the last
    digit. This one is the same on any machine, and wherever earlier rows were already summed."""
    return column.cum_sum().last()


def outcome_table(tally: Tally, tiles: TileSet) -> pl.DataFrame:
    return _frame([_rows(tally, tiles)], tiles)


def _rows(tally: Tally, tiles: TileSet) -> Floats:
    """By seat, outcome, column and tile."""
    sums, kinds = tally.sums, tiles.kinds
    return np.concatenate([sums["drawn"][:, :, None, :kinds], sums["seat_series"][..., :kinds]], 2)


@functools.cache
def _keys(letters: tuple[str, ...]) -> pl.DataFrame:
    cells = [(name, *cell) for *cell, name in itertools.product(range(2), OUTCOMES, letters)]
    return pl.DataFrame(cells, schema=KEYS, orient="row")


def _frame(shards: Sequence[Floats], tiles: TileSet) -> pl.DataFrame:
    keys = _keys(tuple(tiles.names))
    columns = np.moveaxis(np.stack(shards), 3, 0).reshape(len(SUMMED), -1)
    return pl.concat([keys] * len(shards)).with_columns(**dict(zip(SUMMED, columns, strict=True)))


class ShardTable:
    """One batch's results so far, beginning with the sum of any `earlier` shards."""

    def __init__(self, tiles: TileSet, earlier: Tally) -> None:
        self._tiles, self._shards = tiles, [_rows(earlier, tiles)]
        self._others, self._signature = earlier.flat[:LETTER_SUMS].copy(), earlier.signature
        self.games = earlier.games

    def add(self, tally: Tally) -> None:
        self._shards.append(_rows(tally, self._tiles))
        self._others += tally.flat[:LETTER_SUMS]
        self._signature ^= tally.signature
        self.games += tally.games
        if len(self._shards) > _MOST_SHARDS:
            self._sum_shards()

    def _sum_shards(self) -> Floats:
        if len(self._shards) > 1:
            groups = _frame(self._shards, self._tiles).group_by(KEYS, maintain_order=True)
            summed = groups.agg(sum_in_order(pl.col(SUMMED))).select(SUMMED).to_numpy()
            self._shards = [summed.reshape(2, len(OUTCOMES), -1, len(SUMMED)).swapaxes(2, 3)]
        return self._shards[0]

    def total(self) -> Tally:
        """All the shards as one."""
        tally, rows, kinds = Tally(signature=self._signature), self._sum_shards(), self._tiles.kinds
        tally.flat[:LETTER_SUMS] = self._others
        tally.sums["drawn"][..., :kinds] = rows[:, :, 0]
        tally.sums["seat_series"][..., :kinds] = rows[:, :, 1:]
        return tally
