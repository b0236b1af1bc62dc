"""What a run says of its result must hold: its intervals, and why it stopped."""

import json

import numpy as np
import pytest

from analysis.fair.belief import Belief
from analysis.fair.binding_limits import binding_limits
from analysis.fair.constraints import constraints_of
from analysis.measure.bids import Estimate
from analysis.options.run import RunSettings
from cluster import api
from sim.rules.ruleset import Rules
from tests.support import games
from tests.support.helpers import BRIEF, SMALL_GAME, Page, game_of, simctl

pytestmark = pytest.mark.usefixtures("in_process")


def summary_of(run):
    return json.loads((run / "summary.json").read_text())


def test_a_run_that_has_not_converged_gives_no_interval(tmp_path):
    out, _ = simctl(*BRIEF, "--iterations", 1, "--out", tmp_path)
    assert {tile["fair_value_interval"] for tile in summary_of(tmp_path)["tiles"].values()} == {
        None
    }
    assert "95% interval" not in out
    assert "lies in" not in Page(tmp_path / "report.html").text


@pytest.mark.slow
@pytest.mark.parametrize("tolerance", [8, 30])
def test_a_loose_runs_intervals_still_hold(finished, tolerance, tmp_path):
    loose = api.launch(out=tmp_path, tolerance=tolerance, games=1000, workers=0, **SMALL_GAME)
    assert loose["converged"]
    for name, tile in summary_of(finished)["tiles"].items():
        (low, high), (lowest, highest) = (
            tile["fair_value_interval"],
            loose["tiles"][name]["fair_value_interval"],
        )
        assert lowest <= high
        assert low <= highest


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"pins": "?=0"}, ["the pin ?=0", "the bag's total of 27"]),
        ({"min_value": 0, "max_value": 50}, ["the least value of 0", "the bag's total of 27"]),
        ({"min_value": 0, "max_value": 50, "pins": "A=1"}, ["the least value of 0", "the pin A=1"]),
        ({"pins": "?=C", "max_value": 50}, ["the pin ?=C"]),
        ({"min_value": -50}, []),
    ],
)
def test_only_the_limits_that_bind_are_named(given, expected):
    """In a game whose fair values are known: -8 for the blank, or all of them raised alike."""
    tiles, settings = games.tile_set("ABC", [6, 5, 4, 2]), RunSettings.of(given)
    game = game_of(Rules(tiles), ["AB"], [1, 1, 4, 0])
    jacobian = 2 * (np.eye(4) - np.array(tiles.counts) / tiles.total)
    fair = np.array([1.9, 2.0, 5.4, -8])
    limits = constraints_of(settings, game.rules, game.values)
    start = limits.nearest(np.array(game.values))
    belief = Belief(start, Estimate(jacobian @ (start - fair), np.eye(4) * 1e-4), jacobian, 1)
    belief = belief.moved(belief.best_values(limits), 100)
    assert sorted(binding_limits(belief, settings, game)) == sorted(expected)


@pytest.mark.slow
def test_a_run_with_no_limits_neither_gives_up_nor_blames_them(tmp_path):
    """With so large a bonus, steps once taught the solver that the blank's bid could not fall."""
    run = api.launch(out=tmp_path, bingo_bonus=500, tolerance=10, workers=0, **SMALL_GAME)
    assert (run["converged"], run["binding_limits"]) == (True, [])


def test_a_bid_that_does_not_respond_is_not_the_totals_fault():
    tiles = games.tile_set("ABC", [6, 5, 4, 2])
    jacobian = np.diag([2.0, 2, 2, 0]) - np.outer([1, 1, 1, 0], [12, 10, 8, 0]) / 15
    belief = Belief(
        np.array([1.0, 1, 4, 0]), Estimate(np.array([-2.0, -2, -2, 15]), np.eye(4)), jacobian, 1
    )
    assert binding_limits(belief, RunSettings(), game_of(Rules(tiles), ["AB"], belief.values)) == []


@pytest.mark.slow
def test_rounding_moves_the_bids_as_the_run_says(finished, save):
    summary = summary_of(finished)
    same = {"games": 20_000, "leaves": finished / "leaves.klv2", "board": SMALL_GAME["board"]}
    exact = api.evaluate(
        tiles=SMALL_GAME["tiles"], values=finished / "values.csv", workers=0, **same
    )
    whole = "\n".join(f"{name},{round(tile['value'])}" for name, tile in summary["tiles"].items())
    rounded = api.evaluate(tiles=SMALL_GAME["tiles"], values=save(whole), workers=0, **same)
    said = np.array(list(summary["rounding"].values()))
    moved = (rounded.tiles["bid_spread"] - exact.tiles["bid_spread"]).to_numpy()
    assert np.linalg.norm(moved - said) < 0.5 * np.linalg.norm(moved)
