"""Each figure and its standard error, against the saved games themselves."""

import itertools
import math

import numpy as np
import polars as pl
import pytest

from analysis.measure.blocks import Blocks
from analysis.measure.figures import FIGURES
from analysis.measure.formulas import bag_share, figures_of
from analysis.measure.shards import BatchTally
from cluster import api
from sim.leaves.samples import no_forecasts
from sim.search.engine import engine_for
from sim.selfplay.shard import Conditions, Extras, RackTables, SelfPlay
from tests.support.helpers import SMALL_GAME, game_with, measurement

GAMES, KOMI = 4000, 6.5


@pytest.fixture(scope="module")
def played():
    options = {"leaves": "none", "match_games": 100, "counts": "E=14,A=12", "komi": KOMI}
    return api.evaluate(games=GAMES, workers=0, **options, **SMALL_GAME)


def one_game(game, turns):
    """As a player would read them off the score sheet."""
    spread, scores = game["first_score"] - game["second_score"], turns["score"].to_list()
    leads = [sum(scores[:n:2]) - sum(scores[1:n:2]) - KOMI for n in range(2, len(scores) + 1, 2)]
    before_the_end = leads if len(scores) % 2 else leads[:-1]
    leaders = [lead > 0 for lead in [*before_the_end, spread] if lead]
    return {
        "mean_score": (game["first_score"] + game["second_score"] - KOMI) / 2,
        "turns": len(scores),
        "bingos_per_player": turns["is_bingo"].sum() / 2,
        "first_player_win_rate": (1 + np.sign(spread)) / 2,
        "opening_bingo_rate": float(turns["is_bingo"][0]),
        "late_bingos_per_game": turns.filter("is_bingo", pl.col("bag_size") <= 20).height,
        "lead_changes": sum(a != b for a, b in itertools.pairwise(leaders)),
        "comeback_rate": float(leads[(len(leads) - 1) // 2] * spread < 0),
    }


def test_figures_are_the_means_of_the_games_and_their_errors_are_those_of_means(played):
    by_game = played.moves.partition_by("game")
    own = pl.DataFrame(map(one_game, played.games.to_dicts(), by_game))
    for column in own:
        assert played[column.name] == pytest.approx(column.mean()), column.name
        error = column.std() / math.sqrt(GAMES)
        assert 0 < error == pytest.approx(played[f"{column.name}_se"], rel=0.2), column.name
    assert played["seat_win_rates"] == pytest.approx(
        [own["first_player_win_rate"].mean(), 1 - own["first_player_win_rate"].mean()]
    )


def test_every_figure_has_an_error(played):
    assert all(played[f"{key}_se"] is not None for key in FIGURES if key != "games")


def test_the_komi_is_the_middle_spread_of_the_game_without_one(played):
    spreads = played.games["first_score"] - played.games["second_score"] + KOMI
    assert played["komi"] == pytest.approx(spreads.median(), abs=2 * played["komi_se"])
    assert played["komi"] > KOMI + 3 * played["komi_se"]


def selfplay_of(seats=2, **conditions):
    game = game_with(seats=seats, **SMALL_GAME)
    tables = RackTables(game.leaves, no_forecasts(game.rules.tiles.kinds))
    return SelfPlay(engine_for(game), Conditions(game.values, 2, "test", 65, **conditions), tables)


@pytest.mark.parametrize("seats", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_errors_that_are_no_means_are_the_scatter_of_independent_batches(seats):
    selfplay, batches = selfplay_of(seats), []
    rules = selfplay.engine.rules
    for start in range(0, 60_000, 1000):
        tally = selfplay.play_shard(range(start, start + 1000)).tally
        batches.append(figures_of(measurement(tally, rules.tiles), "win", rules))
    for key in ("komi", "spread_sd", "luck_share", "rack_luck_share", "win_rate_per_point"):
        scatter = np.std([batch[key] for batch in batches], ddof=1)
        stated = np.mean([batch[f"{key}_se"] for batch in batches])
        assert scatter / stated == pytest.approx(1, abs=0.3), key


def test_the_bags_share_is_that_of_an_analysis_of_variance():
    deals, repeats = 400, 5
    selfplay = selfplay_of(players=("wavering",) * 2, bids="plain", repeats=repeats)
    shard = selfplay.play_shard(range(deals * repeats), Extras(rows=True))
    scores = shard.rows.games["scores"].reshape(deals, repeats, 2) / 1000
    within = scores.var(axis=1, ddof=1).mean()
    share, error = bag_share(Blocks(BatchTally.of(shard.tally)), repeats)
    assert share == pytest.approx(1 - within / scores.var(axis=(0, 1)).mean(), abs=0.003)
    assert 0 < error < 0.05 < share < 0.95
    first_racks = shard.rows.moves["rack"][shard.rows.moves["turn"] == 1]
    assert (first_racks.reshape(deals, repeats, -1) == first_racks[::repeats, None]).all()


def test_few_games_still_repeat_enough_deals_to_say_something():
    options = {"leaves": "none", "match_games": 2, "workers": 0, **SMALL_GAME}
    few, many = (api.evaluate(games=games, repeats=20, **options) for games in (20, 10_000))
    assert few["bag_share"] == pytest.approx(many["bag_share"], abs=3 * few["bag_share_se"])
    assert few["bag_share_se"] < 0.1


def test_a_player_with_no_leaves_is_even_with_herself_whatever_she_overlooks():
    result = api.evaluate(games=100, player="club", leaves="none", workers=0, **SMALL_GAME)
    assert (result["skill_win_rate"], result["skill_win_rate_se"]) == (0.5, 0)


def test_too_few_games_to_fit_the_tiles_show_no_luck_and_no_certainty():
    result = api.evaluate(games=8, match_games=2, leaves="none", workers=0, **SMALL_GAME).to_dict()
    assert (result["luck_share"], result["luck_share_se"]) == (0, 0.5)
