"""`--play`: a move that is tried gives the position that a record of it would."""

import itertools

import pytest

from cluster import api
from tests.support.helpers import refusal, simctl
from tests.support.saved_records import some

EMPTY = f"{'15/' * 14}15"
MOVES = "moves", "--leaves", "none"


@pytest.mark.slow
def test_each_recorded_move_leads_to_the_records_next_position(saved):
    for path in some(saved, 3):
        turns = api.review(path, player="static", endgame_time=0.01)["games"][0]["turns"]
        for number, (turn, following) in enumerate(itertools.pairwise(turns)):
            result = api.moves(path, turn=number, play=turn["played"], leaves="none")
            shown = [result[key] for key in ("turn", "mover", "rack", "cgp")]
            assert shown == [following[key] for key in ("turn", "player", "rack", "cgp")]
        assert "the game is over" in refusal(
            *MOVES, path, "--turn", len(turns) - 1, "--play", turns[-1]["played"]
        )


@pytest.mark.slow
def test_an_endgames_line_can_be_played_on(saved):
    def with_a_long_line(path):
        turns = api.review(path, player="static", endgame_time=0.01)["games"][0]["turns"]
        turn = next(one["turn"] - 1 for one in turns if one["method"] != "equity")
        return path, turn, api.endgame(path, turn=turn)

    solved = map(with_a_long_line, some(saved, 20))
    path, turn, whole = next(one for one in solved if len(one[2]["line"]) > 2)
    for made in (1, 2):
        rest = api.endgame(path, turn=turn, play=whole["line"][:made])
        own, other = rest["scores"][:: (-1) ** made]
        assert own - other == pytest.approx(whole["scores"][0] - whole["scores"][1])


def test_playing_on_from_a_written_position():
    cgp, plays = f"{EMPTY} DINNVWY/ADEEGIL 0/0 0", ["--play", "8D WINDY"]
    out, _ = simctl(*MOVES, cgp, *plays)
    assert "After 8D WINDY: the mover holds ADEEGIL at 0 to 32, with 81 in the bag." in out
    plays += ["--play", "exchange GIL"]
    assert "only NV is known of it: give it with --rack" in refusal(*MOVES, cgp, *plays)
    assert "holds AEJNOSV at 32 to 0" in simctl(*MOVES, cgp, *plays, "--rack", "AEJNOSV")[0]
    assert "the mover kept NV" in refusal(*MOVES, cgp, *plays, "--rack", "AEIRSTT")
    assert "the other player kept" in refusal(*MOVES, cgp, *plays[:2], "--rack", "AEIRSVV")


def test_replay_tries_a_phony_too(save):
    path = save(">kim: CEHLORT 8D CHORTLE +80 80\n#rack2 AADINSW\n", "game.gcg")
    [game] = api.replay(path, play=["K5 WANS", "pass"])["games"]
    assert "/10W4/10A4/10N4/3CHORTLES4/" in game["cgp"]
    assert game["cgp"].split()[1:4] == ["ADI/", "27/80", "1"]


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("8D WINDS", "the mover holds DINNVWY, and lacks S"),
        ("8d windy", "write a blank as a small letter"),
        ("8H VYN", "built-in lacks VYN"),
        ("1A WINDY", "does not cover"),
        ("8M WINDY", "does not fit on the board"),
        ("WINDY", "is not a move such as"),
        ("exchange Q", "lacks Q"),
        ("-Q", "lacks Q"),
    ],
)
def test_a_move_that_cannot_be_made(move, cause):
    assert cause in refusal(*MOVES, f"{EMPTY} DINNVWY/ADEEGIL 0/0 0", "--play", move)
