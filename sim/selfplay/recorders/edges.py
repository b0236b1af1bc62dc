"""In a match: the first entrant's spread, and how much more often she scores each tile.

With the moves fixed, the spread is linear in the values. So these sums say what her *edge*, her
mean spread, would be under other values, and what its deviation would be.
"""

import numpy as np

from sim.constants import SEATS, SIDES
from sim.jit import Array, Struct, kernel, struct_type
from sim.jit.floats import add_scaled, set_scaled
from sim.selfplay.tally import SPREAD

EDGES = struct_type(
    game=(np.float64, SPREAD + 1),  # each tile's usage, and the spread
    deal_spread=np.float64,  # her sum on the deal at hand
)


@kernel
def add_game(edges: Struct, usage: Array, result: Struct, sums: Struct, number: int) -> None:
    seat = number % SEATS
    sign = 1.0 if seat < SIDES else -1.0
    set_scaled(edges.game, usage[seat % SIDES], sign)
    edges.game[SPREAD] = result.spreads[seat]
    add_scaled(sums.edge, edges.game, 1.0)
    for row in range(SPREAD + 1):
        add_scaled(sums.edge_products[row], edges.game, edges.game[row])
    edges.deal_spread = result.spreads[seat] + (edges.deal_spread if seat else 0.0)
    if seat == SEATS - 1:
        sums.pair_spread_squared += edges.deal_spread**2
