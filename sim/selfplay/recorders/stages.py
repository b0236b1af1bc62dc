"""The luck of the draws, by the stage of the game in which they came.

For each stage a game has one vector: each tile's surprise, and then the *rack luck*, which is the
forecast of the racks drawn less the mean forecast of their ghosts. All are the first player's less
the second's. The forecasts were learned from earlier games, so they are out of sample.
"""

import numpy as np

from sim.constants import MAX_KINDS
from sim.jit import Struct, inline, kernel, struct_type
from sim.selfplay.recorders.ledger import VERSIONS
from sim.selfplay.tally import RACK_LUCK, STAGE_BAGS, STAGES

STAGE_LUCK = struct_type(
    luck=(np.float64, STAGES, RACK_LUCK + 1), drawn=(np.float64, STAGES, MAX_KINDS)
)
# Of the rack luck's variance, this share is the real draws', and the rest is the ghosts' noise.
REAL_SHARE = (VERSIONS - 1) / VERSIONS


@inline
def clear(stages: Struct) -> None:
    for stage in range(STAGES):
        stages.luck[stage, RACK_LUCK] = 0.0
        for tile in range(MAX_KINDS):
            stages.luck[stage, tile] = stages.drawn[stage, tile] = 0.0


@inline
def book_draw(stages: Struct, draw: Struct) -> None:
    """`draw` is the ledger's, with its forecasts."""
    stage = 0
    for least in STAGE_BAGS:
        stage += draw.bag_size < least
    luck, sign = stages.luck[stage], 1.0 - 2.0 * draw.seat
    share = sign * draw.count / draw.bag_size
    for tile in range(MAX_KINDS):
        luck[tile] -= share * draw.bag[tile]
    for index in range(draw.count):
        luck[draw.tiles[index, 0]] += sign
        stages.drawn[stage, draw.tiles[index, 0]] += 1
    for version in range(1, VERSIONS):
        luck[RACK_LUCK] += sign * (draw.forecasts[0] - draw.forecasts[version]) / (VERSIONS - 1)


@kernel
def add_game(stages: Struct, sums: Struct, spread: float, number: int) -> None:
    sums.stage_games[number & 1] += 1
    for stage in range(STAGES):
        luck, products = stages.luck[stage], sums.stage_products[stage]
        for tile in range(MAX_KINDS):
            sums.stage_drawn[stage, tile] += stages.drawn[stage, tile]
        for row in range(RACK_LUCK + 1):
            own = luck[row]
            sums.stage_spread[number & 1, stage, row] += own * spread
            sums.stage_spread_squared[stage, row] += (own * spread) ** 2
            for column in range(RACK_LUCK + 1 if own else 0):
                products[row, column] += own * luck[column]
