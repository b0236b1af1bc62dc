"""One game's sums over its draws, from which bids are estimated (docs/method.md).

A draw's *surprise* is the tiles drawn less those expected from the bag. It has mean zero whatever
came before. The *plain* estimate of a bid is the surprise times the drawer's outcome.

The *reduced* estimate has the same mean and less noise. It subtracts two control variates from the
outcome. Both use seven *ghost* draws from the same bag, each with its own forecast of the outcome.

- The real draw's forecast. That depends on the tiles drawn, so subtracting it would bias the bid.
  The eight draws' sample covariance of tiles and forecast measures the bias, and is added back.
- The *luck* of every later draw: its real forecast less the mean of all eight. That has mean zero
  however poor the forecasts are.

The density of a seat's margin at zero turns wins into points. It is a kernel density estimate,
with the luck of its own forecasts as a control variate.

With *smoothing*, the reduced estimate counts a narrow win or loss only in part, by the integral of
a wider kernel (`curves`). One point then adds its height to the outcome, on average the *slope*.
"""

import math

import numpy as np

from sim.constants import KINDS, POINT, RACK_SIZE, SEATS, SIDES
from sim.jit import Array, Struct, inline, kernel, struct_type
from sim.jit.floats import add_scaled, set_scaled
from sim.play.bag import bag_size, may_refuse
from sim.play.result import weight
from sim.rules.blanks import expected_blanks
from sim.rules.ruleset import Rules
from sim.selfplay.recorders import curves, horizon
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

VERSIONS = 8  # of a draw: the real one, which is version 0, and its ghosts. They fill one vector
_PER_GHOST = 1 / (VERSIONS - 1)
# With b tiles in the bag, the share of the spread's variance that is still to come is guessed as
# (b + 12) / (all tiles + 12): the ending counts for about as much as the two racks left to play.
_ENDGAME_TILES = 12
_expected_blanks = inline(expected_blanks)

DRAW = struct_type(
    tiles=(np.uint8, RACK_SIZE, VERSIONS),  # those drawn in each version
    forecasts=(np.float64, VERSIONS),  # what each version adds to her score
    expected=(np.float64, KINDS),  # how many of each tile it has, on average
    count=np.int64,  # of tiles drawn; 0 once the draw is booked
    bag_size=np.int64,
    seat=np.int64,
    # The drawer's final lead over each other seat, from the next on, foreseen without the draw.
    leads=(np.float64, SEATS - 1),
    left=np.float64,  # the fraction of the spread's variance that is still to come
)
LEDGER = struct_type(
    draw=DRAW,
    seat_series=(np.float64, SEATS, SERIES, KINDS),  # over each seat's draws, from its side
    series=(np.float64, SERIES, KINDS),  # the whole game's, once it is closed
    horizon=horizon.HORIZON,
    drawn=(np.float64, SEATS, KINDS),
    margins=(np.float64, VERSIONS),  # over the best of the others, in deviations of the spread
    chances=(np.float64, VERSIONS),
    densities=(np.float64, VERSIONS),
    threats=(np.float64, SEATS - 1),  # the chance that each of the others ends above the drawer
    spread_luck=(np.float64, SEATS),  # so far
    win_luck=(np.float64, SEATS),
    density=np.float64,  # the reduced estimate; until the game ends, only its luck, negated
    slope=np.float64,  # the same for the smoothing's kernel, once the game has ended
    narrow=curves.CURVE,  # for the density
    curve=curves.CURVE,  # for the slope
    is_smoothed=np.int64,  # if not, wins are whole and the two curves are the same
    # Two guesses, which affect precision alone.
    spread_sd=np.float64,
    turn_score=np.float64,
    tiles_in_play=np.int64,
    last_bag=np.int64,
    kinds=np.int64,
)


def set_up(
    ledger: Struct, rules: Rules, spread_sd: float, turn_score: float, smoothing: float
) -> None:
    """`smoothing` is a bandwidth, or 0 for whole wins."""
    ledger["narrow"], ledger["is_smoothed"] = curves.matched(curves.NARROW), smoothing != 0
    ledger["curve"] = curves.matched(smoothing or curves.NARROW)
    ledger["spread_sd"], ledger["turn_score"] = spread_sd, turn_score
    ledger["tiles_in_play"], ledger["last_bag"] = rules.tiles_in_play, rules.last_bag
    ledger["kinds"] = rules.tiles.kinds


@kernel
def open_ledger(ledger: Struct) -> None:
    ledger.density = 0.0
    horizon.clear(ledger.horizon)
    for seat in range(SEATS):
        ledger.spread_luck[seat] = ledger.win_luck[seat] = 0.0
        for tile in range(KINDS):
            ledger.drawn[seat, tile] = 0.0
            for series in range(SERIES):
                ledger.seat_series[seat, series, tile] = 0.0


@inline
def open_draw(ledger: Struct, game: Struct, seat: int, count: int) -> None:
    """Describe the draw that is about to be made. It then waits to be booked."""
    draw = ledger.draw
    draw.seat, draw.count, draw.bag_size = seat, count, bag_size(game.bag)
    to_come = max(draw.bag_size - ledger.last_bag, 0)
    draw.left = (to_come + _ENDGAME_TILES) / (ledger.tiles_in_play + _ENDGAME_TILES)
    for later in range(1, SEATS):
        lead = game.seats[seat].score - game.seats[(seat + later) % SEATS].score
        # Once the next player has replied, she is last in the order of play, and the drawer just
        # before her. Each place in that order is worth an equal share of a turn.
        places = 1 if later == 1 else later - SEATS
        draw.leads[later - 1] = lead / POINT + ledger.turn_score * places / SEATS
    _expect(draw, game.bag, game.seats[seat].has_had_blank)


@inline
def _expect(draw: Struct, bag: Struct, has_had_blank: bool) -> None:
    share, blanks = draw.count / draw.bag_size, bag.counts[bag.blank]
    expected = share * blanks
    if may_refuse(bag):
        letters = draw.bag_size - int(blanks)
        expected = _expected_blanks(draw.count, letters, int(blanks), has_had_blank)
        share = (draw.count - expected) / max(letters, 1)
    set_scaled(draw.expected, bag.counts, share)
    draw.expected[bag.blank] = expected


@inline
def note_tiles(draw: Struct, game: Struct) -> None:
    for index in range(draw.count):
        draw.tiles[index, 0] = game.drawn[index]


@inline
def note_reply(ledger: Struct, equity: int) -> None:
    """The next player cannot see the waiting draw, so her move may inform its forecast."""
    ledger.draw.leads[0] -= equity / POINT


@inline
def foreseen_gap(draw: Struct) -> float:
    """Between the two highest final scores."""
    first, second = draw.forecasts[0], -math.inf
    for lead in draw.leads:
        first, second = max(first, -lead), max(second, min(first, -lead))
    gap: float = first - second
    return gap


@kernel
def book_draw(ledger: Struct) -> None:
    """Add the draw that waits in `ledger.draw` to its seat's series."""
    draw = ledger.draw
    series, forecasts, chances = ledger.seat_series[draw.seat], draw.forecasts, ledger.chances
    _forecast_margins(ledger)
    _forecast_wins(ledger)
    mean_forecast, mean_chance, lead = 0.0, 0.0, 0.0
    for version in range(VERSIONS):
        mean_forecast += forecasts[version] / VERSIONS
        mean_chance += chances[version] / VERSIONS
    for other in range(SEATS - 1):
        lead += draw.leads[other] / (SEATS - 1)
    _book_luck(ledger, forecasts[0] - mean_forecast, chances[0] - mean_chance)
    _book_density_luck(ledger)
    # Only later luck is to be subtracted. `balance_ledger` takes off all, so add back that so far.
    spread_offset = ledger.spread_luck[draw.seat] - lead - forecasts[0]
    win_offset = ledger.win_luck[draw.seat] - chances[0]
    horizon.book_draw(ledger.horizon, draw, spread_offset)
    add_scaled(series[SURPRISE], draw.expected, -1.0)
    add_scaled(series[REDUCED_SPREAD], draw.expected, -spread_offset)
    add_scaled(series[REDUCED_WIN], draw.expected, -win_offset)
    for index in range(draw.count):
        tile = draw.tiles[index, 0]
        ledger.drawn[draw.seat, tile] += 1
        series[SURPRISE, tile] += 1
        series[REDUCED_SPREAD, tile] += spread_offset
        series[REDUCED_WIN, tile] += win_offset
        for version in range(VERSIONS):
            tile = draw.tiles[index, version]
            series[REDUCED_SPREAD, tile] += (forecasts[version] - mean_forecast) * _PER_GHOST
            series[REDUCED_WIN, tile] += (chances[version] - mean_chance) * _PER_GHOST
    draw.count = 0


@inline
def _forecast_margins(ledger: Struct) -> None:
    draw, least, unit = ledger.draw, math.inf, 1 / ledger.spread_sd
    for lead in draw.leads:
        least = min(least, lead)
    for version in range(VERSIONS):
        ledger.margins[version] = (least + draw.forecasts[version]) * unit


@inline
def _forecast_wins(ledger: Struct) -> None:
    """Each version's chance that the drawer wins, less an even share. The odds against her are the
    sum of the odds that each of the others ends above her (the Bradley-Terry model)."""
    draw, chances = ledger.draw, ledger.chances
    lead_sd = ledger.spread_sd * math.sqrt(2 * (SEATS - 1) / SEATS)
    scale = 1 / (lead_sd * math.sqrt(draw.left))
    if ledger.is_smoothed:
        curves.foresee_wins(ledger.curve, ledger.margins, draw.left, chances)
    else:
        for version in range(VERSIONS):
            odds = 0.0
            for other in range(SEATS - 1):
                odds += 1 / curves.normal((draw.leads[other] + draw.forecasts[version]) * scale) - 1
            chances[version] = 1 / (1 + odds) - 1 / SEATS
    for other in range(SEATS - 1):
        ledger.threats[other] = curves.normal(-draw.leads[other] * scale)


@inline
def _book_luck(ledger: Struct, points: float, wins: float) -> None:
    """The others lose the wins that the drawer gains, each as far as she is a threat."""
    drawer, threats = ledger.draw.seat, 0.0
    for seat in range(SEATS):
        ledger.spread_luck[seat] += weight(seat, drawer) * points
    for threat in ledger.threats:
        threats += threat
    ledger.win_luck[drawer] += wins
    for later in range(1, SEATS):
        ledger.win_luck[(drawer + later) % SEATS] -= wins * (ledger.threats[later - 1] / threats)


@inline
def _book_density_luck(ledger: Struct) -> None:
    """Each version's forecast is about the mean of `_density`, if the rest is normal. It is for
    two seats: the drawer's, and that of the best of the others."""
    draw, densities = ledger.draw, ledger.densities
    curves.foresee_heights(ledger.curve, ledger.margins, draw.left, densities)
    luck = densities[0]
    for version in range(VERSIONS):
        luck -= densities[version] / VERSIONS
    ledger.density -= luck / ledger.spread_sd * (2 / SEATS)


@inline
def _density(ledger: Struct, result: Struct, curve: Struct) -> float:
    """The curve's height for each point, and its mean over the seats."""
    total = 0.0
    for side in range(SIDES):
        total += curves.height(curve, result.margins[side] / ledger.spread_sd)
    density: float = total / (SIDES * ledger.spread_sd)
    return density


@kernel
def balance_ledger(ledger: Struct, result: Struct) -> None:
    """Complete the game's series with its `sim.play.result.RESULT`."""
    ledger.slope = ledger.density + _density(ledger, result, ledger.curve)
    ledger.density += _density(ledger, result, ledger.narrow)
    horizon.balance(ledger.horizon, result.spreads[0] - ledger.spread_luck[0])
    for seat in range(SEATS):
        series = ledger.seat_series[seat]
        win, spread = result.wins[seat] - 1 / SEATS, result.spreads[seat]
        margin = result.margins[seat] / ledger.spread_sd
        reduced_win = curves.smoothed_win(ledger.curve, margin) if ledger.is_smoothed else win
        reduced_win -= ledger.win_luck[seat]
        reduced_spread = spread - ledger.spread_luck[seat]
        set_scaled(series[PLAIN_WIN], series[SURPRISE], win)
        set_scaled(series[PLAIN_SPREAD], series[SURPRISE], spread)
        add_scaled(series[REDUCED_WIN], series[SURPRISE], reduced_win)
        add_scaled(series[REDUCED_SPREAD], series[SURPRISE], reduced_spread)


@kernel
def close_ledger(ledger: Struct, sums: Struct, result: Struct, usage: Array) -> None:
    """Add a balanced game. `usage` is how much more often each side scored each tile."""
    series, seat_series = ledger.series, ledger.seat_series
    for seat in range(SEATS):
        outcome = TIED
        if result.wins[seat] in (0.0, 1.0):
            outcome = WON if result.wins[seat] else LOST
        add_scaled(sums.drawn[seat, outcome], ledger.drawn[seat], 1.0)
        for index in range(SERIES):
            add_scaled(sums.seat_series[seat, outcome, index], seat_series[seat, index], 1.0)
    for index in range(SURPRISE):
        for tile in range(KINDS):
            total = 0.0
            for seat in range(SEATS):
                total += seat_series[seat, index, tile]
            series[index, tile] = total
        _add_series(ledger, sums, index, 1.0)
    for side in range(SIDES):
        for tile in range(KINDS):
            total = 0.0
            for seat in range(SEATS):
                total += weight(side, seat) * seat_series[seat, SURPRISE, tile]
            series[SURPRISE, tile] = total
        _add_series(ledger, sums, SURPRISE, 1 / SIDES)
        for tile in range(ledger.kinds):
            add_scaled(sums.usage[tile], usage[side], series[SURPRISE, tile] * (SEATS - 1) / SIDES)
    horizon.add_game(ledger.horizon, series, sums)
    for is_reduced in range(2):
        density = ledger.slope if is_reduced else _density(ledger, result, ledger.narrow)
        sums.density[is_reduced] += density
        sums.density_squared[is_reduced] += density * density


@inline
def _add_series(ledger: Struct, sums: Struct, index: int, factor: float) -> None:
    series = ledger.series[index]
    add_scaled(sums.series[index], series, factor)
    for tile in range(ledger.kinds):
        add_scaled(sums.series_products[index, tile], series, factor * series[tile])
