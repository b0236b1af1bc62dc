"""One game's account of its draws, from which bids are estimated (docs/method.md).

A draw's *surprise* is the tiles drawn less those expected from the bag. It has mean zero whatever
came before, and its product with the drawer's outcome measures the bid.

Each draw is booked beside seven *ghost* draws from the same bag, with a forecast of the outcome
for each. The real forecast less the mean of all eight is the draw's *luck*, whose mean is zero
however poor the forecasts are. The reduced estimate multiplies the surprise by the outcome less
the real forecast and all later luck, and adds back the eight draws' covariance of tiles and
forecast. That leaves its mean as it was. The density of the spread at zero, which turns wins into
points, is likewise taken less the luck in its own forecasts.
"""

import math

import numpy as np

from sim.constants import MAX_KINDS, RACK_SIZE
from sim.jit import Array, Record, inline, kernel, record_type
from sim.selfplay.tally import (
    LOST,
    PLAIN_SPREAD,
    PLAIN_WIN,
    REDUCED_SPREAD,
    REDUCED_WIN,
    SERIES,
    SURPRISE,
    TIED,
    WON,
)

LANES = 8  # lane 0 is the real draw
_PER_GHOST = 1 / (LANES - 1)
_BANDWIDTH = 0.3  # of the density kernel, in standard deviations: it reads 0.3% low

DRAW = record_type(
    tiles=(np.uint8, RACK_SIZE, LANES),  # those drawn in each lane
    worths=(np.float64, LANES),  # what each lane's draw adds to `lead`
    bag=(np.float64, MAX_KINDS),  # its counts before the draw
    count=np.int64,  # of tiles drawn; 0 once the draw is booked
    bag_size=np.int64,
    seat=np.int64,
    lead=np.float64,  # the drawer's final spread, as foreseen without the draw
    left=np.float64,  # the fraction of the spread's variance that is still to come
)
LEDGER = record_type(
    draw=DRAW,
    series=(np.float64, SERIES, MAX_KINDS),
    drawn=(np.float64, 2, MAX_KINDS),
    chances=(np.float64, LANES),
    densities=(np.float64, LANES),
    spread_luck=np.float64,  # so far, for the first player
    win_luck=np.float64,
    density=np.float64,  # the reduced estimate; until the game ends, only its luck, negated
    spread_sd=np.float64,  # a guess, which affects precision alone
    kinds=np.int64,
)


@kernel
def open_ledger(ledger: Record) -> None:
    ledger.spread_luck = ledger.win_luck = ledger.density = 0.0
    for tile in range(MAX_KINDS):
        ledger.drawn[0, tile] = ledger.drawn[1, tile] = 0.0
        for series in range(SERIES):
            ledger.series[series, tile] = 0.0


@kernel
def book_draw(ledger: Record) -> None:
    """Enter `ledger.draw`, if one is waiting."""
    draw, series = ledger.draw, ledger.series
    if not draw.count:
        return
    sign, share = 1.0 - 2.0 * draw.seat, draw.count / draw.bag_size
    scale = 1.0 / (ledger.spread_sd * math.sqrt(draw.left))
    mean_worth = mean_chance = 0.0
    for lane in range(LANES):
        ledger.chances[lane] = _win_chance((draw.lead + draw.worths[lane]) * scale)
    for lane in range(LANES):
        mean_worth += draw.worths[lane] / LANES
        mean_chance += ledger.chances[lane] / LANES
    ledger.spread_luck += sign * (draw.worths[0] - mean_worth)
    ledger.win_luck += sign * (ledger.chances[0] - mean_chance)
    _book_density_luck(ledger)
    # The whole game's luck is taken off the outcome at the end, so that so far is put back here.
    spread_offset = sign * ledger.spread_luck - draw.lead - draw.worths[0]
    win_offset = sign * ledger.win_luck - ledger.chances[0]
    for tile in range(MAX_KINDS):
        expected = share * draw.bag[tile]
        series[SURPRISE, tile] -= sign * expected
        series[REDUCED_SPREAD, tile] -= spread_offset * expected
        series[REDUCED_WIN, tile] -= win_offset * expected
    for index in range(draw.count):
        tile = draw.tiles[index, 0]
        ledger.drawn[draw.seat, tile] += 1
        series[SURPRISE, tile] += sign
        series[REDUCED_SPREAD, tile] += spread_offset
        series[REDUCED_WIN, tile] += win_offset
        for lane in range(LANES):
            tile = draw.tiles[index, lane]
            series[REDUCED_SPREAD, tile] += (draw.worths[lane] - mean_worth) * _PER_GHOST
            series[REDUCED_WIN, tile] += (ledger.chances[lane] - mean_chance) * _PER_GHOST
    draw.count = 0


@inline
def _book_density_luck(ledger: Record) -> None:
    """The forecast is close to the kernel's mean, if what is still to come is normal."""
    draw, densities = ledger.draw, ledger.densities
    share = _BANDWIDTH**2 / (_BANDWIDTH**2 + draw.left)
    precision = share / (_BANDWIDTH * ledger.spread_sd) ** 2
    for lane in range(LANES):
        distance = (draw.lead + draw.worths[lane]) ** 2 * precision
        growth = 1.0 + distance * (0.5 + distance * (1 / 8 + distance * (1 / 48)))
        densities[lane] = (1.0 + 0.5 * share * (1.0 - distance)) / growth
    luck = densities[0]
    for lane in range(LANES):
        luck -= densities[lane] / LANES
    ledger.density -= luck * math.sqrt(precision / (2 * math.pi))


@inline
def _density(ledger: Record, spread: float) -> float:
    """A Gaussian kernel of the fourth order."""
    width: float = _BANDWIDTH * ledger.spread_sd
    distance = (spread / width) ** 2
    return (3.0 - distance) * math.exp(-0.5 * distance) / (2 * width * math.sqrt(2 * math.pi))


@inline
def _win_chance(deviations: float) -> float:
    """Close to the normal distribution function, less a half."""
    odds = deviations * (0.8 + 0.25 * deviations * deviations)
    return 0.5 * odds / math.sqrt(1.0 + odds * odds)


@kernel
def balance_ledger(ledger: Record, spread: float) -> None:
    """Complete the game's series with its final spread."""
    series, win = ledger.series, 0.5 * np.sign(spread)
    ledger.density += _density(ledger, spread)
    for tile in range(MAX_KINDS):
        surprise = series[SURPRISE, tile]
        series[PLAIN_WIN, tile] = surprise * win
        series[PLAIN_SPREAD, tile] = surprise * spread
        series[REDUCED_WIN, tile] += surprise * (win - ledger.win_luck)
        series[REDUCED_SPREAD, tile] += surprise * (spread - ledger.spread_luck)


@kernel
def close_ledger(ledger: Record, sums: Record, spread: float, usage: Array) -> None:
    """Add a balanced game. `usage` is how much more often the first player scored each tile."""
    outcome = WON if spread > 0 else LOST if spread < 0 else TIED
    series = ledger.series
    for tile in range(ledger.kinds):
        sums.drawn[0, outcome, tile] += ledger.drawn[0, tile]
        sums.drawn[1, LOST - outcome, tile] += ledger.drawn[1, tile]
        _add_scaled(sums.usage[tile], usage, series[SURPRISE, tile])
    for index in range(SERIES):
        _add_scaled(sums.series[index], series[index], 1.0)
        for tile in range(ledger.kinds):
            _add_scaled(sums.products[index, tile], series[index], series[index, tile])
    sums.games += 1
    sums.spread += spread
    sums.spread_squared += spread * spread
    sums.first_wins += 0.5 * (LOST - outcome)
    for is_reduced in range(2):
        density = ledger.density if is_reduced else _density(ledger, spread)
        sums.density[is_reduced] += density
        sums.density_squared[is_reduced] += density * density


@inline
def _add_scaled(target: Array, source: Array, factor: float) -> None:
    for tile in range(MAX_KINDS):
        target[tile] += factor * source[tile]
