"""The driver's table of shard results, from which every letter's statistics are computed.

It has a row for each shard, tile, seat and outcome. A row sums over the draws that this seat made
in the shard's games that it won, tied or lost:

    tile  seat  outcome  drawn  plain_win  plain_spread  reduced_win  reduced_spread  surprise

`surprise` is the tiles drawn less those expected. The other columns are surprise x outcome, whose
mean is the bid (docs/method.md). Covariances and the Jacobian are matrices, and stay in numpy.
"""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from sim.constants import KINDS
from sim.rules.ruleset import Floats
from sim.selfplay.tally import GAME_SUMS, OUTCOMES, SERIES_NAMES, SHAPES, Tally
from sim.shape import STANDARD_SHAPE, Shape

KEYS = ("tile", "seat", "outcome")
SUMMED = ("drawn", *SERIES_NAMES)
_MOST_SHARDS = 32  # whose rows wait to be summed, so that memory does not grow with the games


def sum_in_order(column: pl.Expr) -> pl.Expr:
    """A plain `sum` adds in whatever order polars's threads meet the rows, which shows in the last
    digit. This one is the same on any machine, and wherever earlier rows were already summed."""
    return column.cum_sum().last()


@dataclass(frozen=True, eq=False)
class BatchTally:
    """What a batch of games adds up to. `letters` is the table, with all its shards as one, and
    `flat` holds the `GAME_SUMS`."""

    letters: pl.DataFrame
    flat: Floats
    signature: int

    @staticmethod
    def of(tally: Tally) -> "BatchTally":
        return BatchTally(_frame([tally]), tally.game_sums.copy(), tally.signature)

    @staticmethod
    @functools.cache
    def empty(shape: Shape = STANDARD_SHAPE) -> "BatchTally":
        return BatchTally.of(Tally.empty(shape))

    @property
    def shape(self) -> Shape:
        return SHAPES[self.flat.nbytes]

    @property
    def sums(self) -> Any:
        return self.flat.view(self.shape.of(GAME_SUMS))[0]

    @property
    def games(self) -> int:
        return int(self.sums["games"])

    def packed(self) -> Tally:
        """In arrays alone, to be stored."""
        tally = Tally.empty(shape := self.shape, self.signature)
        tally.game_sums[:] = self.flat
        rows = self.letters.select(SUMMED).to_numpy()
        columns = rows.reshape(shape.seats, len(OUTCOMES), shape.of(KINDS), -1)
        tally.sums["drawn"] = columns[..., 0]
        tally.sums["seat_series"] = columns[..., 1:].swapaxes(2, 3)
        return tally


@functools.cache
def _keys(seats: int, kinds: int) -> pl.DataFrame:
    """In the order of a tally's sums."""
    cells = itertools.product(range(seats), OUTCOMES, range(kinds))
    return pl.DataFrame([(tile, *cell) for *cell, tile in cells], schema=KEYS, orient="row")


def _frame(shards: Sequence[Tally]) -> pl.DataFrame:
    drawn = np.stack([shard.sums["drawn"] for shard in shards]).ravel()
    series = np.stack([shard.sums["seat_series"] for shard in shards])
    columns = {name: series[:, :, :, n].ravel() for n, name in enumerate(SERIES_NAMES)}
    keys = _keys(series.shape[1], series.shape[-1])
    return pl.concat([keys] * len(shards)).hstack(pl.DataFrame({"drawn": drawn, **columns}))


class ShardTable:
    """One batch's results so far, beginning with the sum of any `earlier` shards."""

    def __init__(self, earlier: BatchTally) -> None:
        self._total, self._shards, self.games = earlier, list[Tally](), earlier.games

    def add(self, tally: Tally) -> None:
        if not self.games:  # only now is its shape known
            self._total = BatchTally.empty(tally.shape)
        self._shards.append(tally)
        self.games += tally.games
        if len(self._shards) == _MOST_SHARDS:
            self.total()

    def total(self) -> BatchTally:
        """The same object until more is added, since what is worked out from one is kept."""
        if self._shards:
            rows = pl.concat([self._total.letters, _frame(self._shards)])
            letters = rows.group_by(KEYS, maintain_order=True).agg(sum_in_order(pl.col(SUMMED)))
            flat, signature = self._total.flat.copy(), self._total.signature
            for shard in self._shards:
                flat += shard.game_sums
                signature ^= shard.signature
            self._total, self._shards = BatchTally(letters, flat, signature), []
        return self._total
