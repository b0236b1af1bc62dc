"""The certificate, and the study's use of it."""

from dataclasses import replace

import numpy as np
import pytest

from analysis.fair import certificate
from analysis.fair.search import ValueSearch
from analysis.fair.summary import summary
from analysis.measure.bids import Estimate
from analysis.options.stamp import stamp
from analysis.report.run_wording import run_verdict
from cluster.execution.collector import Collector
from cluster.execution.jobs import Job
from cluster.execution.local import LocalExecutor
from cluster.execution.tables import Tables
from sim.selfplay.tally import Tally
from tests.support.games import rng
from tests.support.helpers import commit_in, search_in


def estimate(means, se):
    return Estimate(np.array(means, dtype=float), se**2 * np.eye(len(means)))


def test_every_tile_must_lie_within_the_tolerance_on_both_sides():
    assert certificate.passes(estimate([0.9, -0.9], 0.01), 1, 1)
    for outlier in (1.1, -1.1, 0.99, -0.99):
        assert not certificate.passes(estimate([0, outlier], 0.01), 1, 1)


def test_intervals_hold_for_all_tiles_at_once():
    misses = abs(rng(0).normal(size=(20_000, 27))).max(axis=1)
    assert (misses > certificate.critical_value(27)).mean() == pytest.approx(0.049, abs=0.005)


def test_all_checks_and_looks_together_spend_the_risk_and_no_more():
    """The worst case: one tile is just outside the tolerance, and every other surely passes."""
    ends = np.array(certificate.looks(100))
    errors = rng(1).normal(size=(40_000, 20, len(ends))) * np.sqrt(np.diff(ends, prepend=0))
    errors = errors.cumsum(axis=2) / np.sqrt(ends)
    passed = (errors > [[certificate.look_margin(check)] for check in range(1, 21)]).any(axis=2)
    assert passed[:, 0].mean() == pytest.approx(0.025, abs=0.002)
    assert passed.any(axis=1).mean() == pytest.approx(certificate.risk_spent(20), abs=0.003)


@pytest.mark.parametrize(("outside", "most"), [([1.001], 0.035), ([1.001, -1.001], 0.005)])
def test_unfair_tiles_seldom_pass_however_many_fair_ones_there_are(outside, most):
    random, ends = rng(2), np.array(certificate.looks(100))
    truth, sd = np.pad(outside, (0, 27 - len(outside))), np.array([1.6] * 2 + [0.1] * 25)

    def is_passed():
        steps = random.normal(size=(len(ends), 27)) * np.sqrt(np.diff(ends, prepend=0))[:, None]
        means = truth + sd * steps.cumsum(axis=0) / ends[:, None]
        seen = (Estimate(mean, np.diag(sd**2 / end)) for mean, end in zip(means, ends, strict=True))
        return any(certificate.passes(bids, 1, 1, look) for look, bids in enumerate(seen))

    assert most / 2.5 * (len(outside) == 1) <= np.mean([is_passed() for _ in range(2000)]) < most


@pytest.fixture(scope="module")
def last_check(finished):
    """A converged run's study, its state just before its last games, and those games."""
    state = commit_in(finished).state
    before = replace(state, phase="search", rounds=state.rounds[:-1], final=None, outcome=None)
    return search_in(finished), replace(before, checks=0), state.final.tally


def test_only_a_check_that_was_planned_can_certify(last_check):
    study, before, tally = last_check
    assert study.advance(before, tally, None).outcome == "converged"
    unplanned = replace(before, step=replace(before.step, purpose="iteration"))
    assert study.advance(unplanned, tally, None).outcome is None


def test_games_that_just_pass_a_first_check_fail_a_second(last_check):
    study, before, tally = last_check
    bids = study.measure(tally).bids("win")
    reach = (abs(bids.mean) + certificate.look_margin(1) * bids.se).max()
    strict = ValueSearch(study.settings.changed(tolerance=reach + 1e-6), study.game)
    assert strict.advance(before, tally, None).outcome == "converged"
    assert strict.advance(replace(before, checks=1), tally, None).outcome is None


def played(study, state, earlier=None):
    batch = study.next_batch(state)
    job = Job(Tables(LocalExecutor()), study.game, batch, Collector(batch, earlier, None))
    while not job.is_done:
        job.submit_fit()
        if job.has_games_to_submit:
            job.submit_games(1)
        job.collect()
    return job.results.played


def test_a_check_ends_at_the_first_look_that_passes_and_resumes_there(last_check):
    study, before, _ = last_check
    long = replace(before, step=replace(before.step, games=4 * before.step.games))
    ended = played(study, long)
    assert ended.tally.games == certificate.looks(long.step.games)[0] < long.step.games
    assert study.advance(long, ended.tally, None).outcome == "converged"
    assert played(study, long, ended).tally.games == ended.tally.games


def test_no_check_ends_on_a_handful_of_games(last_check):
    study, before, _ = last_check
    loose = ValueSearch(study.settings.changed(tolerance=50), study.game)
    short = replace(before, step=replace(before.step, games=1000))
    assert played(loose, short).tally.games == 1000


def test_a_hopeless_check_is_given_up_and_still_counts(last_check):
    study, before, _ = last_check
    unfair = replace(before, step=replace(before.step, values=np.array(study.game.values)))
    tally = played(study, unfair).tally
    assert tally.games == certificate.looks(before.step.games)[0]
    after = study.advance(unfair, tally, None)
    assert (after.outcome, after.checks) == (None, 1)


def test_the_result_after_a_failed_check_has_the_leaves_that_played_it(last_check):
    study, before, _ = last_check
    strict = ValueSearch(study.settings.changed(tolerance=0.3), study.game)
    check = played(strict, before)
    after, leaves = strict.advance(before, check.tally, check.fitted), before.learner.model
    assert after.outcome is None
    assert after.learner.model.key != leaves.key
    assert strict.so_far(after).learner.model.weights == pytest.approx(leaves.weights, abs=1e-4)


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
    study = search_in(finished)
    state = replace(commit_in(finished).state, phase="leave check", matches={})
    assert study.advance(state, match_tally(0.495, 10_000), None).phase == "skill"
    doubted = study.advance(state, match_tally(0.49, 10_000), None)
    first, second = study.next_batch(state), study.next_batch(doubted)
    assert (second.games, second.rival) == (4 * first.games, first.rival)
    assert second.conditions.stream != first.conditions.stream
    for win_rate, is_warned in ((0.501, False), (0.49, True)):
        document = summary(
            study, study.advance(doubted, match_tally(win_rate, 40_000), None), stamp()
        )
        assert document["leave_check"]["win_rate"] == pytest.approx(win_rate)
        assert ("do not trust" in " ".join(run_verdict(document))) == is_warned
