"""Pins, bounds and the total, and least squares within them."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import lsq_linear

from analysis.settings import Settings
from sim.errors import InputError
from sim.rules.ruleset import Floats, Rules, Values

_HEAVY = 1e3  # the weight that turns the total into an equation
_RIDGE = 1e-2  # settles directions about which the bids say nothing


@dataclass(frozen=True, eq=False)
class Constraints:
    """A pinned tile has equal bounds. `total` is the bag's face value, or None if that is free."""

    low: Floats
    high: Floats
    counts: Floats
    total: float | None

    def solve(self, values: Floats, matrix: Floats, target: Floats, radius: float) -> Floats:
        """The allowed values v, within `radius` of the allowed `values`, that bring
        `matrix @ (v - values)` nearest to `target`."""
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
        inside = np.clip(values, self.low, self.high)
        weights = np.sqrt(self.counts)
        nearest = self.solve(inside, np.diag(weights), weights * (values - inside), np.inf).round(3)
        if self.total is None:
            return nearest + 0.0
        for tile in np.argsort(-self.counts, kind="stable"):  # undo what rounding did to the total
            excess = float(self.counts @ nearest) - self.total
            change = math.trunc(round(excess * 1000) / max(self.counts[tile], 1)) / 1000
            if self.low[tile] < nearest[tile] < self.high[tile]:
                nearest[tile] = np.clip(nearest[tile] - change, self.low[tile], self.high[tile])
        return nearest.round(3) + 0.0

    def whole(self) -> "Constraints":
        return Constraints(np.ceil(self.low), np.floor(self.high), self.counts, self.total)


def constraints_of(settings: Settings, rules: Rules, start: Values) -> Constraints:
    """Raises InputError if the settings contradict each other."""
    tiles, largest = rules.tiles, rules.largest_value
    least = -largest if settings.min_value is None else round(settings.min_value, 3)
    most = largest if settings.max_value is None else round(settings.max_value, 3)
    if least > most:
        raise InputError(f"no value lies between the minimum {least:g} and the maximum {most:g}")
    low, high = np.full(tiles.kinds, max(least, -largest)), np.full(tiles.kinds, min(most, largest))
    counts = np.array(tiles.counts, dtype=np.float64)
    absent = counts == 0
    unchanged = np.clip(start, low, high).round(0 if settings.integer else 3)
    low[absent] = high[absent] = unchanged[absent]
    pins: dict[int, float] = {}
    for name, value in settings.pins:
        tile = tiles.tile(name)
        if pins.setdefault(tile, value) != value:
            raise InputError(f"{name} is pinned to both {pins[tile]:g} and {value:g}")
        # A pinned blank is exempt, so that bounds can speak of the letters alone.
        if tile != tiles.blank and not least <= value <= most:
            raise InputError(f"the pin {name}={value:g} lies outside {least:g} to {most:g}")
        low[tile] = high[tile] = round(value, 3)
    rules.check_values(low)
    constraints = Constraints(low, high, counts, _total(settings, pins, float(counts @ start)))
    if settings.integer:
        constraints = _checked_whole(constraints, tiles.names)
    total, reach = constraints.total, (counts @ constraints.low, counts @ constraints.high)
    if total is not None and not reach[0] - 1e-6 <= total <= reach[1] + 1e-6:
        raise InputError(
            f"the bag's total of {total:g} is out of reach: the pins and bounds allow "
            f"{reach[0]:g} to {reach[1]:g}; give another --total, or --total free"
        )
    return constraints


def _total(settings: Settings, pins: dict[int, float], start: float) -> float | None:
    """The bids leave the scale open. A pin other than zero sets it; else the total does."""
    if settings.total is None:
        return None if any(pins.values()) else round(start, 3)
    return None if settings.total == "free" else float(settings.total)


def _checked_whole(constraints: Constraints, names: str) -> Constraints:
    whole = constraints.whole()
    for name, low, high in zip(names, whole.low, whole.high, strict=True):
        if low > high:
            raise InputError(f"--integer: the pins and bounds leave no whole number for {name}")
    total = None if whole.total is None else float(round(whole.total))
    return Constraints(whole.low, whole.high, whole.counts, total)
