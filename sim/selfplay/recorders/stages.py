"""The luck of the draws, by the stage of the game in which they came.

For each stage a game has one vector: each tile's surprise, and then the *rack luck*, which is the
forecast of the racks drawn less the mean forecast of their ghosts. Each is a seat's less the mean
of the others'. The forecasts were learned from earlier games, so they are out of sample.
"""

import numpy as np

from sim.constants import KINDS, SIDES
from sim.jit import Array, Struct, inline, kernel, struct_type
from sim.jit.floats import add_scaled
from sim.play.result import weight
from sim.selfplay.recorders.ledger import VERSIONS
from sim.selfplay.tally import RACK_LUCK, STAGE_BAGS, STAGES

STAGE_LUCK = struct_type(
    luck=(np.float64, STAGES, SIDES, RACK_LUCK + 1), drawn=(np.float64, STAGES, KINDS)
)
# Of the rack luck's variance, this share is the real draws', and the rest is the ghosts' noise.
REAL_SHARE = (VERSIONS - 1) / VERSIONS


@inline
def clear(stages: Struct) -> None:
    for stage in range(STAGES):
        for tile in range(KINDS):
            stages.drawn[stage, tile] = 0.0
        for side in range(SIDES):
            for row in range(RACK_LUCK + 1):
                stages.luck[stage, side, row] = 0.0


@inline
def book_draw(stages: Struct, draw: Struct) -> None:
    """`draw` is the ledger's, with its forecasts."""
    stage = 0
    for least in STAGE_BAGS:
        stage += draw.bag_size < least
    for index in range(draw.count):
        stages.drawn[stage, draw.tiles[index, 0]] += 1
    for side in range(SIDES):
        _add_luck(stages.luck[stage, side], draw, weight(side, draw.seat))


@inline
def _add_luck(luck: Array, draw: Struct, factor: float) -> None:
    add_scaled(luck, draw.expected, -factor)
    for index in range(draw.count):
        luck[draw.tiles[index, 0]] += factor
    for version in range(1, VERSIONS):
        luck[RACK_LUCK] += factor * (draw.forecasts[0] - draw.forecasts[version]) / (VERSIONS - 1)


@kernel
def add_game(stages: Struct, sums: Struct, spreads: Array, number: int) -> None:
    sums.stage_games[number & 1] += 1
    for stage in range(STAGES):
        products = sums.stage_products[stage]
        add_scaled(sums.stage_drawn[stage], stages.drawn[stage], 1.0)
        for row in range(RACK_LUCK + 1):
            with_spread = 0.0
            for side in range(SIDES):
                luck = stages.luck[stage, side]
                own = luck[row] / SIDES
                with_spread += own * spreads[side]
                add_scaled(products[row], luck, own)
            sums.stage_spread[number & 1, stage, row] += with_spread
            sums.stage_spread_squared[stage, row] += with_spread**2
