"""What to try next, with how many games, and when to stop trying."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.fair import certificate
from analysis.fair.belief import Belief
from analysis.fair.constraints import Constraints
from analysis.fair.steering import steering_bids
from analysis.measure.bids import Measurement, shares
from analysis.options.run import RunSettings
from sim.defaults import LEARN, PLAYER
from sim.rules.ruleset import Floats

# These are set by hand. They decide how many games a run takes, and not what it certifies.
FIRST_GAMES = 10_000  # for the figures at the starting values: bids to about half a point
FEWEST_GAMES = 5000  # of a later iteration. After a long step, more would steer little better
_DAMPING = 0.7  # of a large step. It still shrinks a bid that responds twice as much as predicted
_RADIUS = 1 / 12  # of the trust region, in deviations of the spread: 8 points in English
_PROPORTION = 0.3  # Danaher's step for each point of bid; the steepest response is about 3
_GROWTH = 4  # an iteration has at most so many times the last one's games: half its noise
_EVIDENCE = 5  # and at most so many times the games' worth of evidence that its step leaves
_SIZES = 12  # of an iteration that are tried, for the least after which a check would be due
_FORESIGHT = 0.85  # of its games are counted on, so that it seldom falls just short of that

# A check may certify the values. A last check ends the run even if it does not.
Purpose = Literal["iteration", "check", "last check"]


@dataclass(frozen=True, eq=False)
class Step:
    values: Floats
    games: int
    purpose: Purpose
    player: str = PLAYER


def game_sd(measured: Measurement, settings: RunSettings) -> Floats:
    """The standard deviation of one game's evidence on each bid."""
    return measured.bids(settings.objective).se * math.sqrt(measured.games)


def next_step(
    belief: Belief,
    measured: Measurement,
    settings: RunSettings,
    constraints: Constraints,
    check: int,
    fewest: int = FEWEST_GAMES,
) -> Step:
    """`belief` has taken in `measured`, and the next check would be the run's `check`-th. An
    iteration has at least the `fewest` games."""
    values = _next_values(belief, measured, settings, constraints)
    ahead = belief.moved(values, measured.spread_sd, settings.tolerance)
    noise, tolerance = game_sd(measured, settings), settings.tolerance
    if games := certificate.games_to_pass(ahead.bids, noise, tolerance, check):
        return Step(values, games, "check")
    full_size = certificate.least_games(noise, tolerance, check)
    if _is_stuck(belief, ahead, constraints, tolerance):
        return Step(values, full_size, "last check")
    weights = shares(measured.tiles)
    steering = steering_bids(measured, settings, belief.values).se * math.sqrt(measured.games)
    evidence = float(weights @ steering**2) / float(weights @ ahead.bids.se**2)
    most = max(fewest, min(_EVIDENCE * evidence, full_size, _GROWTH * measured.games))
    # Danaher's rule goes by the last iteration alone, so each must be larger than the one before.
    least = most if settings.method == "proportional" else min(max(fewest, evidence / 4), most)
    best = ahead.bids_at(ahead.best_values(constraints))
    for size in np.geomspace(least, most, _SIZES):
        errors = steering / math.sqrt(size * _FORESIGHT)
        expected = ahead.foreseen(errors, best, measured.spread_sd, tolerance)
        if certificate.games_to_pass(expected, noise, tolerance, check):
            break
    return Step(values, settings.games or round(size), "iteration")


def _next_values(
    belief: Belief, measured: Measurement, settings: RunSettings, constraints: Constraints
) -> Floats:
    values, radius = belief.values, _RADIUS * measured.spread_sd
    if settings.method == "proportional":
        # A bid is the winner's count less the loser's, scaled by the tile's frequency.
        step = -_PROPORTION * measured.bids(settings.objective).mean
        return constraints.nearest(values + np.clip(step, -radius, radius))
    step = belief.best_values(constraints, radius / _DAMPING) - values
    # With leaves that are learned, a bid responds as predicted or less, and no step overshoots.
    may_swing = settings.leaves != LEARN or np.any(belief.correction)
    is_far = np.abs(step).max() > radius / 8
    return constraints.nearest(values + step * (_DAMPING if is_far and may_swing else 1))


def _is_stuck(belief: Belief, ahead: Belief, constraints: Constraints, tolerance: float) -> bool:
    """Whether fairness is out of reach, and the step gains nothing that beats the noise."""
    best = belief.bids_at(belief.best_values(constraints))
    change = np.abs(ahead.bids.mean - belief.bids.mean)
    is_sure = belief.bids.se.max() <= tolerance / 3
    is_noise = (
        change <= np.maximum(certificate.critical_value(len(best)) * belief.bids.se, tolerance / 3)
    ).all()
    return bool(is_sure and is_noise and np.abs(best).max() > tolerance / 2)
