"""The certificate, and the study's use of it."""

from dataclasses import replace

import numpy as np
import pytest

from analysis import certificate
from analysis.bids import Estimate
from analysis.experiments.study import Study
from analysis.results import summary, verdict
from cluster.store.run import RunDirectory
from sim.selfplay.tally import Tally
from tests.games import rng


def estimate(means, se):
    return Estimate(np.array(means, dtype=float), se**2 * np.eye(len(means)))


def test_every_tile_must_lie_within_the_tolerance_on_both_sides():
    assert certificate.passes(estimate([0.9, -0.9], 0.01), 1, 1)
    for outlier in (1.1, -1.1, 0.99, -0.99):
        assert not certificate.passes(estimate([0, outlier], 0.01), 1, 1)


def test_intervals_hold_for_all_tiles_at_once():
    misses = abs(rng(0).normal(size=(20_000, 27))).max(axis=1)
    assert (misses > certificate.critical_value(27)).mean() == pytest.approx(0.049, abs=0.005)


def test_all_checks_together_spend_the_risk_and_no_more():
    misses = abs(rng(1).normal(size=(20_000, 40, 3))).max(axis=2)
    limits = [certificate.critical_value(3, check) for check in range(1, 41)]
    assert (misses > limits).any(axis=1).mean() == pytest.approx(0.048, abs=0.005)


@pytest.fixture(scope="module")
def last_check(finished):
    """A converged run's study, its state just before its last games, and those games."""
    directory = RunDirectory(finished)
    state = directory.last_commit().state
    before = replace(state, phase="search", rounds=state.rounds[:-1], final=None, outcome=None)
    return directory.study(), replace(before, checks=0), state.final.tally


def test_only_a_check_that_was_planned_can_certify(last_check):
    study, before, tally = last_check
    assert study.advance(before, tally, None).outcome == "converged"
    unplanned = replace(before, step=replace(before.step, purpose="iteration"))
    assert study.advance(unplanned, tally, None).outcome is None


def test_games_that_just_pass_a_first_check_fail_a_second(last_check):
    study, before, tally = last_check
    bids = study.measure(tally).bids("win")
    reach = (abs(bids.mean) + certificate.critical_value(len(bids.mean), 1) * bids.se).max()
    strict = Study(study.settings.model_copy(update={"tolerance": reach + 1e-6}), study.game)
    assert strict.advance(before, tally, None).outcome == "converged"
    assert strict.advance(replace(before, checks=1), tally, None).outcome is None


def test_each_check_plays_fresh_games(last_check):
    study, before, _ = last_check
    states = [replace(before, rounds=before.rounds[:count]) for count in range(3)]
    states += [replace(before, phase=phase) for phase in ("warm-up", "final", "skill")]
    assert len({study.next_batch(state).conditions.stream for state in states}) == 6


def match_tally(win_rate, games):
    """A fifth of the pairs are won or lost whole."""
    tally = Tally()
    tally.sums["games"], tally.sums["pair_wins"] = games, (win_rate - 0.5) * games
    tally.sums["pair_wins_squared"] = games / 10
    return tally


def test_leaves_that_seem_to_lose_are_tried_again_on_more_games(finished):
    directory = RunDirectory(finished)
    study = directory.study()
    state = replace(directory.last_commit().state, phase="leave check", matches={})
    assert study.advance(state, match_tally(0.495, 10_000), None).phase == "skill"
    doubted = study.advance(state, match_tally(0.49, 10_000), None)
    first, second = study.next_batch(state), study.next_batch(doubted)
    assert (second.games, second.rival) == (4 * first.games, first.rival)
    assert second.conditions.stream != first.conditions.stream
    for win_rate, is_warned in ((0.501, False), (0.49, True)):
        document = summary(study, study.advance(doubted, match_tally(win_rate, 40_000), None))
        assert document["leave_check"]["win_rate"] == pytest.approx(win_rate)
        assert ("do not trust" in " ".join(verdict(document))) == is_warned
