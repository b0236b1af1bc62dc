"""Ghost draws: racks that could have been drawn, by another stream of random numbers."""

import numpy as np

from sim.constants import MAX_KINDS, MAX_TILES, RACK_SIZE
from sim.jit import Array, Record, inline, kernel, record_type
from sim.jit.scalar import at, byte, prefetch
from sim.jit.vector import load8, maximum, minimum, store
from sim.selfplay.bag import RANDOM, bag_size, below
from sim.selfplay.ledger import LANES

WORTH_UNIT = 8  # a table of worths counts eighths of a point

# A sorting network for seven.
_COMPARISONS = np.array(
    [0, 6, 2, 3, 4, 5, 0, 2, 1, 4, 3, 6, 0, 1, 2, 5, 3, 4, 1, 2, 4, 6, 2, 3, 4, 5, 1, 2, 3, 4, 5, 6]
).reshape(-1, 2)

GHOSTS = record_type(
    racks=(np.int32, RACK_SIZE, LANES),
    steps=(np.int32, RACK_SIZE, MAX_KINDS),  # of ranks among full racks alone
    ranks=(np.int64, LANES),
    pool=(np.uint8, MAX_TILES + 6),
    random=RANDOM,
    worths=np.int64,  # the address of each full rack's worth, as int16
)


@kernel
def draw_ghosts(ghosts: Record, bag: Record, draw: Record) -> None:
    """Fill every lane of the draw but the real one. Call this before the real draw."""
    pool, size, inside = ghosts.pool, bag_size(bag), bag.tiles[bag.front :]
    for index in range(size):
        pool[index] = inside[index]
    for lane in range(1, LANES):
        for index in range(draw.count):
            place = byte(index + below(ghosts.random, size - index))
            draw.tiles[index, lane] = pool[place]
            pool[place], pool[index] = pool[index], pool[place]


@kernel
def complete_racks(ghosts: Record, draw: Record, rack: Array, kept: int) -> None:
    """Add each lane's draw to the tiles kept, and sort. `rack` receives the real one."""
    racks = ghosts.racks
    for index in range(RACK_SIZE):
        if kept <= index < kept + draw.count:
            tiles = load8(draw.tiles, (index - kept) * LANES)
        else:
            tiles = load8(racks, 0) * 0 + (rack[index] if index < kept else MAX_KINDS)
        store(racks, index * LANES, tiles)
    for index in range(len(_COMPARISONS)):
        first, second = _COMPARISONS[index, 0] * LANES, _COMPARISONS[index, 1] * LANES
        left, right = load8(racks, first), load8(racks, second)
        store(racks, first, minimum(left, right))
        store(racks, second, maximum(left, right))
    for index in range(RACK_SIZE):
        rack[index] = racks[index, 0]
    for lane in range(LANES):
        rank = 0
        for index in range(RACK_SIZE if kept + draw.count == RACK_SIZE else 0):
            rank += ghosts.steps[index, byte(racks[index, lane])]
        ghosts.ranks[lane] = rank
        prefetch(ghosts.worths, rank, np.int16)


@inline
def look_up_worths(ghosts: Record, draw: Record) -> None:
    for lane in range(LANES):
        draw.worths[lane] = at(ghosts.worths, ghosts.ranks[lane], np.int16) / WORTH_UNIT
