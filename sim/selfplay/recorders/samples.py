"""Each full rack and the equity of its move, from which leaves are learned (`sim.leaves`)."""

import numpy as np

from sim.constants import POINT, RACK_SIZE
from sim.jit import Array, Struct, address, inline, struct_type
from sim.jit.scalar import at, byte
from sim.leaves.samples import SAMPLE, Samples
from sim.multisets import LEAVE_SIZE, table_size
from sim.rules.tiles import TileSet

# Room is made for a turn for every three tiles of the set: 33 a game in English, which has about
# 20 turns before the bag is empty. Turns past the room are not sampled.
_TILES_PER_TURN = 3

SAMPLER = struct_type(
    table=np.int64,  # the address of a table of SAMPLE
    capacity=np.int64,
    count=np.int64,
    first_rank=np.int64,  # of full racks, among all multisets
)


def set_up(sampler: Struct, tiles: TileSet, games: int) -> Samples:
    """Returns the table that the samples of so many games will fill."""
    table = np.empty(games * tiles.total // _TILES_PER_TURN, dtype=SAMPLE)
    sampler["table"], sampler["capacity"], sampler["count"] = address(table), len(table), 0
    sampler["first_rank"] = table_size(tiles.kinds, LEAVE_SIZE)
    return table


@inline
def take_sample(sampler: Struct, engine: Struct, rack: Array, equity: int) -> None:
    if sampler.count < sampler.capacity:
        rank = -sampler.first_rank
        for index in range(RACK_SIZE):
            rank += engine.rank_steps[index, byte(rack[index])]
        sample = at(sampler.table, sampler.count, SAMPLE)
        sample.rank, sample.equity = rank, equity / POINT
        sampler.count += 1
