"""Pins, bounds and the total, and least squares within them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import lsq_linear

from analysis.fair.ties import basis_of
from analysis.options.run import ValueLimits
from analysis.options.tile_terms import Pin, parse_range, term_text, tie_of
from sim.constants import MAX_VALUE
from sim.errors import InputError
from sim.rules.ruleset import Floats, Rules, Values
from sim.rules.tiles import TileSet

_HEAVY = 1e3  # the weight that turns the total into an equation
_RIDGE = 1e-2  # settles directions about which the bids say nothing


@dataclass(frozen=True, eq=False)
class Constraints:
    """A pinned tile has equal bounds. `total` is the bag's face value, or None if that is free.
    `ties` is the basis of `analysis.fair.ties`, if any tiles are tied."""

    low: Floats
    high: Floats
    counts: Floats
    total: float | None
    ties: Floats | None = None

    @property
    def basis(self) -> Floats:
        return np.eye(len(self.low)) if self.ties is None else self.ties

    def units(self, values: Floats) -> Floats:
        """Of each group of tied tiles: those that come nearest to giving these values."""
        return np.asarray(values @ self.basis / (self.basis**2).sum(axis=0))

    @cached_property
    def grouped(self) -> "Constraints":
        """The same limits, on the groups' units."""
        basis = np.where(self.basis > 0, self.basis, np.nan)
        low, high = np.nanmax(self.low / basis.T, axis=1), np.nanmin(self.high / basis.T, axis=1)
        return Constraints(low.round(9), high.round(9), self.counts @ self.basis, self.total)

    def solve(
        self, values: Floats, matrix: Floats, target: Floats, radius: float | Floats
    ) -> Floats:
        """The allowed values v, within `radius` of the allowed `values`, that bring
        `matrix @ (v - values)` nearest to `target`."""
        if (basis := self.ties) is not None:
            units = np.clip(self.units(values), self.grouped.low, self.grouped.high)
            target = target - matrix @ (basis @ units - values)
            return basis @ self.grouped.solve(units, matrix @ basis, target, radius / basis.max(0))
        free = self.low < self.high
        rows, wanted = [matrix, _RIDGE * np.eye(len(values))], [target, np.zeros(len(values))]
        if self.total is not None:
            rows.append(_HEAVY * self.counts[None, :])
            wanted.append(_HEAVY * np.array([self.total - self.counts @ values]))
        step = np.zeros(len(values))
        if free.any():
            low = np.maximum(self.low - values, -radius)[free]
            high = np.minimum(self.high - values, radius)[free]
            system = np.vstack(rows)[:, free]
            step[free] = lsq_linear(system, np.concatenate(wanted), (low, high), "bvls", 1e-14).x
        return np.clip(values + step, self.low, self.high)

    def nearest(self, values: Floats) -> Floats:
        """The nearest allowed values, in whole thousandths."""
        if self.ties is not None:
            return (self.ties @ self.grouped.nearest(self.units(values))).round(3) + 0.0
        inside = np.clip(values, self.low, self.high)
        weights = np.sqrt(self.counts)
        nearest = self.solve(inside, np.diag(weights), weights * (values - inside), np.inf).round(3)
        is_pinned = self.low == self.high
        nearest[is_pinned] = self.low[is_pinned]  # a tied unit may be a third
        if self.total is None:
            return nearest + 0.0
        for tile in np.argsort(-self.counts, kind="stable"):  # undo what rounding did to the total
            excess = float(self.counts @ nearest) - self.total
            change = math.trunc(round(excess * 1000) / max(self.counts[tile], 1)) / 1000
            if self.low[tile] < nearest[tile] < self.high[tile]:
                nearest[tile] = np.clip(nearest[tile] - change, self.low[tile], self.high[tile])
        return np.where(is_pinned, nearest, nearest.round(3)) + 0.0

    def held(self, values: Floats) -> NDArray[np.bool_]:
        """The tiles that lie at a pin or a bound."""
        return (values <= self.low + 1e-6) | (values >= self.high - 1e-6)

    def whole(self) -> "Constraints":
        low, high = np.ceil(self.grouped.low), np.floor(self.grouped.high)
        return replace(self, low=self.basis @ low, high=self.basis @ high)


def constraints_of(settings: ValueLimits, rules: Rules, start: Values) -> Constraints:
    """Raises InputError if the settings contradict each other."""
    tiles, largest = rules.tiles, rules.largest_value
    least = -largest if settings.min_value is None else round(settings.min_value, 3)
    most = largest if settings.max_value is None else round(settings.max_value, 3)
    if least > most:
        raise InputError(f"no value lies between the minimum {least:g} and the maximum {most:g}")
    low, high = np.full(tiles.kinds, max(least, -largest)), np.full(tiles.kinds, min(most, largest))
    counts, ties = np.array(tiles.counts, dtype=np.float64), basis_of(settings.pin, tiles)
    pins = _pinned(settings.pin, tiles, least, most)
    for tile, (lowest, highest) in pins.items():
        low[tile] = max(lowest, min(highest, -largest))
        high[tile] = min(highest, max(lowest, largest))
    rules.check_values(low)
    # Nothing says what a tile that is never drawn should be worth, so it stays as it is.
    is_held = (np.array(tiles.bag) == 0) & (low < high)
    if ties is not None:
        is_held &= (ties > 0) @ (ties > 0).sum(axis=0) == 1
    unchanged = np.clip(start, low, high).round(0 if settings.integer else 3)
    low[is_held] = high[is_held] = unchanged[is_held]
    fixed = [lowest for lowest, highest in pins.values() if lowest == highest]
    total = _total(settings, fixed, float(counts @ start))
    constraints = _tightened(Constraints(low, high, counts, total, ties), tiles, settings.integer)
    total, reach = constraints.total, (counts @ constraints.low, counts @ constraints.high)
    if total is not None and not reach[0] - 1e-6 <= total <= reach[1] + 1e-6:
        raise InputError(
            f"the bag's total of {total:g} is out of reach: the pins and bounds allow "
            f"{reach[0]:g} to {reach[1]:g}; give another --total, or --total free"
        )
    return constraints


def _pinned(
    pins: tuple[Pin, ...], tiles: TileSet, least: float, most: float
) -> dict[int, tuple[float, float]]:
    """The range of each tile that has a number or a range for a pin."""
    ranges: dict[int, tuple[float, float]] = {}
    texts: dict[int, str] = {}
    for name, amount in (pin for pin in pins if not tie_of(pin[1])):
        tile, text = tiles.tile(name), term_text((name, amount))
        low, high = (round(end, 3) for end in parse_range(amount, -MAX_VALUE, MAX_VALUE))
        # A pinned blank is exempt, so that bounds can speak of the letters alone.
        if tile != tiles.blank:
            if high < least or low > most:
                raise InputError(f"the pin {text} lies outside {least:g} to {most:g}")
            low, high = max(low, least), min(high, most)
        before = ranges.get(tile, (low, high))
        ranges[tile] = max(low, before[0]), min(high, before[1])
        if ranges[tile][0] > ranges[tile][1]:
            both = (pin.partition("=")[2] for pin in (texts[tile], text))
            raise InputError("{} is pinned to both {} and {}".format(name, *both))
        texts[tile] = text
    return ranges


def _total(settings: ValueLimits, fixed: list[float], start: float) -> float | None:
    """The bids leave the scale open. A pin other than zero sets it; else the total does."""
    if settings.total is None:
        return None if any(fixed) else round(start, 3)
    return None if settings.total == "free" else float(settings.total)


def _tightened(constraints: Constraints, tiles: TileSet, is_whole: bool) -> Constraints:
    """With each tile's bounds narrowed to what those tied to it allow."""
    basis, grouped = constraints.basis, constraints.grouped
    low, high, total = grouped.low, grouped.high, constraints.total
    if is_whole:
        low, high, total = np.ceil(low), np.floor(high), total and float(round(total))
    for group in np.flatnonzero(low > high):
        names = " and ".join(tiles.names[tile] for tile in np.flatnonzero(basis[:, group]).tolist())
        kind = "value" if grouped.low[group] > grouped.high[group] else "whole number"
        raise InputError(f"the pins and bounds leave no {kind} for {names}")
    return replace(constraints, low=basis @ low, high=basis @ high, total=total)
