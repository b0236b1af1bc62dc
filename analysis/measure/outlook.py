"""Learning the chance of winning (`sim.play.outlook`) from games."""

import numpy as np

from analysis.measure.bids import Measurement
from sim.play.outlook import Outlook

_LEAST_VARIANCE = 0.01  # of the whole spread's: no lead is ever taken to be quite safe


def outlook_of(measured: Measurement) -> Outlook:
    """The misses' mean, and a straight line through their squares against the tiles in the bag."""
    sums, sd = measured.tally.sums["standings"], measured.spread_sd
    if not sums[0, 0]:  # games that were stored without standings
        return Outlook(spread_sd=sd)
    drift = float(sums[0, 1] / sums[0, 0])
    squares = sums[:2] @ [drift**2, -2 * drift, 1]
    last, per_tile = np.linalg.lstsq([sums[:2, 0], sums[1:, 0]], squares)[0].tolist()
    return Outlook(drift, max(last, _LEAST_VARIANCE * sd**2), max(per_tile, 0.0), sd)
