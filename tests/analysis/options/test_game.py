"""The options that change the game: counts, and the blanks' rules."""

import itertools
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from cluster import api
from sim import multisets
from sim.leaves.classes import rack_classes
from sim.leaves.model import RackModel, expand
from sim.leaves.samples import FORECAST_UNIT
from sim.rules.ruleset import Rules
from tests.support import games
from tests.support.helpers import SMALL, SMALL_GAME, game_of, refusal, simctl, simctl_json

pytestmark = pytest.mark.usefixtures("in_process")

DEALT = {"counts": "?=2", "blanks": "dealt"}
RULES = {
    "counts": {"counts": "?=0,S=4, z=2"},
    "dealt": DEALT,
    "one more in the bag": {"counts": {"?": 3}, "blanks": "dealt"},
    "penalty": {"counts": ["?=2"], "blank_penalty": 30},
}


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES)
def test_the_reduced_bids_agree_with_the_plain_ones(rule):
    tiles = api.evaluate(games=30_000, workers=0, **RULES[rule], **SMALL_GAME).tiles
    tiles = tiles.filter(pl.col("drawn_by_winner") > 0.05)
    assert tiles.height >= 11
    for key in ("bid", "bid_spread"):
        assert ((tiles[key] - tiles[f"{key}_plain"]).abs() < 3 * tiles[f"{key}_plain_se"]).all()
        assert (tiles[f"{key}_se"] < tiles[f"{key}_plain_se"]).all()


@pytest.mark.slow
def test_a_dealt_blank_is_no_draw(tmp_path):
    saving = {"save_games": tmp_path, "sample": 30, "save_data": tmp_path}
    result = api.evaluate(games=4000, leaves="none", workers=0, **saving, **DEALT, **SMALL_GAME)
    for path in tmp_path.glob("*.gcg"):
        racks = [line.split()[1] for line in path.read_text().splitlines() if line[0] == ">"]
        assert [(len(rack), rack.count("?")) for rack in racks[:2]] == [(7, 1)] * 2
    openings = result.draws.filter(turn=0)
    assert set(openings.select("seat", "draw_size", "bag_size").rows()) == {(0, 6, 39), (1, 6, 33)}
    assert "?" not in openings["letter"]
    # The bag is still a fair trial: every letter comes as often as it is expected.
    sums = result.draws.group_by("letter").agg(pl.col("drawn", "expected").sum())
    assert ((sums["drawn"] - sums["expected"]).abs() < 4 * sums["expected"].sqrt() + 1).all()


def test_a_leave_is_the_mean_of_the_racks_that_the_bag_can_make_of_it():
    tiles = replace(games.tile_set("AEST", [5, 4, 3, 4, 2]), dealt=2)
    game, model = game_of(Rules(tiles), games.words_from("AEST"), [1] * 5), RackModel.untrained(5)
    model.weights[:] = games.rng(0).normal(0, 1, len(model.weights))
    leaves, forecasts = expand(model, rack_classes(game.lexicon, tiles), tiles)

    def rank(rack):
        return multisets.ranks(np.array([rack], dtype=np.uint8), 5)[0]

    for leave in ("?AEST", "?AAS", "SSST"):
        kept, bag = tiles.rack(leave), [t for t in range(4) for _ in range(tiles.counts[t])]
        for tile in set(kept) - {tiles.blank}:
            for _ in range(kept.count(tile)):
                bag.remove(tile)
        racks = [rank(kept + drawn) for drawn in itertools.combinations(bag, 7 - len(kept))]
        mean = forecasts[np.array(racks) - len(leaves)].mean() / FORECAST_UNIT
        assert leaves[rank(kept)] / 1000 == pytest.approx(mean, abs=1 / FORECAST_UNIT)


@pytest.mark.slow
def test_a_run_with_dealt_blanks_certifies_the_letters(tmp_path):
    out, _ = simctl(
        "launch",
        *SMALL,
        "--counts",
        "?=2",
        "--blanks",
        "dealt",
        "--tolerance",
        3,
        "--games",
        2000,
        "--out",
        tmp_path,
    )
    summary = api.resume(tmp_path, workers=0)
    assert summary["converged"]
    assert (summary["tiles"]["?"]["value"], summary["tiles"]["?"]["count"]) == (0, 2)
    assert "the blank has no bid" in out


@pytest.mark.slow
def test_the_penalty_is_for_each_blank_that_a_bingo_places(save):
    def score(rack, text, *options):
        cgp = f"{'15/' * 7}7a7/{'15/' * 6}15 {rack}/ 0/0 0"
        moves = simctl_json(
            "moves", cgp, "--top", 0, "--lexicon", words, "--counts", "?=3", *options
        )
        return {move["text"]: move["score"] for move in moves["moves"]}[text]

    words = save("AARDVARK\nARK\n")
    for rack, text, blanks in (
        ("ARDVARK", "8H aARDVARK", 0),
        ("?RDVAR?", "8H aaRDVARk", 2),
        ("R?", "8H aRk", 0),
    ):
        assert score(rack, text) - score(rack, text, "--blank-penalty", 15) == 15 * blanks


def test_counts_change_the_odds_and_stand_in_sweeps(save):
    assert (
        simctl_json("prob", "SS", "--counts", "?=0 s = 2", "--draw", 2)["words"][0]["draws"]
        == 96 * 95 / 2
    )
    text = "counts = '?=3,S=5'\nblanks = 'dealt'\n[grid]\n"
    text += "counts.s = [2, 6]\npin.B = ['C', 4]\nblank-penalty = [15]"
    cells = simctl_json("sweep", save(text, "sweep.toml"), "--dry-run")["cells"]
    assert [(cell["settings"]["counts"], cell["settings"]["pins"]) for cell in cells] == [
        ([["?", 3], ["s", count]], [["B", to]]) for count in (2, 6) for to in ("C", 4)
    ]
    assert cells[0]["axes"] == {"counts.S": 2, "pin.B": "C", "blank_penalty": 15}


@pytest.mark.parametrize("command", ["launch", "evaluate", "bench"])
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--counts S", "form S=2"),
        ("--counts S=2.5", "not a whole number"),
        ("--counts S=-1", "outside 0 to 250"),
        ("--counts S=2..4", "only `simctl design` takes a range"),
        ("--counts S=2,s=3", "both 2 and 3"),
        ("--counts Ä=1", "not a tile"),
        ("--counts ?=5", "at most 4"),
        ("--counts ?=1 --blanks dealt", "takes 2, and the set has 1"),
        ("--blanks hidden", "dealt"),
        ("--blank-penalty -5", "penalty"),
    ],
)
def test_bad_rules_are_refused(command, options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cause in refusal(command, *options.split())
