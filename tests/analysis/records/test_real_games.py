"""Real games and positions on which the defaults once gave wrong answers."""

import pytest

from tests.support.helpers import refusal, shared, simctl, simctl_json


@pytest.fixture
def cases(monkeypatch):
    monkeypatch.chdir(folder := shared("cases/defaults"))
    return folder


@pytest.fixture
def nwl23(tmp_path, monkeypatch):
    """The only lexicon that can be found by its name."""
    (tmp_path / "nwl23.dawg").symlink_to(shared("lexica/nwl23.dawg"))
    monkeypatch.setenv("SIMCTL_LEXICA", str(tmp_path))
    return "--lexicon", "NWL23", "--leaves", shared("leaves/NWL23.klv2")


def test_an_endgame_that_names_its_lexicon(cases, request):
    cgp = (cases / "names-nwl23-endgame.cgp").read_text()
    assert "names the lexicon" in refusal("endgame", cgp)
    request.getfixturevalue("nwl23")
    result = simctl_json("endgame", cgp)
    assert (result["value"], result["exact"], result["lexicon"]) == (1, True, "nwl23.dawg")


def test_a_record_that_names_none():
    assert "--lexicon" in refusal("review", shared("games/macondo__doug_v_emely.gcg"))


@pytest.mark.slow
def test_endgames_of_real_games(nwl23):
    files = (shared(f"games/macondo__noah_vs_{name}.gcg") for name in ("mishu", "peter"))
    games = simctl_json("review", *files, *nwl23, "--player", "static")["games"]
    mishu, peter = (game["turns"] for game in games)
    turn = mishu[28 - 1]
    assert (turn["best"].split()[1], turn["played"].split()[1]) == ("CARLE", "WAD")
    assert (turn["final_spread"], turn["final_spread"] + turn["loss"]) == (-1, 9)
    assert (peter[32 - 1]["loss"], peter[32 - 1]["method"]) == (0, "exact")


@pytest.mark.usefixtures("cases")
def test_a_record_from_another_board():
    assert "do not fit" in refusal("review", "wwf-first-10-turns.gcg", "--lexicon", "built-in")


@pytest.mark.usefixtures("cases")
def test_a_record_whose_lexicon_is_not_there(nwl23):
    files = shared("games/macondo__issue_476.gcg"), "french.gcg"
    result = simctl_json("review", *files, *nwl23[2:], "--player", "static", status=1)
    assert [game["file"] for game in result["games"]] == [str(files[0])]
    assert [row["file"] for row in result["skipped_files"]] == ["french.gcg"]


def test_files_as_other_programs_write_them(cases):
    cgp = (cases / "last-move-score.cgp").read_text()
    assert "warning" not in simctl("moves", cgp, "--leaves", "none")[1]
    for name in ("unsigned.gcg", "spaced.gcg"):
        assert simctl_json("replay", name)["games"][0]["scores"] == [66, 13]
