"""The scale of a set of values, which fairness leaves open.

Raising every value by about the same amount changes no bid. So fair values lie along a curve, and
a total or a pin only picks a point of it. Two sets are compared at the same point.
"""

from typing import TypedDict

import numpy as np
from scipy.linalg import null_space

from analysis.fair.summary import RunSummary


class Scale(TypedDict):
    mean_value: float
    slopes: dict[str, float]


def scale_of(summary: RunSummary) -> Scale:
    """Of a run: its tiles' mean value, and the curve's direction there. A tile's *slope* is how
    much its value rises, with no change in any bid, as that mean rises by one."""
    tiles = summary["tiles"]
    counts = np.array([tile["count"] for tile in tiles.values()], dtype=np.float64)
    jacobian = np.array([[summary["jacobian"][row][name] for name in tiles] for row in tiles])
    shares, is_drawn = counts / counts.sum(), jacobian.any(axis=1)
    weighed = (np.sqrt(shares)[:, None] * jacobian)[np.ix_(is_drawn, is_drawn)]
    even = np.full(is_drawn.sum(), 1 / shares[is_drawn].sum())
    others = null_space(shares[None, is_drawn])  # the changes that leave the mean as it is
    slopes = np.zeros(len(tiles))
    slopes[is_drawn] = even - others @ np.linalg.lstsq(weighed @ others, weighed @ even)[0]
    return {
        "mean_value": float(shares @ [tile["value"] for tile in tiles.values()]),
        "slopes": dict(zip(tiles, slopes.round(6).tolist(), strict=True)),
    }
