"""The puzzle of "Bluffing in Scrabble", against the figures in that paper."""

import math

import pytest

from analysis.preendgame import summary
from tests.support.helpers import refusal, shared, simctl_json

RACKS = [extra + "EKNOSY".replace(missing, "") + "Z" for extra in "MD" for missing in "EKNOSY"]


def chances(moves):
    return {move["text"]: move["probability"] for move in moves}


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_the_equilibrium():
    result = simctl_json(
        *("preendgame", shared("games/bluffing_puzzle.gcg"), "--rack", "MKNOSYZ"),
        *("--lexicon", shared("lexica/nwl23.dawg"), "--racks", ",".join(RACKS)),
        *("--opponent-racks", "FJLLLQW", "--moves", "8K DITZ,H11 DITZ"),
    )
    assert (result["exact"], result["exploitability"], len(result["racks"])) == (True, 0, 12)
    for rack in result["racks"]:
        share = 2 / 3 if "M" in rack["rack"] else 1 / 3
        assert chances(rack["moves"]) == pytest.approx({"H11 DITZ": share, "8K DITZ": 1 - share})
    replies = {reply["after"]: chances(reply["moves"]) for reply in result["replies"]}
    blocks = replies["8K DITZ"]["N2 JELL"], replies["H11 DITZ"]["14B JELL"]
    assert blocks == pytest.approx((2 / 3, 2 / 3))
    draws = {draw["tiles"]: draw["value"] for draw in result["draws"]}
    assert draws == pytest.approx({"E": -1 / 3, "D": -1})
    lines = {", ".join(line["moves"]): line["scores"] for line in result["lines"]}
    assert lines["8K DITZ, 6F JAB, O3 MONKEYS"] == [569, 537]  # JAB is made by F6 JIVY
    assert lines["8K DITZ, N2 JELL, 15C DONKEYS"] == [508, 508]
    assert lines["H11 DITZ, 14B JELL, O3 MONKEYS"] == [511, 511]


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_a_better_play_in_the_other_lexicon():
    """The mover draws JL and wins by one point, where GOE is a word."""
    options = (
        *("preendgame", shared("games/bluffing_puzzle.gcg"), "--rack", "DENOSYZ"),
        *("--opponent-racks", "FKLLMQW", "--moves", "N8 ZEN", "--lexicon"),
    )
    result = simctl_json(*options, shared("lexica/csw24.dawg"))
    assert (result["value"], result["exact"]) == (1, True)
    assert "N8 ZEN is not a legal move" in refusal(*options, shared("lexica/nwl23.dawg"))


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_a_tie_without_a_bingo_that_the_paper_misses(monkeypatch):
    """The mover draws JL. MAGPIE finds the same score, which a hasty search does not."""
    monkeypatch.setattr(summary, "_LINE_SEARCHES", ((0, False), (math.inf, True)))
    result = simctl_json(
        *("preendgame", shared("games/bluffing_puzzle.gcg"), "--rack", "DEKOSYZ"),
        *("--lexicon", shared("lexica/nwl23.dawg"), "--opponent-racks", "FLLMNQW"),
        *("--moves", "I9 KIS"),
    )
    assert (result["value"], result["exact"]) == (0, True)
    assert [line["scores"] for line in result["lines"]] == [[546, 546]]
