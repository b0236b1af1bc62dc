"""Smoothed wins against whole ones, and where they are used."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from analysis.fair.search import ValueSearch
from analysis.fair.steps import Step
from analysis.measure.formulas import figures_of
from analysis.options.run import RunSettings
from analysis.play.batches import Learner
from analysis.play.smoothing import smoothed
from cluster import api
from sim.selfplay.recorders import curves
from sim.selfplay.shard import Extras, SelfPlay
from sim.selfplay.tally import REDUCED_WIN, Tally
from tests.analysis.measure.test_variance_reduction import GAMES, deviations, learned
from tests.support.helpers import SMALL_GAME, game_with, measurement

SHARDS, BANDWIDTH = 150, 1.0  # the widest, though so small a game would get less


def played(whole, smoothing):
    selfplay = SelfPlay(whole.engine, replace(whole.conditions, smoothing=smoothing), whole.tables)
    shards = (range(n * GAMES, (n + 1) * GAMES) for n in range(SHARDS))
    return [selfplay.play_shard(games, Extras(rows=True)) for games in shards]


@pytest.fixture(scope="module")
def both():
    selfplay = learned(game_with(**SMALL_GAME, leaves="learn"))
    return selfplay, played(selfplay, 0.0), played(selfplay, BANDWIDTH)


def measured(selfplay, shards):
    return measurement(sum((one.tally for one in shards), Tally()), selfplay.engine.rules.tiles)


def test_the_bids_are_those_of_whole_wins_with_less_noise(both):
    selfplay, *sides = both
    starts = range(0, SHARDS, 5)
    whole, smooth = (
        np.array([measured(selfplay, side[n : n + 5]).bids("win").mean for n in starts])
        for side in sides
    )
    assert abs(deviations(smooth - whole)).max() < 3.7
    whole, smooth = (measured(selfplay, side).bids("win") for side in sides)
    assert smooth.mean @ whole.mean == pytest.approx(whole.mean @ whole.mean, rel=0.015)
    assert (smooth.se**2 < 0.7 * whole.se**2).all()


def test_the_series_and_the_slope_are_those_of_the_kernel(both):
    """Each worked out from the games' rows, with no control variate."""
    selfplay, _, shards = both
    kinds, width = selfplay.engine.rules.tiles.kinds, BANDWIDTH * selfplay.conditions.spread_sd
    misses = []
    for shard in shards:
        games, draws = shard.rows.games, shard.rows.draws
        reach = (games["scores"][:, 0] - games["scores"][:, 1]) / 1000 / width
        outcomes = (norm.cdf(reach) - 0.5 + 2 * reach * norm.pdf(reach)) / 2**0.5
        outcomes = np.repeat(outcomes, np.diff(games["draws_stop"], prepend=0))
        outcomes *= np.where(draws["seat"], -1, 1)
        bag, drawn = draws["bag"][:, :kinds], draws["drawn"][:, :kinds]
        surprises = drawn - bag * (drawn.sum(axis=1) / bag.sum(axis=1))[:, None]
        slope = ((3 - 2 * reach**2) * norm.pdf(reach) / (2**0.5 * width)).sum()
        sums = shard.tally.sums
        series = sums["series"][REDUCED_WIN, :kinds] - outcomes @ surprises
        misses.append([*series, sums["density"][1] - slope])
    assert abs(deviations(np.array(misses))).max() < 3.7


def test_nothing_else_changes(both):
    selfplay, *sides = both
    whole, smooth = (measured(selfplay, side) for side in sides)
    assert whole.tally.signature == smooth.tally.signature
    for kind in ("win", False), ("spread", False), ("spread", True):
        np.testing.assert_array_equal(whole.bids(*kind).mean, smooth.bids(*kind).mean)
    before, after = (figures_of(one, "win", selfplay.engine.rules) for one in (whole, smooth))
    for key in "komi", "win_rate_per_point":
        assert after[key] == pytest.approx(before[key], abs=2 * after[f"{key}_se"])


@pytest.mark.parametrize("width", [curves.NARROW, 0.4, 0.75, BANDWIDTH])
def test_under_a_normal_spread_a_gain_as_large_as_the_blanks_counts_as_for_whole_wins(width):
    """By quadrature. The usual kernel of the fourth order would read up to 1% low."""
    curve, gain = np.rec.array([curves.matched(width)], curves.CURVE)[0], 0.4
    slope = norm.expect(lambda margin: curves.height.py_func(curve, margin))
    won = norm.expect(lambda margin: curves.smoothed_win.py_func(curve, margin), loc=gain)
    assert slope == pytest.approx(norm.pdf(0))
    assert won == pytest.approx(norm.cdf(gain) - 0.5, rel=2e-4)


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_the_narrow_curve_reads_the_density_of_a_tie_for_the_lead(seats):
    """With normal scores, by quadrature. The usual kernel of the fourth order is up to 0.3% low."""
    curve = np.rec.array([curves.matched(curves.NARROW)], curves.CURVE)[0]
    points, step = np.linspace(-7, 7, 701, retstep=True)
    score = norm(scale=(1 - 1 / seats) ** 0.5)  # so that a spread's deviation is 1
    best_other = (seats - 1) * score.pdf(points) * score.cdf(points) ** (seats - 2)
    density = score.pdf(points[:, None] + points) @ best_other * step  # of each margin
    heights = np.array([curves.height.py_func(curve, margin) for margin in points])
    assert heights @ density * step == pytest.approx(density[len(points) // 2], rel=0.0006)


def bandwidth(games=10_000, **changes):
    game = game_with(**changes)
    learner = Learner.untrained(game.rules.tiles.kinds)
    batch = learner.batch("", game.values, 0, games, None, "static")
    return smoothed(batch, game).conditions.smoothing


def test_the_bias_falls_with_the_standard_error_and_is_less_in_a_short_game():
    assert bandwidth() == bandwidth(100_000) == BANDWIDTH
    assert (bandwidth(1_600_000) / BANDWIDTH) ** 4 == pytest.approx(1 / 4)
    assert bandwidth(**SMALL_GAME) == pytest.approx(0.4)  # it has 40 tiles


@pytest.mark.parametrize(
    "changes", [{"seats": 3}, *({"player": name} for name in ("solver", "strong", "expert"))]
)
def test_wins_stay_whole_where_a_tie_is_special(changes):
    assert bandwidth(**changes) == 0


@pytest.mark.parametrize(
    "changes",
    [
        {"bingo_bonus": 80},
        {"values": dict.fromkeys("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1)},
        {"komi": [40]},
        {"komi": [-10]},
    ],
)
def test_wins_stay_whole_where_the_spread_is_lumpy_or_lopsided(changes):
    assert bandwidth(**changes) == 0


@pytest.mark.parametrize("changes", [{"bingo_bonus": 0}, {"bingo_bonus": 75}, {"komi": [14.5]}])
def test_the_usual_bonuses_and_komis_are_smoothed(changes):
    assert bandwidth(**changes) == BANDWIDTH


@pytest.mark.parametrize("phase", ["search", "final"])
def test_a_check_is_smoothed_by_the_most_games_that_it_may_take(phase):
    game = game_with(leaves="learn")
    search, step = ValueSearch(RunSettings(), game), Step(np.array(game.values), 400_000, "check")
    batch = search.next_batch(replace(search.start(), phase=phase, step=step))
    assert batch.conditions.smoothing == bandwidth(400_000) < BANDWIDTH


@pytest.mark.slow
def test_by_default_an_evaluation_plays_fewer_games_only_for_smoothed_bids():
    def evaluated(**options):
        return api.evaluate(workers=0, **SMALL_GAME, **options).to_dict()

    usual, by_spread = evaluated(), evaluated(objective="spread")
    assert (usual["games"], by_spread["games"]) == (64_000, 100_000)
    assert usual["skill"] == evaluated(games=100, match_games=5000)["skill"]
    assert by_spread["skill"]["words"] == evaluated(games=10_000)["skill"]["words"]
