"""What a tile counts if it is left on a rack."""

import numpy as np
import pytest

from cluster import api
from tests.support.helpers import (
    SMALL,
    SMALL_GAME,
    refusal,
    simctl_json,
)

pytestmark = pytest.mark.usefixtures("in_process")

VALUES = "?,-17\nA,1\nD,2\nE,1\nI,1\nN,1\nO,1\nR,1\nS,-3\nT,1\nV,4\nZ,10"


@pytest.fixture
def negative(save):
    """Options for the small game with a blank and an S of less than nothing."""
    return {**SMALL_GAME, "values": save(VALUES, "values.csv"), "leaves": "none", "workers": 0}


@pytest.mark.slow
def test_games_end_by_going_out(negative):
    usual, signed = (api.evaluate(games=2000, leftover=r, **negative) for r in (None, "signed"))
    assert (usual["leftover"], signed["leftover"]) == ("zero", "signed")
    assert usual["stuck_game_rate"] < signed["stuck_game_rate"] / 2


def test_games_with_no_negative_value_are_the_same_under_both_rules():
    zero, signed = (api.bench(games=300, leftover=r, **SMALL_GAME) for r in ("zero", "signed"))
    assert zero["signature"] == signed["signature"]


@pytest.mark.parametrize(("rule", "gain"), [("zero", 2 * 4), ("signed", 2 * (4 - 17))])
def test_going_out_against_a_blank(rule, gain, save):
    counts = "?=1,A=2,D=1,E=2,I=2,N=2,O=1,R=2,S=1,T=2,V=1,Z=0"
    game = "--counts", counts, "--values", save(VALUES, "values.csv"), "--leftover", rule, *SMALL
    words = "--lexicon", save("aa\ndetainer\nration\nrations")
    board = "DETAINER1/9/9/9/2RATION1/9/9/9/9"
    best = simctl_json("moves", f"{board} S/?V 0/0 0", *game, *words)["moves"]
    [play] = [move for move in best if move["kind"] == "play"]
    assert play["equity"] == play["score"] + gain
    line = simctl_json("endgame", f"{board} S/?V 0/0 5", *game, *words)
    held = 4 if rule == "zero" else 4 - 17 + 3  # by passing, which ends the game
    assert line["value"] == max(play["score"] + gain, held)


def test_another_rule_is_refused():
    assert "is not zero or signed" in refusal("bench", "--leftover", "absolute")
    assert "is not zero or signed" in refusal("launch", "--leftover", "absolute")


@pytest.mark.slow
def test_reduced_and_plain_bids_agree_with_negative_values(negative):
    tiles = api.evaluate(games=30_000, **negative | {"leaves": "learn"}).tiles
    for bid in ("bid", "bid_spread"):
        gaps = (tiles[bid] - tiles[f"{bid}_plain"]) / tiles[f"{bid}_plain_se"]
        assert np.abs(gaps.to_numpy()).max() < 3
