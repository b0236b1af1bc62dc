"""`moves` by default, and the words that a position or a record is judged with."""

import os
import shutil

import pytest

from cluster import api
from cluster.execution.learning_key import learning_key
from tests.support.helpers import (
    ROOT,
    SMALL,
    SMALL_GAME,
    game_with,
    python,
    refusal,
    simctl,
    simctl_json,
    without_command,
)
from tests.support.saved_records import some

EMPTY = f"{'15/' * 14}15"
MOVES = "moves", "--leaves", "none"
GAME = "#player1 kim Kim\n#player2 lee Lee\n>kim: CEHLORT 8D CHORTLE +80 80\n#rack2 AADINSW\n"


@pytest.mark.slow
def test_moves_keeps_the_blank_and_the_s():
    cgp = f"{EMPTY} ?SUUVVI/ 0/0 0"
    assert api.moves(cgp)["moves"][0]["text"] == "exchange UUVV"
    assert api.moves(cgp, leaves="none")["moves"][0]["kind"] == "play"


@pytest.mark.slow
def test_moves_and_review_agree_and_say_how_their_turns_differ(saved):
    [path] = some(saved, 1)
    for turn in api.review(path, player="static")["games"][0]["turns"][:3]:
        result = api.moves(path, turn=turn["turn"] - 1)
        assert result["moves"][0]["text"] == turn["best"]
        shown = [result[key] for key in ("turn", "mover", "rack", "cgp", "lexicon")]
        assert shown == [*(turn[key] for key in ("turn", "player", "rack", "cgp")), "built-in"]
    assert "the N - 1 turns before it as --turn" in simctl("review", path, "--player", "static")[0]


def test_moves_shows_the_position(save):
    out, _ = simctl(*MOVES, save(GAME, "game.gcg"), "--lexicon", save("chortles", "mine.txt"))
    assert " 8 = . . C H O R T L E . ' . . =" in out
    assert "Turn 2 (--turn 1, the turns before it): lee holds AADINSW at 0 to 80, with 79" in out
    assert "Lexicon: mine.txt." in out


@pytest.fixture
def lexica(tmp_path, monkeypatch):
    """Two folders. Each lexicon has a word of its own, and lies where some program keeps it."""
    places = {"a/nwl23.txt": "chortles", "b/data/lexica/CSW21.txt": "wha", "b/NWL23.txt": "ha"}
    for name, word in places.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(word)
    folders = (str(tmp_path / name) for name in ("missing", "a", "b"))
    monkeypatch.setenv("SIMCTL_LEXICA", os.pathsep.join(folders))


@pytest.mark.usefixtures("lexica")
@pytest.mark.parametrize(
    ("name", "file", "word"),
    [("NWL2023", "nwl23.txt", "CHORTLES"), ("csw21", "CSW21.txt", "WHA")],
)
def test_a_lexicon_is_found_by_its_name(name, file, word, save):
    cgp = f"{'15/' * 7}3CHORTLE5/{'15/' * 6}15 AADINSW/ 0/80 0"
    for position in (
        [f"{cgp} lex {name};"],
        [cgp, "--lexicon", name],
        [save(f"#lexicon {name}\n{GAME}", "game.gcg")],
    ):
        result = simctl_json(*MOVES, *position)
        assert (result["lexicon"], result["moves"][0]["text"].split()[1]) == (file, word)
    assert simctl_json("prob", 3, 8, "--lexicon", name)["words"][0]["word"] == word


@pytest.mark.parametrize("command", ["moves", "endgame", "preendgame", "review"])
def test_no_move_is_judged_with_other_words(command, save, request):
    assert "does not name its lexicon" in refusal(command, save(GAME, "game.gcg"))
    named = save(f"#lexicon NWL18\n{GAME}", "named.gcg")
    assert "names the lexicon 'NWL18', but SIMCTL_LEXICA" in refusal(command, named)
    request.getfixturevalue("lexica")
    assert "none of that name in SIMCTL_LEXICA" in refusal(command, named)
    if command != "review":
        assert "names the lexicon 'NWL18'" in refusal(command, f"{EMPTY} AH/ 0/0 0 lex NWL18;")


@pytest.mark.usefixtures("lexica")
@pytest.mark.parametrize("name", ["nwl*", "???23", "../missing/.."])
def test_a_name_is_no_path_and_no_pattern(name, save):
    path = save(f"#lexicon {name}\n{GAME}", "game.gcg")
    assert "none of that name" in refusal("moves", path)


def test_replay_and_peoples_bids_need_no_words(saved, save):
    text = "#lexicon NWL18\n" + some(saved, 1)[0].read_text().replace("simctl lexicon", "x")
    assert not api.replay(path := save(text, "game.gcg")).has_failures
    assert api.evaluate(records=path)["games"] == 1


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_every_result_names_its_lexicon(save, tmp_path):
    words = "--lexicon", save("aa\nat\nration\nratio\nto\nin\nde", "mine.txt"), *SMALL
    few = "--games", 20
    for line in (
        ("evaluate", *few, "--leaves", "none"),
        ("launch", *few, "--leaves", "none", "--iterations", 1, "--out", tmp_path / "run"),
        ("match", "none", "none", *few),
        ("bench", *few),
    ):
        assert simctl_json(*line, *words)["lexicon"] == "mine.txt"
    assert "mine.txt" in simctl("resume", tmp_path / "run")[0]


def test_cached_leaves_do_not_outlive_the_learning_schedule(tmp_path):
    script = (
        "import sys; from cluster.execution.learning_key import learning_key\n"
        "from analysis.options.loading import GameOptions, load_game\n"
        "print(learning_key(load_game(GameOptions(tiles=sys.argv[1], board=sys.argv[2]))))"
    )
    for package in ("sim", "analysis", "cluster"):
        shutil.copytree(ROOT / package, tmp_path / package)
    before = python(script, *SMALL_GAME.values(), cwd=tmp_path)[0].strip()
    assert before == learning_key(game_with(**SMALL_GAME))
    with (tmp_path / "analysis/play/warm_up.py").open("a") as source:
        source.write("CHANGED = 1\n")
    assert python(script, *SMALL_GAME.values(), cwd=tmp_path)[0].strip() != before


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("option", ["board", "tiles"])
def test_a_file_called_standard_is_read(option, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SMALL_GAME[option], "standard")
    quick = "launch", "--games", 50, "--iterations", 1, "--leaves", "none", *SMALL
    expected = without_command(simctl_json(*quick, "--out", "first"))
    second = simctl_json(*quick, f"--{option}", "./standard", "--out", "second")
    assert without_command(second) == expected
    assert simctl_json("resume", "second") == second
