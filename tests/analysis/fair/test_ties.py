"""Values that are tied to each other, against general solvers."""

import itertools

import numpy as np
import pytest
from scipy.optimize import minimize

from analysis.fair.annealing import whole_candidates
from analysis.fair.belief import Belief
from analysis.fair.constraints import constraints_of
from analysis.measure.bids import Estimate
from analysis.options.run import RunSettings
from sim.rules.ruleset import Rules
from tests.support import games
from tests.support.helpers import refusal

TILES = games.tile_set("ABCD", [6, 4, 3, 2, 1])


START = np.array([1.0, 2, 3, 4, 0])


def tied(pins, **settings):
    return constraints_of(RunSettings.of({"pins": pins, **settings}), Rules(TILES), START)


def belief_of(seed):
    random = games.rng(seed)
    jacobian = 2 * np.eye(5) + random.normal(0, 0.2, (5, 5))
    return Belief(START, Estimate(random.normal(0, 3, 5), 0.1 * np.eye(5)), jacobian, 1)


@pytest.mark.parametrize("seed", range(5))
def test_tied_values_are_the_best_that_a_general_solver_finds(seed):
    belief, limits = belief_of(seed), tied(["B=C", "D = 1.5*A", "A=0..2"], min_value=-1)
    equations = [
        {
            "type": "eq",
            "fun": lambda v: [v[1] - v[2], v[3] - 1.5 * v[0], TILES.counts @ (v - START)],
        }
    ]
    bounds = [(0, 2), *[(-1, None)] * 4]
    best = minimize(
        lambda v: TILES.counts @ belief.bids_at(v) ** 2,
        START,
        bounds=bounds,
        constraints=equations,
        tol=1e-12,
    )
    inside = belief.moved(limits.nearest(START), 100)
    solution = inside.solution(limits)
    np.testing.assert_allclose(solution.mean, best.x, atol=0.01)
    assert solution.se[3] == pytest.approx(1.5 * solution.se[0])
    values = limits.nearest(solution.mean)
    assert (values[1], 2 * values[3]) == (values[2], pytest.approx(3 * values[0], abs=1e-9))


@pytest.mark.parametrize("seed", range(3))
def test_tied_whole_numbers_equal_brute_force(seed):
    belief, limits = (
        belief_of(seed),
        tied("A=B/2,C=D", integer=True, min_value=0, max_value=6, total="free"),
    )
    sets = [
        np.array([a, 2 * a, c, c, blank])
        for a, c, blank in itertools.product(range(4), range(7), range(7))
    ]
    best = min(sets, key=lambda values: TILES.counts @ belief.bids_at(values) ** 2)
    np.testing.assert_array_equal(whole_candidates(belief, limits, seed, 1)[0], best)


@pytest.mark.parametrize(
    ("pins", "expected"),
    [
        (["A=B=C", "C=2"], [2, 2, 2]),
        (["A=3*B", "A=10"], [10, 3.333]),
        (["a=2b", "B=C*2", "C=0,5"], [2, 1, 0.5]),
        ({"A": "B/4", "B": 6}, [1.5, 6]),
    ],
)
def test_ways_to_write_a_tie(pins, expected):
    assert tied(pins).nearest(START)[: len(expected)].tolist() == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--pin B=2*C --pin C=B", "C=B contradicts the others"),
        ("--pin B=C --pin B=3 --pin C=4", "no value for B and C"),
        ("--pin Q=2*Z --pin Z=9 --max-value 15", "no value for Q and Z"),
        ("--pin Q=2*Z --pin Q=9 --integer", "no whole number for Q and Z"),
        ("--pin Q=0*Z", "must be above 0"),
        ("--pin Q=Z+1", "not of the form"),
        ("--pin Q=Ä", "nor a tile"),
        ("--pin Q=12..8", "no number lies between"),
    ],
)
def test_contradictory_ties_are_refused(options, cause, tmp_path):
    assert cause in refusal("launch", *options.split(), "--out", tmp_path / "run")
