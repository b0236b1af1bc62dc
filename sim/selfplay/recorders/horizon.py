"""The part of a game's `bid_spread` series that lies beyond the *horizon*, three draws on.

By then a tile has mostly been played, or is counted in the forecast of the rack that holds it. So
what follows is nearly all noise, and makes up three quarters of a bid's variance. The search for
values leaves most of it out (`analysis.fair.steering`). Reported bids and checks always include it.

Draws in the last third of the game have no horizon: no forecast knows who will be left with a tile.
Nor has any draw with more than two seats.
"""

import numpy as np

from sim.constants import KINDS
from sim.jit import Struct, inline, struct_type
from sim.jit.floats import add_scaled, set_scaled
from sim.rules.ruleset import Rules
from sim.selfplay.tally import REDUCED_SPREAD

# Over 300,000 English games, these leave a bid 0.06 points off, or 0.25 for the blank and the Q.
_DRAWS, _LATE = 3, 0.35

HORIZON = struct_type(
    # All are for the first player.
    recent=(np.float64, _DRAWS, KINDS),  # the surprises of the last draws, in a ring
    passed=(np.float64, KINDS),  # the sum of those whose horizon has been reached
    beyond=(np.float64, KINDS),
    draws=np.int64,
    late_bag=np.int64,
)


def set_up(horizon: Struct, rules: Rules, is_wanted: bool) -> None:
    late_bag = rules.last_bag + round(_LATE * rules.tiles_in_play)
    horizon["late_bag"] = late_bag if is_wanted and rules.seats == 2 else rules.tiles.total


@inline
def clear(horizon: Struct) -> None:
    horizon.draws = 0
    for tile in range(KINDS):
        horizon.passed[tile] = horizon.beyond[tile] = 0.0
        for place in range(_DRAWS):
            horizon.recent[place, tile] = 0.0


@inline
def book_draw(horizon: Struct, draw: Struct, offset: float) -> None:
    """`offset` is the drawer's luck so far, less her forecast. With the final spread less all the
    luck, that is what the game has yet to bring."""
    if draw.count == draw.bag_size:  # no forecast is made for the last tiles
        return
    surprises, sign = horizon.recent[horizon.draws % _DRAWS], 1.0 - 2.0 * draw.seat
    horizon.draws += 1
    counted = sign if draw.bag_size > horizon.late_bag else 0.0
    add_scaled(horizon.passed, surprises, 1.0)
    add_scaled(horizon.beyond, surprises, sign * offset)
    set_scaled(surprises, draw.expected, -counted)
    for index in range(draw.count):
        surprises[draw.tiles[index, 0]] += counted


@inline
def balance(horizon: Struct, spread_less_luck: float) -> None:
    add_scaled(horizon.beyond, horizon.passed, spread_less_luck)


@inline
def add_game(horizon: Struct, series: Struct, sums: Struct) -> None:
    """`series` are the whole game's."""
    for tile in range(KINDS):
        beyond = horizon.beyond[tile]
        sums.spent[0, REDUCED_SPREAD, tile] += beyond
        sums.spent[1, REDUCED_SPREAD, tile] += beyond * (2 * series[REDUCED_SPREAD, tile] - beyond)
