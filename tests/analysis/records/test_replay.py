import pytest

from tests.support.helpers import DATA, SMALL, refusal, shared, simctl_json

GAME = (DATA / "game.gcg").read_text("utf-8")


def replay(tmp_path, text, *options, status=0, encoding="utf-8"):
    (path := tmp_path / "game.gcg").write_bytes(text.encode(encoding))
    return simctl_json("replay", path, *options, status=status)["games"][0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_a_record_with_every_kind_of_event(tmp_path, encoding):
    game = replay(tmp_path, GAME.replace("\n", "\r\n\r\n"), encoding=encoding)
    assert game["scores"] == [59, -2]
    assert (
        game["cgp"] == "15/15/15/15/15/15/7W7/3HELLO7/7R7/7l7/4QUIDS6/15/15/15/15 AEINRST/ 59/-2 1"
    )


def test_the_position_at_a_turn(tmp_path):
    after_the_phony = replay(tmp_path, GAME, "--turn", 3)["cgp"]
    assert after_the_phony.endswith("7l7/7D7/15/15/15/15 AIOOUXZ/AEIQSTU 8/24 1")
    assert "only 6 turns" in refusal("replay", DATA / "game.gcg", "--turn", 7)


@pytest.mark.parametrize(
    ("wrong", "found"), [("+9 8", (9, 8)), ("+9 9", (9, 8)), ("+8 18", (18, 8))]
)
def test_one_wrong_number_is_one_mismatch(tmp_path, wrong, found):
    [mismatch] = replay(tmp_path, GAME.replace("+8 8", wrong), status=1)["mismatches"]
    assert (mismatch["line"], mismatch["recorded"], mismatch["computed"]) == (5, *found)


def test_scoring_under_other_values(tmp_path):
    # With H at 2, L at 2 and U at 2: HELLO is 20, WORlD 8 and QUIDS 32.
    game = replay(tmp_path, GAME, "--values", "valett")
    assert (game["scores"], game["mismatches"]) == ([57, -2], [])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("8D HELLO", "8M HELLO", "line 4: 8M 'HELLO' does not fit"),
        ("W(O)RlD", "WARlD", "line 5: h7 WARlD covers"),
        (">max: - +0 8", ">ann: - +0 8", "line 13: 'ann' is neither"),
        (">max: - +0 8", ">max: -- -4 4", "line 13: there is no play"),
    ],
)
def test_impossible_records(tmp_path, old, new, cause):
    (path := tmp_path / "game.gcg").write_text(GAME.replace(old, new), "utf-8")
    assert cause in refusal("replay", path)


def test_real_games():
    paths = sorted(shared("games").glob("*.gcg"))
    polish = [path for path in paths if "polish" in path.name]
    games = simctl_json("replay", *(path for path in paths if path not in polish))["games"]
    games += simctl_json("replay", *polish, "--tiles", shared("tiles/magpie_polish.csv"))["games"]
    assert [game["mismatches"] for game in games] == [[]] * 55
    assert games[0]["scores"] == [476, 344]


@pytest.mark.usefixtures("in_process")
def test_saved_games_are_the_games_evaluated(tmp_path, finished):
    options = "--values", finished / "values.csv", "--leaves", finished / "leaves.klv2", *SMALL
    result = simctl_json(
        "evaluate", "--games", 40, "--save-games", tmp_path, "--sample", 40, *options
    )
    scores = [
        game["scores"] for game in simctl_json("replay", *tmp_path.glob("*.gcg"), *SMALL)["games"]
    ]
    assert sum(map(sum, scores)) / 80 == pytest.approx(result["mean_score"])
