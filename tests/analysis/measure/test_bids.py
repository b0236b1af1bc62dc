"""The estimator on a toy game whose bids are known.

Each seat has three turns. Each draws from a full bag and scores the tiles' points, plus a flat sum
for each tile. Lots decide who draws three tiles a turn and who two, so winners draw more of
everything.
"""

import functools

import numba
import numpy as np
import pytest
from scipy.stats import norm

from analysis.fair.certificate import critical_value
from analysis.measure.results import letter_table
from sim.jit import new_struct
from sim.play.result import RESULT
from sim.rules.ruleset import Rules
from sim.selfplay.recorders import ledger as ledger_module
from sim.selfplay.recorders import totals
from sim.selfplay.recorders.ledger import LEDGER, VERSIONS
from sim.selfplay.tally import BLOCKS, Tally
from sim.shape import Shape
from tests.support.games import tile_set
from tests.support.helpers import measurement

TILES = tile_set("ABC", [20, 12, 6, 2])
POINTS = np.array([0.0, -2.0, 1.0, 9.0])  # they average zero over the bag
FLAT, NOISE, TURNS = 8.0, 18.0, 3
VARIANCE = np.average(POINTS**2, weights=TILES.counts)


@functools.cache
def toy_game(seats):
    kernels, add_result = Shape(seats=seats).of((ledger_module, totals.add_result))

    @numba.njit
    def play(ledger, result, sums, counts, games, seed):
        np.random.seed(seed)
        pool, draw = np.repeat(np.arange(len(counts)), counts), ledger.draw
        for number in range(games):
            kernels.open_ledger(ledger)
            busier, scores = np.random.randint(seats), np.zeros(seats)
            usage = np.zeros((seats, len(draw.expected)))
            for turn in range(seats * TURNS):
                seat = turn % seats
                draw.seat, draw.count, draw.bag_size = seat, 2 + (seat == busier), len(pool)
                draw.expected[: len(counts)], draw.left = counts * draw.count / len(pool), 1.0
                draw.leads[:] = scores[seat] - np.roll(scores, -seat)[1:]
                for version in range(VERSIONS):
                    for place in range(draw.count):  # a shuffle, only as far as the draw goes
                        other = np.random.randint(place, len(pool))
                        pool[place], pool[other] = pool[other], pool[place]
                    draw.tiles[: draw.count, version] = pool[: draw.count]
                    draw.forecasts[version] = 0.7 * POINTS[pool[: draw.count]].sum() + 3  # poor
                for tile in draw.tiles[: draw.count, 0]:
                    scores[seat] += POINTS[tile] + FLAT
                    usage[seat, tile] += 1
                kernels.book_draw(ledger)
            scores += NOISE * np.random.randn(seats)
            for seat in range(seats):
                others = np.roll(scores, -seat)[1:]
                result.spreads[seat] = scores[seat] - others.mean()
                result.margins[seat] = scores[seat] - others.max()
                result.wins[seat] = result.margins[seat] > 0
            kernels.balance_ledger(ledger, result)
            usage = (seats * usage - usage.sum(axis=0)) / (seats - 1)
            kernels.close_ledger(ledger, sums, result, usage)
            sums.games += 1
            sums.blocks[number % BLOCKS].games += 1
            add_result(result, ledger, sums.blocks[number % BLOCKS])

    return play


def measure(games, seed, seats=2):
    shape = Shape(seats=seats)
    ledger, result, tally = *map(new_struct, shape.of((LEDGER, RESULT))), Tally.empty(shape)
    ledger_module.set_up(ledger, Rules(TILES, seats=seats), 35, 0, 0)
    toy_game(seats)(ledger, result, tally.sums, np.array(TILES.counts), games, seed)
    return measurement(tally, TILES)


def shrink(seats):
    """A draw of k from B without replacement has (B - k) / (B - 1) of k lone draws' covariance."""
    return (2 * 38 * (seats - 1) + 3 * 37) / 39 / (2 * seats + 1)


TRUE_SPREAD_BIDS = POINTS * shrink(2)


@pytest.fixture(scope="module", params=[2, 4])
def large(request):
    return measure(150_000, 0, request.param)


def test_raw_counts_mislead_and_bids_do_not(large):
    table = letter_table(large, POINTS)
    assert (table["drawn_by_winner"] > table["drawn_by_loser"]).all()
    for reduced in (True, False):
        bids = large.bids("spread", reduced)
        assert (abs(bids.mean - POINTS * shrink(large.seats)) < 3.5 * bids.se).all()
        assert bids.se.max() < 0.12


def test_win_bids_are_in_points(large):
    """Scores are all but normal. With four seats, each point buys more wins than the last."""
    seats, scores = large.seats, np.linspace(-150, 200, 3501)
    deviation = (NOISE**2 + 2.5 * TURNS * shrink(seats) * VARIANCE) ** 0.5

    def wins(gain):
        """By seat, of which the first is the busier one."""
        means = np.array([TURNS * FLAT, *[0] * (seats - 1)])[:, None]
        below = norm.cdf(scores, means, deviation)
        others_below = below.prod(axis=0) / below
        return (norm.pdf(scores, means + gain, deviation) * others_below).sum(axis=1) / 10

    per_point = wins(0.5) - wins(-0.5)
    gains = np.average(list(map(wins, POINTS)), 1, [3 * 37, *[2 * 38] * (seats - 1)])
    true_bids = shrink(seats) * (gains - np.average(gains, 0, TILES.counts)) / per_point.mean()
    for reduced in (True, False):
        assert large.win_rate_per_point(reduced)[0] == pytest.approx(per_point.mean(), rel=0.02)
        bids = large.bids("win", reduced)
        assert (abs(bids.mean - true_bids) < 3.5 * bids.se + 0.01 * abs(POINTS)).all()


def test_the_jacobian_is_the_true_one(large):
    expected = shrink(large.seats) * (np.eye(4) - np.array(TILES.counts) / TILES.total)
    np.testing.assert_allclose(large.jacobian, expected, atol=0.03)


def test_the_luck_share_is_the_true_one(large):
    """Of a seat's score: its tiles' points, the noise, and whether she is the busier one."""
    seats = large.seats
    luck = TURNS * (2 + 1 / seats) * shrink(seats) * VARIANCE
    expected = luck / (luck + NOISE**2 + (TURNS * FLAT) ** 2 / seats)
    assert large.luck_share == pytest.approx(expected, abs=0.003)
    assert large.reduced_luck_share == pytest.approx(expected, abs=0.003)


@pytest.mark.slow
def test_intervals_cover_at_their_stated_rate():
    batches = [measure(400, seed) for seed in range(1, 601)]
    for objective in ("spread", "win"):
        for reduced in (True, False):
            estimates = [batch.bids(objective, reduced) for batch in batches]
            misses = np.array([abs(bids.mean - TRUE_SPREAD_BIDS) / bids.se for bids in estimates])
            assert (misses < 1.96).mean() == pytest.approx(0.95, abs=0.015)
            assert (misses < critical_value(4)).all(axis=1).mean() > 0.93
