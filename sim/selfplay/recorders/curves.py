"""The curves by which a final margin counts near a tie (docs/method.md).

A curve's *height* is that of a Gaussian kernel, lowered on both sides. With r the margin over the
bandwidth, and φ the normal density, it is

    scale · (1 + dip · (1 - r²)) · φ(r) / bandwidth

Its mean estimates the margin's density at zero, and its integral is a *smoothed win*. Margins and
bandwidths are in standard deviations of the spread.
"""

import math

import numpy as np

from sim.jit import Array, Struct, disjoint, inline, struct_type

CURVE = struct_type(bandwidth=np.float64, dip=np.float64, scale=np.float64)
NARROW = 0.3  # the bandwidth for whole wins. A wider one is less noisy, but relies on normality
_PEAK = 1 / math.sqrt(2 * math.pi)
_HOPELESS = 1e-12  # the least chance


def matched(bandwidth: float) -> tuple[float, float, float]:
    """Under a normal spread, its mean height is the density at a tie, and has the same curvature
    there. So a gain counts as it does for whole wins, up to its cube. The bandwidth is below √2."""
    variance = 1 + bandwidth**2
    return bandwidth, variance / (3 - variance), (3 - variance) * math.sqrt(variance) / 2


@inline
def height(curve: Struct, margin: float) -> float:
    distance = (margin / curve.bandwidth) ** 2
    bell: float = curve.scale * _PEAK / curve.bandwidth * math.exp(-0.5 * distance)
    return bell * float(1.0 + curve.dip * (1.0 - distance))


@inline
def smoothed_win(curve: Struct, margin: float) -> float:
    """The integral of its height, from a tie to this margin."""
    reach = margin / curve.bandwidth
    overshoot = curve.dip * reach * _PEAK * math.exp(-0.5 * reach * reach)
    win: float = curve.scale * (0.5 * math.erf(reach / math.sqrt(2)) + overshoot)
    return win


@disjoint
def foresee_heights(curve: Struct, leads: Array, left: float, heights: Array) -> None:
    """About its mean, where the margin is normal around each lead, with variance `left`."""
    precision = 1 / (left + curve.bandwidth**2)
    dip, scale = curve.dip * curve.bandwidth**2 * precision, curve.scale * math.sqrt(precision)
    for index in range(len(leads)):
        distance = leads[index] * leads[index] * precision
        heights[index] = (1.0 + dip * (1.0 - distance)) * _bell(distance) * scale


@disjoint
def foresee_wins(curve: Struct, leads: Array, left: float, wins: Array) -> None:
    """The same for `smoothed_win`."""
    precision = 1 / (left + curve.bandwidth**2)
    dip = curve.dip * curve.bandwidth**2 * precision
    for index in range(len(leads)):
        reach = leads[index] * math.sqrt(precision)
        wins[index] = curve.scale * (normal(reach) - 0.5 + dip * reach * _bell(reach * reach))


@inline
def _bell(distance: float) -> float:
    """The normal density at the root of this, by the first four terms of exp(distance / 2), which
    vectors can compute."""
    return _PEAK / (1.0 + distance * (0.5 + distance * (1 / 8 + distance * (1 / 48))))


@inline
def normal(deviations: float) -> float:
    """The normal distribution function, to within 0.022, with no exponential. It is never 0.

    0.8 is twice its slope at zero, 2 / sqrt(2 pi), and the cubic term thins the tails.
    """
    odds = deviations * (0.8 + 0.25 * deviations * deviations)
    return max(0.5 + 0.5 * odds / math.sqrt(1.0 + odds * odds), _HOPELESS)
