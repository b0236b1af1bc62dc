"""The bids that the search goes by. They may be a little biased, so no check uses them."""

import numpy as np

from analysis.measure.bids import Estimate, Measurement
from analysis.options.run import Objective

# How far a bid by wins is taken to lie from that by spread, in deviations of the spread. It is 0.12
# points in English Scrabble: as far as the blank's, and further than any other tile's.
_APART = 1 / 700
# Their difference has the variance of the bid by wins, less about this share of the other's.
_SHARED = 0.7
_PLAINLY = 2  # standard errors, beyond which a difference is taken to be real


def steering_bids(measured: Measurement, objective: Objective) -> Estimate:
    """A bid by spread has half the variance of one by wins, and nearly the same mean. So it
    stands in for that, and is moved toward it as far as the games can tell the two apart."""
    own = measured.rough_bids(objective)
    if objective == "spread" or measured.tally.sums["replays"]:
        return own
    spread = measured.rough_bids("spread")
    difference = own.mean - spread.mean
    noise = np.maximum(own.se**2 - _SHARED * spread.se**2, (1 - _SHARED) * own.se**2)
    real = np.maximum((_APART * measured.spread_sd) ** 2, difference**2 - _PLAINLY**2 * noise)
    weight = real / (real + noise)
    return Estimate(spread.mean + weight * difference, spread.covariance + np.diag(weight * noise))
