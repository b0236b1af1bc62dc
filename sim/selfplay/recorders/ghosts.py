"""Ghost draws, for the control variates of `ledger`: other draws that the same bag could have
given. They use a random stream of their own, and change nothing in the game.

The real draw and its seven ghosts are the draw's eight *versions*. They lie side by side, so that
one vector sorts all eight racks at once. After keeping ER and drawing five:

    version     0   1   2   3  ...  7
    racks[0]    A   D   A   E       E       each column is a sorted rack,
    racks[1]    E   E   E   E       G       and column 0 is the real one
      ...
    racks[6]    T   ?   U   Z       S
"""

import numpy as np

from sim.constants import MAX_KINDS, RACK_SIZE
from sim.jit import Struct, address, inline, kernel, struct_type
from sim.jit.scalar import at, byte, copy_struct, prefetch, scramble
from sim.jit.vector import INDICES, Vector, load8, maximum, minimum, store, where
from sim.leaves.samples import FORECAST_UNIT, Forecasts
from sim.multisets import LEAVE_SIZE, rank_steps, table_size
from sim.play.bag import BAG, RANDOM, bag_size, may_refuse, put_back, take, take_for
from sim.rules.tiles import TileSet
from sim.selfplay.recorders.ledger import VERSIONS

_STREAM = -1  # of the game's seed. The bag takes the positive ones
# A sorting network for seven: put each of these pairs of places in order, in turn.
_COMPARISONS = np.array(
    [0, 6, 2, 3, 4, 5, 0, 2, 1, 4, 3, 6, 0, 1, 2, 5, 3, 4, 1, 2, 4, 6, 2, 3, 4, 5, 1, 2, 3, 4, 5, 6]
).reshape(-1, 2)

GHOSTS = struct_type(
    racks=(np.int32, RACK_SIZE, VERSIONS),
    steps=(np.int32, RACK_SIZE, MAX_KINDS),  # of ranks among full racks alone
    ranks=(np.int64, VERSIONS),
    kept=(np.int32, RACK_SIZE),  # the rack before the draw
    kept_size=np.int64,
    picks=(np.int32, RACK_SIZE, VERSIONS),
    places=(np.int32, VERSIONS),  # in the bag
    bag=BAG,
    random=RANDOM,
    forecasts=np.int64,  # the address of a table of `sim.leaves.samples.Forecasts`
)


def set_up(ghosts: Struct, tiles: TileSet, forecasts: Forecasts) -> None:
    ghosts["steps"] = rank_steps(tiles.kinds)
    ghosts["steps"][0] -= table_size(tiles.kinds, LEAVE_SIZE)
    ghosts["forecasts"] = address(forecasts)


@inline
def reseed(ghosts: Struct, seed: int) -> None:
    ghosts.random.seed, ghosts.random.steps = scramble(seed, _STREAM), 0


@inline
def draw_ghosts(ghosts: Struct, game: Struct, draw: Struct) -> None:
    """Fill every version of the draw but the real one. Call this before the real draw."""
    if may_refuse(game.bag):
        _draw_one_by_one(ghosts, game, draw)
    else:
        _draw_at_once(ghosts, game.bag, draw)


@kernel
def _draw_one_by_one(ghosts: Struct, game: Struct, draw: Struct) -> None:
    """By the game's own rule, from a copy of its bag that is stirred before each tile."""
    bag = ghosts.bag
    copy_struct(bag, game.bag)
    ghosts.random.steps += 1
    bag.random.seed, bag.random.steps = scramble(ghosts.random.seed, ghosts.random.steps), 0
    for version in range(1, VERSIONS):
        has_had_blank = game.seats[draw.seat].has_had_blank
        for index in range(draw.count):
            put_back(bag, 0, take(bag, 0))
            tile = draw.tiles[index, version] = take_for(bag, 0, has_had_blank)
            has_had_blank |= tile == bag.blank
        for index in range(draw.count):
            put_back(bag, 0, draw.tiles[index, version])


@kernel
def _draw_at_once(ghosts: Struct, bag: Struct, draw: Struct) -> None:
    """Each tile is picked by its place among those still left (a Lehmer code), so it moves up by
    one for each earlier pick that it reaches."""
    size, inside, picks = bag_size(bag), bag.tiles[bag.front :], ghosts.picks
    ghosts.random.steps += 1
    counters = load8(INDICES, 0) + (scramble(ghosts.random.seed, ghosts.random.steps) >> 33)
    for index in range(draw.count):
        places = _below(counters + index * VERSIONS, size - index)
        store(picks, index * VERSIONS, places)
        for earlier in range(index - 1, -1, -1):
            places = where(places >= load8(picks, earlier * VERSIONS), places + 1, places)
        store(ghosts.places, 0, places)
        for version in range(1, VERSIONS):
            draw.tiles[index, version] = inside[byte(ghosts.places[version])]


@inline
def _below(counters: Vector, bound: int) -> Vector:
    """Uniform random integers from 0 to `bound` - 1, by Wellons's hash `triple32`. The bound has at
    most eight bits, so that no chance is off by more than one part in 65,000."""
    bits = (counters ^ counters >> 17) * 0xED5AD4BB
    bits = (bits ^ bits >> 11) * 0xAC4C1B51
    bits = (bits ^ bits >> 15) * 0x31848BAB
    return (bits >> 8) * bound >> 24


@inline
def note_kept(ghosts: Struct, seat: Struct) -> None:
    ghosts.kept_size = seat.size
    for index in range(RACK_SIZE):
        ghosts.kept[index] = seat.rack[index]


@kernel
def rank_racks(ghosts: Struct, draw: Struct) -> None:
    """Add each version of the draw to the tiles kept, and prefetch its forecast.

    A draw that empties the bag may leave the rack short. Its versions are all the same, so any
    forecast will do, and they take that of rank 0.
    """
    racks, rack, kept = ghosts.racks, ghosts.kept, ghosts.kept_size
    for index in range(RACK_SIZE):
        if kept <= index < kept + draw.count:
            tiles = load8(draw.tiles, (index - kept) * VERSIONS)
        else:
            tiles = load8(racks, 0) * 0 + (rack[index] if index < kept else MAX_KINDS)
        store(racks, index * VERSIONS, tiles)
    for index in range(len(_COMPARISONS)):
        first, second = _COMPARISONS[index, 0] * VERSIONS, _COMPARISONS[index, 1] * VERSIONS
        left, right = load8(racks, first), load8(racks, second)
        store(racks, first, minimum(left, right))
        store(racks, second, maximum(left, right))
    for version in range(VERSIONS):
        rank = 0
        for index in range(RACK_SIZE if kept + draw.count == RACK_SIZE else 0):
            rank += ghosts.steps[index, byte(racks[index, version])]
        ghosts.ranks[version] = rank
        prefetch(ghosts.forecasts, rank, np.int16)


@inline
def look_up_forecasts(ghosts: Struct, draw: Struct) -> None:
    for version in range(VERSIONS):
        forecast = at(ghosts.forecasts, ghosts.ranks[version], np.int16)
        draw.forecasts[version] = forecast / FORECAST_UNIT
