"""The panel's figures, against the games behind them."""

from dataclasses import replace

import numpy as np
import pytest

from analysis.design.model import Edge
from analysis.measure.skill import JUDGED, PAIRS, games_saved, games_to_tell, pair_result
from sim.records.replay import replay
from sim.selfplay.shard import SelfPlay
from tests.support import games
from tests.support.helpers import SMALL, read_gcg, simctl, simctl_json


@pytest.fixture(scope="module")
def match():
    random = games.rng(0)
    rules, words = games.variant("odd board", random)
    alike = games.random_selfplay(replace(rules, bingo_bonus=20), words, random, 1, 9)
    conditions = replace(alike.conditions, players=("static", "unlearned"))
    return SelfPlay(alike.engine, conditions, replace(alike.tables, rival=alike.tables.leaves))


def test_a_pairs_figures_are_those_of_its_games_scored_again(match, tmp_path):
    """With the same moves under other values and another bonus, as a design's model takes them."""
    rules, values = match.engine.rules, match.conditions.values
    terms = np.array([[*values, rules.bingo_bonus], [3, 0, 7, 1, 2, 0, 5, 1, 65]])
    spreads = np.zeros((2, 60))
    for number in range(60):
        match.play_shard(range(number, number + 1))
        (path := tmp_path / "game.gcg").write_text(games.transcript(match))
        record = read_gcg(path, rules.tiles)
        for row, (*some, bonus) in enumerate(terms):
            first, second = replay(record, replace(rules, bingo_bonus=bonus), some).scores
            spreads[row, number] = (first - second) * (-1) ** number / 1000
    tally, expected = match.play_shard(range(60)).tally, spreads.mean(axis=1) / spreads.std(axis=1)
    assert pair_result(tally)["separation"] == pytest.approx(expected[0])
    assert pair_result(tally)["win_rate"] == pytest.approx((np.sign(spreads[0]).mean() + 1) / 2)
    assert Edge.of(tally, terms[0]).separation(terms) == pytest.approx(expected)


def test_a_separation_varies_as_its_standard_error_says(match):
    results = [pair_result(match.play_shard(range(n, n + 60)).tally) for n in range(0, 9000, 60)]
    stated = np.mean([result["separation_se"] ** 2 for result in results]) ** 0.5
    assert np.std([result["separation"] for result in results]) == pytest.approx(stated, rel=0.15)


def pair(separation, error=0.01):
    return {"separation": separation, "separation_se": error}


def test_after_so_many_games_the_better_player_leads_19_times_in_20():
    count = round(games_to_tell(pair(0.26)))
    spreads = games.rng(0).normal(26, 100, (20_000, count))
    assert (spreads.sum(axis=1) > 0).mean() == pytest.approx(0.95, abs=0.005)
    assert games_to_tell(pair(0.01)) is None


def test_games_saved_leave_out_the_pair_for_leaves():
    before = dict.fromkeys(PAIRS, pair(0.3))
    after = {"words": pair(0.6), "finding": pair(1.2), "board": pair(0.3), "leaves": pair(0.1)}
    assert games_saved(before, after)[0] == pytest.approx(0.75)
    assert games_saved(before, after | {"board": pair(-0.1)}) is None


@pytest.mark.usefixtures("in_process")
def test_evaluate_reports_the_panel():
    line = "evaluate", *SMALL, "--games", 100, "--match-games", 2000, "--leaves", "none"
    result = simctl_json(*line)
    assert list(result["skill"]) == list(PAIRS)
    for name in JUDGED:
        assert result["skill"][name]["separation"] > 4 * result["skill"][name]["separation_se"]
    assert result["skill"]["leaves"]["win_rate"] == 0.5  # both have none
    assert result["skill"]["finding"]["win_rate"] == result["better_player_win_rate"]
    assert all(label in simctl(*line)[0] for label in PAIRS.values())


@pytest.mark.usefixtures("in_process")
def test_match_games_are_those_of_every_pair():
    result = simctl_json("evaluate", *SMALL, "--games", 10, "--match-games", 2000)
    assert all(0 < pair["win_rate_se"] < 0.015 for pair in result["skill"].values())


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("count", [2, 20])
def test_a_short_match_whose_pairs_all_end_alike_is_not_certain(count):
    result = simctl_json("match", "none", "none", *SMALL, "--games", count)
    assert (result["win_rate"], result["separation"]) == (0.5, 0)
    assert min(result["win_rate_se"], result["separation_se"]) > 1 / count - 1e-9
