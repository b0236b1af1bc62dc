"""A model of a full rack's mean best equity, and the leave table that follows from it.

The model is linear, a sum of weights: one for each subset of up to four tiles, one for each tile
in the rack's class (see `sim.leaves.classes`), one for the class and one for the number of vowels.
A leave's value is the draw-weighted mean of the racks that contain it, less the overall mean.

The weights lie in one array. Subsets go by their rank (`sim.multisets`):

    | none | 1 tile | 2 tiles | 3 | 4 | class 0: each tile, itself | class 1 ... | 0 to 7 vowels |
"""

import functools
import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sim.cache import digest
from sim.constants import MAX_KINDS, MAX_VALUE, POINT, RACK_SIZE
from sim.jit import Array, Struct, entry, inline, new_struct, struct_type
from sim.jit.pairs import (
    float_pair,
    left_of,
    load_pair,
    right_of,
    second_of,
    seconds,
    side_by_side,
    store_pair,
    with_firsts,
)
from sim.jit.scalar import byte
from sim.leaves.classes import CLASSES, Classes
from sim.leaves.draws import average_over_draws
from sim.leaves.samples import FORECAST_UNIT, Forecasts, Samples, no_forecasts
from sim.multiset_walk import (
    FIRST,
    SECOND,
    add_run,
    begin_run,
    enter_run,
    leave_run,
    new_walk,
    unrank,
)
from sim.multisets import LEAVE_SIZE, LeaveTable, table_size
from sim.parallel import Each, do_all
from sim.rules.ruleset import Floats
from sim.rules.tiles import TileSet

_SUBSET_SIZE = 4  # 31,465 weights in English. Five tiles would add 169,911, each seldom seen
# Prior variances, as fractions of the variance of one turn's equity about its rack's mean. They are
# set by hand: with a deviation of 17 points a turn, a tile is expected to matter by about 2.4
# points, a pair by 0.8 and a triple by 0.2. Their test is that learned leaves play as well as
# published ones (docs/results.md).
_SUBSET_PRIORS = (1.0, 2e-2, 2e-3, 2e-4, 3e-5)
_CLASS_PRIOR, _CLASS_TILE_PRIOR, _VOWEL_PRIOR = 0.2, 1e-3, 2e-2
_SNAPSHOTS, _UNSETTLED = 48, 12  # of the weights in one pass. All but the first few are averaged
_RACK_WEIGHTS = 108  # those that bear on one rack
_PART, _LISTED_AHEAD = 6000, 3  # samples that are listed at once, in 1.3 MB, and such parts
_PIECE = 3 << 18  # entries of a table that one thread converts
_PARTS = 8  # of a larger table that is summed

Weights = NDArray[np.float32]
_Listed = TypeVar("_Listed")
_FEATURES = struct_type(is_vowel=(np.int64, MAX_KINDS))


@dataclass(frozen=True, eq=False)
class RackModel:
    """Each weight's mean in points, and its remaining variance as a share of its prior's."""

    weights: Weights
    doubts: Weights

    @functools.cached_property
    def key(self) -> str:
        """A hash of its weights."""
        return digest(self.weights)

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
    model: RackModel,
    samples: Samples,
    classes: Classes,
    tiles: TileSet,
    forgetting: float,
    each: Each = map,
) -> RackModel:
    """One pass of a diagonal Kalman filter. First each variance goes back toward its prior's by
    the share `forgetting`, because the game has changed since the model last learned."""
    priors = _priors(tiles.kinds)
    variances = priors * (model.doubts + np.float32(forgetting) * (1 - model.doubts))
    pairs, features = np.column_stack([model.weights, variances]), _features(tiles)

    def listed(part: range) -> tuple[Array, Array]:
        own = samples[part.start : part.stop]
        indices = np.empty((len(own), _RACK_WEIGHTS), np.min_scalar_type(len(priors)))
        ranks = own["rank"].copy()
        _list_weights(new_walk(tiles.kinds), features, ranks, classes[ranks], indices)
        return indices, own["equity"].copy()

    # Polyak averaging: the last state is noisy where weights overlap, but the pass's mean is not.
    snapshots = np.cumsum([len(one) for one in np.array_split(samples, _SNAPSHOTS)])[_UNSETTLED:]
    total = np.zeros(len(priors), dtype=np.float32)
    for part, (indices, equities) in listed_ahead(listed, len(samples), each):
        due, snapshots = np.split(snapshots, [np.searchsorted(snapshots, part.stop, "right")])
        _learn(indices, equities, pairs.reshape(-1), due - part.start, total)
    return RackModel(total / np.float32(_SNAPSHOTS - _UNSETTLED), pairs[:, 1] / priors)


def listed_ahead(
    listed: Callable[[range], _Listed], samples: int, each: Each
) -> Iterator[tuple[range, _Listed]]:
    """The filter takes one sample after another, but other threads can list their weights ahead.
    The first part is small, so that the filter soon starts."""
    ends = [0, *range(_PART // 4, samples, _PART), samples]
    parts = list(itertools.starmap(range, itertools.pairwise(ends)))
    ahead = deque(each(listed, [part]) for part in parts[:_LISTED_AHEAD])
    for number, part in enumerate(parts):
        ahead.append(each(listed, parts[number + _LISTED_AHEAD :][:1]))
        yield part, next(ahead.popleft())


def expand(
    model: RackModel, classes: Classes, tiles: TileSet, each: Each = map
) -> tuple[LeaveTable, Forecasts]:
    """The value of every leave, and the forecast of every full rack."""
    if not model.weights.any():  # as every run begins
        return np.zeros(table_size(tiles.kinds, LEAVE_SIZE), np.int32), no_forecasts(tiles.kinds)
    table = np.zeros(table_size(tiles.kinds, RACK_SIZE), dtype=np.float32)
    _sum_over_racks(model, _read_only(classes), tiles, table, each)
    leaves, racks = np.split(table, [table_size(tiles.kinds, LEAVE_SIZE)])
    average_over_draws(tiles, table, each)
    mean = table[0]
    tables: tuple[Array, Array] = np.empty(len(leaves), np.int32), np.empty(len(racks), np.int16)

    def convert(piece: tuple[Array, Array, int]) -> None:
        points, out, unit = piece
        points -= mean
        np.clip(points, -MAX_VALUE, MAX_VALUE, out=points)
        points *= unit
        out[:] = np.rint(points, out=points) if out.dtype == np.int32 else points

    pieces = [
        (points[start : start + _PIECE], out[start : start + _PIECE], unit)
        for points, out, unit in zip((leaves, racks), tables, (POINT, FORECAST_UNIT), strict=True)
        for start in range(0, len(points), _PIECE)
    ]
    do_all(convert, pieces, each)
    return tables


def _sum_over_racks(
    model: RackModel, classes: Classes, tiles: TileSet, table: Weights, each: Each
) -> None:
    """Each multiset sums those one tile smaller, so a subset's weight reaches a full rack once
    for every order of the other tiles, and enters divided by that number."""
    kinds, features, weights = tiles.kinds, _features(tiles), model.weights.copy()
    for size in range(_SUBSET_SIZE + 1):
        ranks = slice(table_size(kinds, size - 1), table_size(kinds, size))
        table[ranks] = weights[ranks] / np.float64(math.factorial(RACK_SIZE - size))
    table[1 : 1 + kinds] += table[0]

    def sum_part(size: int, part: tuple[int, int]) -> None:
        _sum_smaller(new_walk(kinds), features, classes, weights, table, size, *part)

    for size in range(2, RACK_SIZE + 1):
        start, stop = table_size(kinds, size - 1), table_size(kinds, size)
        parts = _PARTS if stop - start > _PIECE else 1
        ends = [start + (stop - start) * part // parts for part in range(parts + 1)]
        do_all(functools.partial(sum_part, size), list(itertools.pairwise(ends)), each)


@inline
def _list_class_weights(walk: Struct, features: Struct, rack_class: int, indices: Array) -> int:
    """Put the indices of the weights that are not subsets' first. Returns how many they are."""
    start, row = walk.starts[_SUBSET_SIZE + 1], walk.kinds + 1
    vowels = 0
    for index in range(RACK_SIZE):
        indices[index] = start + rack_class * row + walk.tiles[index]
        vowels += features.is_vowel[byte(walk.tiles[index])]
    indices[RACK_SIZE] = start + rack_class * row + walk.kinds
    indices[RACK_SIZE + 1] = start + CLASSES * row + vowels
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
def _list_weights(
    walk: Struct, features: Struct, ranks: Array, classes: Array, indices: Array
) -> None:
    for sample in range(len(ranks)):
        unrank(walk, ranks[sample] + walk.starts[RACK_SIZE], RACK_SIZE)
        count = _list_class_weights(walk, features, classes[sample], indices[sample])
        _list_subset_weights(walk, indices[sample], count)


@entry
def _learn(indices: Array, equities: Array, pairs: Array, snapshots: Array, total: Array) -> None:
    """`pairs` has each weight, followed by its variance. The weights are added to `total` after as
    many samples as each of `snapshots` says."""
    taken = 0
    for sample in range(len(equities) + 1):
        while taken < len(snapshots) and snapshots[taken] == sample:
            for weight in range(len(total)):
                total[weight] += pairs[2 * weight]
            taken += 1
        if sample < len(equities):
            _learn_sample(indices[sample], equities[sample], pairs)


@inline
def _learn_sample(own: Array, equity: float, pairs: Array) -> None:
    sums = float_pair(-equity, 1.0)  # how far the forecast is over, and its variance
    for first in range(0, _RACK_WEIGHTS, 4):  # by fours, so that fewer additions wait
        a, b = load_pair(pairs, own[first]), load_pair(pairs, own[first + 1])
        c, d = load_pair(pairs, own[first + 2]), load_pair(pairs, own[first + 3])
        sums = sums + ((a + b) + (c + d))
    precision = np.float32(1.0) / second_of(sums)
    precisions = float_pair(precision, precision)
    terms = side_by_side(precisions, precisions), side_by_side(sums, sums)
    for feature in range(_RACK_WEIGHTS // 2):
        left, right = own[feature], own[feature + _RACK_WEIGHTS // 2]
        _update(pairs, left, right, *terms)
        if left == right:  # equal tiles give a rack some weights twice, and each time counts
            _update(pairs, left, right, *terms)


@inline
def _update(pairs: Array, left: int, right: int, precisions: Any, sums: Any) -> None:
    """Two weights at once."""
    two = side_by_side(load_pair(pairs, left), load_pair(pairs, right))
    two = two - seconds(two) * precisions * with_firsts(two, sums)
    store_pair(pairs, left, left_of(two))
    store_pair(pairs, right, right_of(two))


@entry
def _sum_smaller(
    walk: Struct,
    features: Struct,
    classes: Array,
    weights: Array,
    table: Array,
    size: int,
    start: int,
    stop: int,
) -> None:
    """From the run that holds the rank `start`, up to the one that holds `stop`."""
    stop = begin_run(walk, stop, size)
    rank = begin_run(walk, start, size)
    while rank < stop:
        count = enter_run(walk, size)
        if size == RACK_SIZE:
            _sum_racks(walk, features, classes, weights, table, range(rank, rank + count))
        else:
            for pair in range(count):
                total = table[walk.smaller[0] + FIRST[pair]] + table[walk.smaller[0] + SECOND[pair]]
                table[rank + pair] += total
            for index in range(2, size):
                add_run(table, rank, walk.smaller[index], count, 1.0)
        leave_run(walk, size)
        rank += count


@inline
def _sum_racks(
    walk: Struct, features: Struct, classes: Array, weights: Array, table: Array, run: range
) -> None:
    """A run of full racks, in one pass. They also get the weights of `_list_class_weights`."""
    start, row, tiles = walk.starts[_SUBSET_SIZE + 1], walk.kinds + 1, walk.tiles
    vowels, skipped = start + CLASSES * row, walk.starts[RACK_SIZE]
    for index in range(2, RACK_SIZE):
        vowels += features.is_vowel[tiles[index]]
    for pair, rank in enumerate(run):
        first, second, own = FIRST[pair], SECOND[pair], start + classes[rank - skipped] * row
        subsets = table[walk.smaller[0] + first] + table[walk.smaller[0] + second]
        total = weights[vowels + features.is_vowel[first] + features.is_vowel[second]]
        total += weights[own + row - 1] + weights[own + first] + weights[own + second]
        for index in range(2, RACK_SIZE):
            subsets += table[walk.smaller[index] + pair]
            total += weights[own + tiles[index]]
        table[rank] = subsets + total
