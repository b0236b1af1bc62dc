"""Showing that values are fair: every tile's simultaneous interval lies within the tolerance."""

import math

import numpy as np
from scipy.special import ndtr, ndtri

from analysis.bids import Estimate
from sim.rules.ruleset import Floats

RISK = 0.05
# Of passing, before a check is worth its games and its share of the risk. It is the customary power
# of a test, and affects only how soon the run ends.
_WANTED_CHANCE = 0.8


def critical_value(tiles: int, check: int | None = None) -> float:
    """Standard errors either side of simultaneous 95% intervals, by Bonferroni's rule.

    A run's k-th check may spend only 1 / (k (k + 1)) of the risk, which adds up to all of it.
    """
    risk = RISK if check is None else RISK / (check * (check + 1))
    return float(-ndtri(risk / (2 * tiles)))


def risk_spent(checks: int) -> float:
    """At most this is the chance that any of a run's first checks had an interval that missed."""
    return RISK * checks / (checks + 1)


def passes(bids: Estimate, tolerance: float, check: int) -> bool:
    reach = np.abs(bids.mean) + critical_value(len(bids.mean), check) * bids.se
    return bool((reach <= tolerance).all())


def least_games(game_sd: Floats, tolerance: float, check: int) -> int:
    """The size of a check that perfectly fair values would most likely pass: the noisiest
    tile then has two standard errors to spare."""
    margin = critical_value(len(game_sd), check) + 2
    return max(math.ceil((margin * game_sd.max() / tolerance) ** 2), 1000)


def games_to_pass(believed: Estimate, game_sd: Floats, tolerance: float, check: int) -> int | None:
    """The size of a check that would probably pass, or None if it is too early to try."""
    for factor in (1, 1.25, 1.5, 2, 2.5):
        games = round(factor * least_games(game_sd, tolerance, check))
        noise = game_sd / math.sqrt(games)
        room = tolerance - critical_value(len(game_sd), check) * noise
        spread = np.hypot(believed.se, noise) + 1e-12
        inside = ndtr((room - believed.mean) / spread) - ndtr((-room - believed.mean) / spread)
        if inside.prod() >= _WANTED_CHANCE:
            return games
    return None
