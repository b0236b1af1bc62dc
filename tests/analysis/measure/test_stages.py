"""Bids by stage, the luck of whole racks, and the model of wins, each worked out another way."""

import numpy as np
import polars as pl
import pytest

from analysis.measure.stages import rack_luck_share
from cluster import api
from sim.jit import entry, new_struct
from sim.rules.tiles import ENGLISH
from sim.selfplay.recorders import stages
from sim.selfplay.recorders.ledger import DRAW
from sim.selfplay.tally import Tally
from tests.support import games
from tests.support.helpers import SMALL_GAME, measurement, standard


@pytest.mark.parametrize("seats", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_bids_by_stage_are_those_of_the_saved_draws(seats):
    result = api.evaluate(games=800, seats=seats, leaves="none", workers=0, **SMALL_GAME)
    assert [stage["bag"] for stage in result["stages"]] == [[35, 40], [15, 34], [8, 14], [1, 7]]
    scores = pl.concat_list(pl.col("^.*_score$"))
    lead = (seats * scores.list.get(pl.col("seat")) - scores.list.sum()) / (seats - 1)
    product = (pl.col("drawn") - pl.col("expected")) * lead
    for stage in result["stages"]:
        draws = result.draws.filter(pl.col("bag_size").is_between(*stage["bag"]))
        by_game = draws.join(result.games, on="game").group_by("letter", "game")
        sums = by_game.agg(pl.sum("drawn"), product=product.sum()).group_by("letter")
        total, squares = pl.sum("product"), (pl.col("product") ** 2).sum()
        figures = sums.agg(
            bid_spread=total / pl.sum("drawn"),
            bid_spread_se=(squares - total**2 / 800).sqrt() / pl.sum("drawn"),
        )
        for row in figures.to_dicts():
            assert stage["tiles"][row.pop("letter")] == pytest.approx(row)


@standard
@entry
def book(luck, early, late, sums, spread, number):
    stages.clear(luck)
    stages.book_draw(luck, early)
    stages.book_draw(luck, late)
    stages.add_game(luck, sums, spread, number)


def made_up_games(count, rack_weights, tile_weight):
    """One tile is drawn early and one late. Each has a forecast of deviation 10 and counts by its
    stage's weight; tile 0 also counts for the early drawer and against the late one."""
    random, tally = games.rng(count), Tally()
    luck, draws = (
        new_struct(standard(stages.STAGE_LUCK)),
        [new_struct(standard(DRAW)) for _ in range(2)],
    )
    for number in range(count):
        spread = random.normal(0, 20)
        for draw, bag, weight, sign in zip(draws, (80, 4), rack_weights, (1, -1), strict=True):
            draw["count"], draw["bag_size"], draw["expected"][:4] = 1, bag, 1 / 4
            draw["tiles"][0, 0], draw["forecasts"] = random.integers(4), random.normal(0, 10, 8)
            spread += weight * draw["forecasts"][0]
            spread += sign * tile_weight * ((draw["tiles"][0, 0] == 0) - 0.25)
        book(luck, *draws, tally.sums, np.array([spread, -spread]), number)
        tally.sums["games"] += 1
        tally.sums["blocks"]["games"][0] += 1
        tally.sums["blocks"]["spread_squared"][0] += spread**2
    return measurement(tally, ENGLISH)


@pytest.mark.parametrize(("rack_weights", "tile_weight"), [((0, 0), 0), ((1, 2), 0), ((0, 1), 40)])
def test_the_luck_of_racks_and_their_timing(rack_weights, tile_weight):
    explained = 100 * sum(w**2 for w in rack_weights) + 2 * tile_weight**2 * 3 / 16
    share = rack_luck_share(made_up_games(20_000, rack_weights, tile_weight))
    assert share == pytest.approx(explained / (explained + 400), abs=0.02)


def test_fitting_few_games_does_not_pass_for_luck():
    shares = [rack_luck_share(made_up_games(count, (0, 0), 0)) for count in range(60, 100)]
    assert np.median(shares) < 0.02  # in sample, eight weights would explain a tenth


def test_the_win_model_is_a_line_through_the_games_own_turns():
    random = games.rng(4)
    selfplay = games.random_selfplay(*games.variant("odd board", random), random, 1, 9)
    tiles, leaves, rows = selfplay.engine.rules.tiles, selfplay.tables.leaves, []
    for number in range(200):
        played, earlier = games.turns(selfplay, number), 0
        first, second = selfplay.state["game"]["seats"]["score"]
        for turn, (position, move, score) in enumerate(played):
            if bag := position.bag_size(tiles):
                leave = games.best_move(selfplay.engine, position, leaves).equity - score
                standing = position.scores[0] - position.scores[1] + score + leave - earlier
                miss = ((first - second) * (-1) ** turn - standing) / 1000
                rows.append((max(bag - len(move.placed), 0), miss))
                earlier = leave
    bags, misses = np.array(rows).T
    per_tile, last = np.polyfit(bags, (misses - misses.mean()) ** 2, 1)
    win_model = measurement(selfplay.play_shard(range(200)).tally, tiles).win_model
    found = win_model.drift, win_model.last_variance, win_model.tile_variance
    assert found == pytest.approx((misses.mean(), last, per_tile))
