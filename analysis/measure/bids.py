"""From a tally to each tile's bid, and to what the games were like."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypedDict

import numpy as np
import polars as pl

from analysis.measure.blocks import Blocks, Means
from analysis.measure.shards import BatchTally, sum_in_order
from analysis.options.run import Objective
from sim.play.win_model import WinModel
from sim.rules.ruleset import Floats
from sim.rules.tiles import TileSet
from sim.selfplay import tally as series
from sim.selfplay.tally import SERIES_NAMES

BID_KEYS: dict[Objective, Literal["bid", "bid_spread"]] = {"win": "bid", "spread": "bid_spread"}
_SERIES: dict[tuple[Objective, bool], int] = {  # by the objective, and whether it is reduced
    ("win", True): series.REDUCED_WIN,
    ("win", False): series.PLAIN_WIN,
    ("spread", True): series.REDUCED_SPREAD,
    ("spread", False): series.PLAIN_SPREAD,
}
_WINNERS_SHARE = {"won": 1.0, "tied": 0.5, "lost": 0.0}  # in a tie each player is half a winner
_LEAST_VARIANCE = 0.01  # of the whole spread's: no lead is ever taken to be quite safe
_SMALLEST_SD = 0.01  # games in which nothing scores still have a scale
ROUGHEST_DENSITY = 0.1  # the largest relative error with which one is used


def spread_sd_of(means: Means) -> Any:
    variance = means["spread_squared"] - np.mean(means["spread"] ** 2, axis=0)
    return np.sqrt(np.maximum(variance, _SMALLEST_SD**2))


@dataclass(frozen=True, eq=False)
class Estimate:
    """A vector over the tiles, in points."""

    mean: Floats
    covariance: Floats

    @property
    def se(self) -> Floats:
        return np.sqrt(np.maximum(np.diag(self.covariance), 0))


@dataclass(frozen=True, eq=False)
class Measurement:
    """With `bag_only`, a dealt blank has no bid. It is drawn only after its holder exchanges it,
    which is too seldom to steer by."""

    tally: BatchTally
    tiles: TileSet
    bag_only: bool = False

    @property
    def games(self) -> int:
        return self.tally.games

    @property
    def seats(self) -> int:
        return self.tally.shape.seats

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self.tally)

    def per_game(self, name: str) -> float:
        return float(self.blocks.means[name])

    @property
    def spread_sd(self) -> float:
        return float(spread_sd_of(self.blocks.means))

    @property
    def stuck_rate(self) -> float | None:
        """Of games that scoreless turns ended. None if the endings were not counted."""
        return self.blocks.value(lambda means: np.clip(means["stuck"], 0, 1))

    @cached_property
    def outcomes(self) -> pl.DataFrame:
        """The tally's table of letters, for this set's tiles and with their names."""
        rows = self.tally.letters.filter(pl.col("tile") < self.tiles.kinds)
        names = pl.Series("letter", self.tiles.names).gather(rows["tile"])
        return rows.select(names, pl.exclude("tile"))

    @cached_property
    def letters(self) -> pl.DataFrame:
        """A row for each tile, in the tiles' order: how many are drawn in a game, and by whom, and
        the bid from each series."""
        drawn, won = pl.col("drawn"), pl.col("outcome").replace_strict(_WINNERS_SHARE)

        def per_game(column: pl.Expr) -> pl.Expr:
            return sum_in_order(column) / self.games

        means = self.outcomes.group_by("letter", maintain_order=True).agg(
            per_game(pl.col("drawn", *(SERIES_NAMES[index] for index in _SERIES.values()))),
            drawn_by_winner=per_game(drawn * won),
            drawn_by_loser=per_game(drawn * (1 - won)) / (self.seats - 1),
        )
        has_bid = (drawn > 0) & pl.Series(self._has_bid)
        return means.with_columns(
            pl.when(has_bid)
            .then(pl.col(SERIES_NAMES[index]) / (drawn * self._unit(*kind)[0]))
            .otherwise(0.0)
            for kind, index in _SERIES.items()
        )

    @property
    def _has_bid(self) -> list[bool]:
        return [count > 0 or not self.bag_only for count in self.tiles.bag]

    @cached_property
    def drawn(self) -> Floats:
        """The mean number of each tile drawn in a game; infinite for none, to divide by."""
        drawn = self.letters["drawn"].to_numpy()
        return np.where((drawn > 0) & self._has_bid, drawn, np.inf)

    def _unit(self, objective: Objective, reduced: bool) -> tuple[float, float]:
        """What one point is worth in the objective, and the relative variance of that."""
        return self.win_rate_per_point(reduced) if objective == "win" else (1.0, 0.0)

    def win_rate_per_point(self, reduced: bool = True) -> tuple[float, float]:
        """What one point adds to a seat's outcome, and that estimate's relative variance. Without
        smoothing it is the density of her final margin at zero."""
        density, squared = (
            float(self.tally.sums[name][int(reduced)] / self.games)
            for name in ("density", "density_squared")
        )
        variance = (squared - density**2) / self.games
        if density > 0 and 0 < variance < (ROUGHEST_DENSITY * density) ** 2:
            return density, variance / density**2
        # Too few close games to count: take the spread to be normal.
        return 1 / (self.spread_sd * math.sqrt(2 * math.pi)), 0.5 / self.games

    def _moments(self, index: int) -> tuple[Floats, Floats]:
        kinds = self.tiles.kinds
        mean = self.tally.sums["series"][index, :kinds] / self.games
        products = self.tally.sums["series_products"][index, :kinds, :kinds] / self.games
        return mean, products - np.outer(mean, mean)

    def bids(self, objective: Objective, reduced: bool = True) -> Estimate:
        """Errors come from whole games' sums, because the draws of one game are dependent."""
        index, (unit, unit_variance) = _SERIES[objective, reduced], self._unit(objective, reduced)
        bids = self.letters[SERIES_NAMES[index]].to_numpy(writable=True)
        scale = 1 / (self.drawn * unit)
        covariance = self._moments(index)[1] * np.outer(scale, scale) / max(self.games - 1, 1)
        return Estimate(bids, covariance + unit_variance * np.outer(bids, bids))

    def rough_bids(self, objective: Objective) -> Estimate:
        """For steering alone. They leave out the tally's `spent`, and so are less noisy than
        `bids`, but may be a little biased."""
        bids, index = self.bids(objective), _SERIES[objective, True]
        spent, squares = self.tally.sums["spent"][:, index, : self.tiles.kinds]
        whole = np.diag(self.tally.sums["series_products"][index])[: self.tiles.kinds]
        kept = np.sqrt(np.maximum(1 - squares / np.where(whole > 0, whole, np.inf), 0))
        mean = bids.mean - spent / (self.games * self.drawn * self._unit(objective, True)[0])
        return Estimate(mean, bids.covariance * np.outer(kept, kept))

    @property
    def jacobian(self) -> Floats:
        """How tile i's bid changes with tile j's value, if the moves stay the same."""
        kinds = self.tiles.kinds
        usage: Floats = self.tally.sums["usage"][:kinds, :kinds]
        return np.asarray(usage / (self.games * self.drawn[:, None]))

    @property
    def win_model(self) -> WinModel:
        """The chance of winning from a lead. Forecasts of the spread miss by a mean, and by a
        variance that is a straight line in the tiles in the bag."""
        sums, sd = self.tally.sums["standings"], self.spread_sd
        if self.seats > 2:  # it is for two alone
            return WinModel(spread_sd=sd)
        drift = float(sums[0, 1] / sums[0, 0])
        squares = sums[:2] @ [drift**2, -2 * drift, 1]
        last, per_tile = np.linalg.lstsq([sums[:2, 0], sums[1:, 0]], squares)[0].tolist()
        return WinModel(drift, max(last, _LEAST_VARIANCE * sd**2), max(per_tile, 0.0), sd)

    @property
    def mean_leaves(self) -> Floats:
        """By the number of tiles that a move keeps: what they are worth, on average."""
        turns, leaves = self.tally.sums["kept"]
        return np.asarray(leaves / np.maximum(turns, 1))

    @property
    def luck_share(self) -> float:
        """The share of the spread's variance that the tiles drawn explain: an adjusted R²."""
        surprise, covariance = self._moments(series.SURPRISE)
        products = self._moments(series.PLAIN_SPREAD)[0] / (self.seats - 1)
        with_spread = products - surprise * self.blocks.means["spread"][0]
        slopes, _, rank, _ = np.linalg.lstsq(covariance, with_spread, rcond=1e-9)
        if (freedom := self.games - 1 - int(rank)) < 1:  # then any spreads would be fitted exactly
            return 0.0
        unexplained = 1 - float(slopes @ with_spread) / self.spread_sd**2
        adjusted = 1 - unexplained * (self.games - 1) / freedom
        return min(1.0, max(0.0, adjusted))

    @property
    def luck_weights(self) -> Floats:
        """The quadratic form in the bids by spread that gives the variance which they explain."""
        drawn = np.where(np.isfinite(self.drawn), self.drawn, 0) / (self.seats - 1)
        inverse = np.linalg.pinv(self._moments(series.SURPRISE)[1], rcond=1e-9, hermitian=True)
        return np.asarray(inverse * np.outer(drawn, drawn))

    @property
    def reduced_luck_share(self) -> float:
        """`luck_share` from the reduced bids, less what their noise adds. It is half as noisy."""
        bids, weights = self.bids("spread"), self.luck_weights
        explained = bids.mean @ weights @ bids.mean - (weights * bids.covariance).sum()
        return min(1.0, max(0.0, float(explained) / self.spread_sd**2))


def shares(tiles: TileSet) -> Floats:
    return np.divide(tiles.bag, sum(tiles.bag), dtype=np.float64)


def error(bids: Floats, tiles: TileSet) -> float:
    """Danaher's E: the mean size of a tile's bid."""
    return float(shares(tiles) @ np.abs(bids))


class WinRate(TypedDict):
    games: int
    win_rate: float
    win_rate_se: float


def least_variance(deals: int) -> float:
    """Of a deal's result, as a share of the most. In a short match every deal may end alike by
    chance, so it is taken to be at least what two deals that ended otherwise would give."""
    return min(2 / deals, 1.0)


def match_result(tally: BatchTally) -> WinRate:
    """The first entrant's share of wins. The error comes from deals, on which she has each seat."""
    seats, deals = tally.shape.seats, tally.games // tally.shape.seats
    lead = float(tally.sums["pair_wins"]) / deals
    variance = max(float(tally.sums["pair_wins_squared"]) / deals - lead**2, least_variance(deals))
    se = math.sqrt(variance / max(deals - 1, 1)) / seats
    return {"games": tally.games, "win_rate": (1 + lead) / seats, "win_rate_se": se}
