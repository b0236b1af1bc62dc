"""A model of a full rack's mean best equity, and the leave table that follows from it.

The model is linear, a sum of weights: one for each subset of up to four tiles, one for each tile
in the rack's class (see `sim.leaves.classes`), one for the class and one for the number of vowels.
A leave's value is the draw-weighted mean of the racks that contain it, less the overall mean.

The weights lie in one array. Subsets go by their rank (`sim.multisets`):

    | none | 1 tile | 2 tiles | 3 | 4 | class 0: each tile, itself | class 1 ... | 0 to 7 vowels |
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.constants import MAX_KINDS, MAX_VALUE, POINT, RACK_SIZE
from sim.jit import Array, Struct, entry, inline, new_struct, struct_type
from sim.jit.scalar import byte
from sim.leaves.classes import CLASSES, Classes
from sim.leaves.draws import average_over_draws
from sim.leaves.samples import FORECAST_UNIT, Forecasts, Samples
from sim.multiset_walk import FIRST, SECOND, add_run, begin, enter_run, leave_run, new_walk, unrank
from sim.multisets import LeaveTable, table_size
from sim.rules.ruleset import Floats
from sim.rules.tiles import TileSet

_SUBSET_SIZE = 4  # 31,465 weights in English. Five tiles would add 169,911, each seldom seen
# Prior variances, as fractions of the variance of one turn's equity about its rack's mean. They are
# set by hand: with a deviation of 17 points a turn, a tile is expected to matter by about 2.4
# points, a pair by 0.8 and a triple by 0.2. Their test is that learned leaves play as well as
# published ones (docs/results.md).
_SUBSET_PRIORS = (1.0, 2e-2, 2e-3, 2e-4, 3e-5)
_CLASS_PRIOR, _CLASS_TILE_PRIOR, _VOWEL_PRIOR = 0.2, 1e-3, 2e-2
_SNAPSHOTS = 48  # of the weights in one pass. All but the first quarter are averaged

Weights = NDArray[np.float32]
_FEATURES = struct_type(
    indices=(np.int64, 128),  # of the 108 weights of one rack
    is_vowel=(np.int64, MAX_KINDS),
)


@dataclass(frozen=True, eq=False)
class RackModel:
    """Each weight's mean in points, and its remaining variance as a share of its prior's."""

    weights: Weights
    doubts: Weights

    @staticmethod
    def untrained(kinds: int) -> "RackModel":
        size = len(_priors(kinds))
        return RackModel(np.zeros(size, dtype=np.float32), np.ones(size, dtype=np.float32))

    def shifted(self, gains: Floats) -> "RackModel":
        """The model if each tile became worth so many points more."""
        weights = self.weights.copy()
        weights[1 : 1 + len(gains)] += gains.astype(np.float32)
        return RackModel(weights, self.doubts)


def _priors(kinds: int) -> Weights:
    subsets = [math.comb(kinds + size - 1, size) for size in range(_SUBSET_SIZE + 1)]
    by_class = np.tile([_CLASS_TILE_PRIOR] * kinds + [_CLASS_PRIOR], CLASSES)
    parts = np.repeat(_SUBSET_PRIORS, subsets), by_class, np.full(RACK_SIZE + 1, _VOWEL_PRIOR)
    return np.concatenate(parts).astype(np.float32)


def _features(tiles: TileSet) -> Struct:
    features = new_struct(_FEATURES)
    features["is_vowel"][: tiles.kinds] = tiles.is_vowel
    return features


def _read_only(classes: Classes) -> Classes:
    """Shared arrays are read-only, which numba would compile for as another type."""
    view = classes.view()
    view.flags.writeable = False
    return view


def fit(
    model: RackModel, samples: Samples, classes: Classes, tiles: TileSet, forgetting: float
) -> RackModel:
    """One pass of a diagonal Kalman filter. First each variance goes back toward its prior's by
    the share `forgetting`, because the game has changed since the model last learned."""
    priors = _priors(tiles.kinds)
    weights = model.weights.copy()
    variances = priors * (model.doubts + np.float32(forgetting) * (1 - model.doubts))
    walk, features, classes = new_walk(tiles.kinds), _features(tiles), _read_only(classes)
    # Polyak averaging: the last state is noisy where weights overlap, but the pass's mean is not.
    snapshots = []
    for part in np.array_split(samples, _SNAPSHOTS):
        _learn(walk, features, part.copy(), classes, weights, variances)
        snapshots.append(weights.copy())
    return RackModel(np.mean(snapshots[_SNAPSHOTS // 4 :], axis=0), variances / priors)


def expand(model: RackModel, classes: Classes, tiles: TileSet) -> tuple[LeaveTable, Forecasts]:
    """The value of every leave, and the forecast of every full rack."""
    walk, features = new_walk(tiles.kinds), _features(tiles)
    table = np.zeros(table_size(tiles.kinds, RACK_SIZE), dtype=np.float32)
    leaves, racks = np.split(table, [walk["starts"][RACK_SIZE]])
    _sum_weights(walk, features, _read_only(classes), model.weights.copy(), table)
    leaves[:] = 0
    average_over_draws(tiles, table)
    table -= table[0]
    np.clip(table, -MAX_VALUE, MAX_VALUE, out=table)
    return np.rint(leaves * POINT).astype(np.int32), (racks * FORECAST_UNIT).astype(np.int16)


@inline
def _list_class_weights(walk: Struct, features: Struct, rack_class: int) -> int:
    """Put the indices of the weights that are not subsets' first. Returns how many they are."""
    start, row = walk.starts[_SUBSET_SIZE + 1], walk.kinds + 1
    vowels = 0
    for index in range(RACK_SIZE):
        features.indices[index] = start + rack_class * row + walk.tiles[index]
        vowels += features.is_vowel[byte(walk.tiles[index])]
    features.indices[RACK_SIZE] = start + rack_class * row + walk.kinds
    features.indices[RACK_SIZE + 1] = start + CLASSES * row + vowels
    return RACK_SIZE + 2


@inline
def _list_subset_weights(walk: Struct, indices: Array, count: int) -> int:
    """Append the rank of each subset. The bounds are constant, so the loops unroll."""
    steps, tiles = walk.steps, walk.tiles
    indices[count] = 0
    count += 1
    for first in range(RACK_SIZE):
        single = indices[count] = steps[0, byte(tiles[first])]
        count += 1
        for second in range(first + 1, RACK_SIZE):
            pair = indices[count] = single + steps[1, byte(tiles[second])]
            count += 1
            for third in range(second + 1, RACK_SIZE):
                triple = indices[count] = pair + steps[2, byte(tiles[third])]
                count += 1
                for fourth in range(third + 1, RACK_SIZE):
                    indices[count] = triple + steps[3, byte(tiles[fourth])]
                    count += 1
    return count


@entry
def _learn(
    walk: Struct, features: Struct, samples: Array, classes: Array, weights: Array, variances: Array
) -> None:
    for sample in samples:
        unrank(walk, sample.rank + walk.starts[RACK_SIZE], RACK_SIZE)
        count = _list_class_weights(walk, features, classes[sample.rank])
        count = _list_subset_weights(walk, features.indices, count)
        error, variance = sample.equity, np.float32(1.0)
        for first in range(0, count, 4):  # by fours, so that fewer additions wait for each other
            a, b = features.indices[first], features.indices[first + 1]
            c, d = features.indices[first + 2], features.indices[first + 3]
            error -= (weights[a] + weights[b]) + (weights[c] + weights[d])
            variance += (variances[a] + variances[b]) + (variances[c] + variances[d])
        precision = np.float32(1.0) / variance
        for feature in range(count):
            index = features.indices[feature]
            gain = variances[index] * precision
            weights[index] += gain * error
            variances[index] -= gain * variances[index]


@entry
def _sum_weights(
    walk: Struct, features: Struct, classes: Array, weights: Array, table: Array
) -> None:
    """Each multiset sums those one tile smaller, so a subset's weight reaches a full rack once
    for every order of the other tiles, and enters divided by that number."""
    orders = math.gamma(RACK_SIZE + 1.0)
    for size in range(_SUBSET_SIZE + 1):
        for rank in range(walk.starts[size], walk.starts[size + 1]):
            table[rank] = weights[rank] / orders
        orders /= RACK_SIZE - size
    for tile in range(walk.kinds):
        table[1 + tile] += table[0]
    for size in range(2, RACK_SIZE + 1):
        begin(walk, size)
        rank = walk.starts[size]
        while rank < walk.starts[size + 1]:
            count = enter_run(walk, size)
            for pair in range(count):
                total = table[walk.smaller[0] + FIRST[pair]] + table[walk.smaller[0] + SECOND[pair]]
                table[rank + pair] += total
            for index in range(2, size):
                add_run(table, rank, walk.smaller[index], count, 1.0)
            if size == RACK_SIZE:
                _add_class_weights(walk, features, classes, weights, table, rank, count)
            leave_run(walk, size)
            rank += count


@inline
def _add_class_weights(
    walk: Struct,
    features: Struct,
    classes: Array,
    weights: Array,
    table: Array,
    rank: int,
    count: int,
) -> None:
    """For a run of full racks: the weights that `_list_class_weights` lists."""
    start, row, tiles = walk.starts[_SUBSET_SIZE + 1], walk.kinds + 1, walk.tiles
    vowels = start + CLASSES * row
    for index in range(2, RACK_SIZE):
        vowels += features.is_vowel[tiles[index]]
    for pair in range(count):
        first, second = FIRST[pair], SECOND[pair]
        own = start + classes[rank + pair - walk.starts[RACK_SIZE]] * row
        total = weights[vowels + features.is_vowel[first] + features.is_vowel[second]]
        total += weights[own + walk.kinds] + weights[own + first] + weights[own + second]
        for index in range(2, RACK_SIZE):
            total += weights[own + tiles[index]]
        table[rank + pair] += total
