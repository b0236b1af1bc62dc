"""Whole-number tile sets, by simulated annealing on the fitted linear model."""

import numpy as np

from analysis.fair.belief import Belief
from analysis.fair.constraints import Constraints
from sim.rules.ruleset import Floats

# By hand: enough to find the best sets that brute force finds in small games, within a second.
_CHAINS, _STEPS, _TILES_PER_MOVE = 128, 3000, 3
_STRETCH = 100  # steps whose chances are drawn together, and after which the sets are noted


def whole_candidates(
    belief: Belief, constraints: Constraints, seed: int, most: int, steps: int = _STEPS
) -> list[Floats]:
    """Distinct sets with the least mean squared bid, the best first.

    They have the wanted total if any set was found that does, else the nearest total found.
    """
    random = np.random.default_rng(abs(seed))
    # A *set* here has a number for each group of tied tiles (`analysis.fair.ties`).
    basis, limits = constraints.basis, constraints.whole().grouped
    counts, weights = limits.counts, constraints.counts / constraints.counts.sum()
    unit = max(float(np.median(weights @ belief.jacobian**2)), 1e-9)  # one tile, one point off

    def excess(sets: Floats) -> Floats:
        return np.zeros(len(sets)) if limits.total is None else abs(sets @ counts - limits.total)

    at_zero, response = belief.bids_at(np.zeros(len(weights))), (belief.jacobian @ basis).T

    def cost(sets: Floats) -> Floats:
        return np.asarray((at_zero + sets @ response) ** 2 @ weights / unit + excess(sets))

    best = constraints.units(belief.best_values(constraints))
    start = np.clip(best.round(), limits.low, limits.high)
    sets = np.tile(start, (_CHAINS, 1))
    costs, seen = cost(sets), [sets.copy()]
    temperatures = np.geomspace(1.0, 0.005, steps)
    for stretch in np.split(temperatures, range(_STRETCH, steps, _STRETCH)):
        shape = len(stretch), _CHAINS
        moves, slack = np.zeros((*shape, len(counts))), random.exponential(size=shape)
        for _ in range(_TILES_PER_MOVE):  # moves of several tiles can keep the total
            moved = random.integers(len(counts), size=shape)
            moves[*np.indices(shape, sparse=True), moved] += random.integers(-1, 2, size=shape)
        for move, allowed in zip(moves, slack * stretch[:, None], strict=True):
            tried = np.minimum(np.maximum(sets + move, limits.low), limits.high)
            tried_costs = cost(tried)
            accepted = tried_costs - costs < allowed
            sets[accepted], costs[accepted] = tried[accepted], tried_costs[accepted]
        seen.append(sets.copy())
    distinct = np.unique(np.concatenate(seen) + 0.0, axis=0)
    distinct = distinct[excess(distinct) <= excess(distinct).min() + 1e-9]
    return list(distinct[np.argsort(cost(distinct), kind="stable")[:most]] @ basis.T)
