"""A model of a full rack's mean best equity, and the leave table that follows from it.

The model is a sum of weights: one for each subset of up to four tiles, one for each tile in the
rack's class (see `sim.leaves.classes`), one for the class and one for the number of vowels.
A leave's value is the draw-weighted mean of the racks that contain it, less the overall mean.

The weights lie in one array. Subsets go by their rank (`sim.multisets`):

    | none | 1 tile | 2 tiles | 3 | 4 | class 0: each tile, itself | class 1 ... | 0 to 7 vowels |
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.constants import MAX_KINDS, MAX_VALUE, POINT, RACK_SIZE
from sim.formats.leaves import LeaveTable
from sim.jit import Array, Record, entry, inline, new_record, record_type
from sim.jit.scalar import byte, unsigned
from sim.leaves.classes import CLASSES, Classes
from sim.leaves.samples import FORECAST_UNIT, Forecasts, Samples
from sim.multiset_walk import advance, begin, find_smaller, new_walk, unrank
from sim.multisets import table_size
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
_FEATURES = record_type(
    indices=(np.int64, 128),  # of the weights of one rack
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


def _features(tiles: TileSet) -> Record:
    features = new_record(_FEATURES)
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
    """One pass of a diagonal Kalman filter. `forgetting` is the share of the prior's doubt
    that returns first, because the game has changed since the model last learned."""
    priors = _priors(tiles.kinds)
    weights = model.weights.copy()
    variances = priors * (model.doubts + np.float32(forgetting) * (1 - model.doubts))
    walk, features, classes = new_walk(tiles.kinds), _features(tiles), _read_only(classes)
    # The filter's last state is noisy where weights overlap; its mean over the pass is not.
    snapshots = []
    for part in np.array_split(samples, _SNAPSHOTS):
        _learn(walk, features, part.copy(), classes, weights, variances)
        snapshots.append(weights.copy())
    return RackModel(np.mean(snapshots[_SNAPSHOTS // 4 :], axis=0), variances / priors)


def expand(model: RackModel, classes: Classes, tiles: TileSet) -> tuple[LeaveTable, Forecasts]:
    """The value of every leave, and the forecast of every full rack."""
    walk = new_walk(tiles.kinds)
    table = np.zeros(table_size(tiles.kinds, RACK_SIZE), dtype=np.float32)
    _sum_weights(walk, _features(tiles), _read_only(classes), model.weights.copy(), table)
    _average_over_draws(walk, np.array(tiles.bag), tiles.dealt > 0, table)
    table -= table[0]
    np.clip(table, -MAX_VALUE, MAX_VALUE, out=table)
    leaves, racks = np.split(table, [walk["starts"][RACK_SIZE]])
    racks *= FORECAST_UNIT
    return np.rint(leaves * POINT).astype(np.int32), racks.astype(np.int16)


@inline
def _list_class_weights(walk: Record, features: Record, rack_class: int) -> int:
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
def _list_subset_weights(walk: Record, indices: Array, count: int) -> int:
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
    walk: Record, features: Record, samples: Array, classes: Array, weights: Array, variances: Array
) -> None:
    for sample in samples:
        unrank(walk, sample.rank + walk.starts[RACK_SIZE], RACK_SIZE)
        count = _list_class_weights(walk, features, classes[sample.rank])
        count = _list_subset_weights(walk, features.indices, count)
        error, variance = sample.equity, np.float32(1.0)
        for feature in range(count):
            index = unsigned(features.indices[feature])
            error -= weights[index]
            variance += variances[index]
        precision = np.float32(1.0) / variance
        for feature in range(count):
            index = unsigned(features.indices[feature])
            gain = variances[index] * precision
            weights[index] += gain * error
            variances[index] -= gain * variances[index]


@entry
def _sum_weights(
    walk: Record, features: Record, classes: Array, weights: Array, table: Array
) -> None:
    """Each multiset sums those one tile smaller, so a subset's weight reaches a full rack once
    for every order of the other tiles, and enters divided by that number."""
    orders = math.gamma(RACK_SIZE + 1.0)
    table[0] = weights[0] / orders
    for size in range(1, RACK_SIZE + 1):
        orders /= RACK_SIZE + 1 - size
        begin(walk, size)
        for rank in range(walk.starts[size], walk.starts[size + 1]):
            find_smaller(walk, size)
            value = weights[rank] / orders if size <= _SUBSET_SIZE else 0.0
            for index in range(size):
                value += table[unsigned(walk.smaller[index])]
            if size == RACK_SIZE:
                rack_class = classes[rank - walk.starts[RACK_SIZE]]
                for feature in range(_list_class_weights(walk, features, rack_class)):
                    value += weights[unsigned(features.indices[feature])]
            table[rank] = value
            advance(walk, size)


@entry
def _average_over_draws(walk: Record, counts: Array, is_dealt: bool, table: Array) -> None:
    """Replace each smaller multiset's entry by the mean over the next tile drawn. Where blanks
    are dealt, those that are held did not come out of the bag."""
    for rank in range(walk.starts[RACK_SIZE]):
        table[rank] = 0
    tiles = 0
    for count in counts:
        tiles += count
    for size in range(RACK_SIZE, 0, -1):
        begin(walk, size)
        for rank in range(walk.starts[size], walk.starts[size + 1]):
            find_smaller(walk, size)
            letters = size  # blanks sort last
            while is_dealt and letters and walk.tiles[letters - 1] == walk.kinds - 1:
                letters -= 1
            share, held = table[rank] / (tiles - letters + 1), 0
            for index in range(letters):
                tile = byte(walk.tiles[index])
                is_last = tile != walk.tiles[index + 1]
                left = max(0, counts[tile] - held) if is_last else 0
                table[unsigned(walk.smaller[index])] += share * left
                held = 0 if is_last else held + 1
            if letters < size:
                share = table[rank] / (tiles - letters)
                table[unsigned(walk.smaller[letters])] += share * counts[walk.kinds - 1]
            advance(walk, size)
