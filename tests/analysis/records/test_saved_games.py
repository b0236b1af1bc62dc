"""A saved game carries its rules and its words, and a record under other rules is refused."""

import re
from dataclasses import replace

import pytest

from analysis.options.game import GameOptions
from analysis.records.opening import open_record
from cluster import api
from sim.formats.gcg_header import gcg_header, gcg_rules
from sim.rules.editions import EDITIONS
from tests.support.helpers import (
    SMALL,
    SMALL_GAME,
    english_words,
    refusal,
    simctl,
    simctl_json,
    without_command,
)
from tests.support.saved_records import evaluated, some, without_rules

VALUES = "?,-17\nA,1\nD,2\nE,1\nI,1\nN,1.5\nO,1\nR,1\nS,-3\nT,1\nV,4\nZ,10"
# What MAGPIE and Macondo both read. They refuse a file with any other pragma.
PRAGMAS = {"#character-encoding", "#description", "#lexicon", "#tile-distribution"}
PRAGMAS |= {"#player1", "#player2"}
ENGLISH = {"tiles": None, "board": None}

STATIC = {"player": "static", "endgame_time": 0.01}


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        {"blanks": "dealt", "counts": "?=2", "blank_penalty": 12.5, "bingo_bonus": 20},
        {"values": VALUES},
        {"values": VALUES, "leftover": "signed"},
        {"edition": "wwf", **ENGLISH},
        {"edition": "wordfeud", "counts": "S=9", "values": "valett", **ENGLISH},
    ],
    ids=["blanks", "negative", "signed", "edition", "changed edition"],
)
def test_saved_games_are_read_with_no_option(rules, save, tmp_path):
    if rules.get("values") == VALUES:
        rules = rules | {"values": save(VALUES)}
    played = evaluated(folder := tmp_path / "games", 60, leaves="none", **rules)
    replayed = api.replay(folder)
    assert not replayed.has_failures
    mean = sum(sum(game["scores"]) for game in replayed["games"]) / 120
    assert mean == pytest.approx(played["mean_score"])
    for name, tile in api.evaluate(records=folder)["tiles"].items():
        assert tile["bid_spread"] in (
            None,
            pytest.approx(played["tiles"][name]["bid_spread_plain"]),
        )
    text = (folder / "game-0001.gcg").read_text("utf-8")
    assert set(re.findall(r"(?m)^#\S+", text)) <= PRAGMAS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "options"),
    [({"edition": "wwf"}, "ld wwf; bb 35;"), ({"bingo_bonus": 40}, "bb 40;")],
)
def test_a_records_position_is_the_same_game_as_cgp(rules, options, save, tmp_path, monkeypatch):
    words = save("\n".join(english_words()[::3]), "my words.txt")
    evaluated(tmp_path / "games", 1, lexicon=words, leaves="none", **ENGLISH, **rules)
    monkeypatch.setenv("SIMCTL_LEXICA", str(tmp_path))
    path = tmp_path / "games" / "game-0001.gcg"
    direct = api.moves(path, turn=4, leaves="none")
    reviewed = api.review(path, leaves="none", **STATIC)["games"][0]["turns"][4]
    for cgp in (api.replay(path, turn=4)["games"][0]["cgp"], direct["cgp"], reviewed["cgp"]):
        assert cgp.endswith(f" lex my_words.txt; {options}")
        assert api.moves(cgp, leaves="none")["moves"] == direct["moves"]


def test_replay_says_when_cgp_cannot_state_the_rules(saved):
    assert "CGP cannot state" in simctl("replay", some(saved, 1)[0], "--turn", 2)[1]


@pytest.mark.parametrize("command", ["moves", "endgame", "preendgame"])
def test_a_game_that_is_over_has_no_position(command, saved):
    turns = len(api.review(path := some(saved, 1)[0], **STATIC)["games"][0]["turns"])
    assert f"the game is over: give --turn {turns - 1} or less" in refusal(command, path)


@pytest.mark.slow
def test_a_dealt_blank_is_no_luck(tmp_path):
    evaluated(tmp_path, 40, blanks="dealt", counts="?=2")
    opening = api.review(tmp_path, workers=0, **STATIC).draws.filter(turn=0)
    assert not any("?" in drawn for drawn in opening["drawn"])
    assert abs(opening["luck"].mean()) < 3 * opening["luck"].std() / opening.height**0.5


def test_the_fields_own_pragmas_are_written_where_they_fit(tmp_path):
    rules = EDITIONS["french"].rules
    text = gcg_header(rules, rules.tiles.face_values, "FRA20.kwg", "0" * 32)
    assert "\n#lexicon FRA20\n#tile-distribution french\n" in text
    assert gcg_rules(text, tmp_path, GameOptions.parsed).edition() == "french"
    assert "#lexicon" not in gcg_header(rules, rules.tiles.face_values, "mine.txt", "0" * 32)


def test_a_saved_game_is_judged_only_with_its_own_words(save, tmp_path, monkeypatch):
    words = save("\n".join(english_words()[::3]), "mine.txt")
    evaluated(tmp_path / "games", 1, lexicon=words, leaves="none")
    line = "moves", tmp_path / "games" / "game-0001.gcg", "--turn", 0, "--leaves", "none"
    assert "names the lexicon 'mine.txt'" in refusal(*line)
    monkeypatch.setenv("SIMCTL_LEXICA", str(tmp_path))
    assert simctl_json(*line)["lexicon"] == "mine.txt"
    words.write_text("\n".join(english_words()[1::3]))
    assert "was played with other words" in refusal(*line)


@pytest.mark.parametrize(
    ("edition", "then"),
    [("wwf", {"exchange_bag": 7}), ("wordfeud", {"passes": "any", "scoreless_turns": 6})],
)
def test_a_saved_game_keeps_its_rules_after_its_edition_is_corrected(edition, then, save):
    now = EDITIONS[edition].rules
    stored = f"#description simctl words f7f4b2bfb838\n#description simctl edition {edition}\n"
    assert open_record(save(stored + "#player1 a A"), GameOptions()).rules == replace(now, **then)
    for rules in (now, replace(now, **then)):
        header = gcg_header(rules, rules.tiles.face_values, "built-in", "0" * 32)
        assert open_record(save(header), GameOptions()).rules == rules


def test_a_game_with_an_earlier_built_in_list_is_judged_with_todays(save):
    header = "#description simctl lexicon built-in\n#description simctl words f7f4b2bfb838\n"
    game = save(header + ">a: AEHORST 8D HAROSET +78 78", "game.gcg")
    out, err = simctl("moves", game, "--turn", 0, "--leaves", "none", "--top", 1)
    assert "8D HAROSET" in out
    assert "an earlier built-in word list" in err


def test_a_game_that_version_0_2_saved_is_read_under_its_own_rule(save, tmp_path):
    evaluated(tmp_path / "games", 30, values=save(VALUES), leftover="signed", leaves="none")
    pragma = "#tile-values " + VALUES.replace(",", "=").replace("\n", " ") + "\n"
    for path in (tmp_path / "games").iterdir():
        path.write_text(pragma + without_rules(path.read_text()))
    assert not api.replay(tmp_path / "games", **SMALL_GAME).has_failures
    assert api.replay(tmp_path / "games", leftover="zero", **SMALL_GAME).has_failures


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"edition": "wwf"}, "plays would score otherwise"),
        ({"bingo_bonus": 35}, "bingos is -15 points off"),
    ],
)
def test_a_record_whose_scores_do_not_fit_is_refused(rules, cause, tmp_path):
    evaluated(tmp_path, 6, leaves="none", **ENGLISH, **rules)
    bingo = r"(?m)^>\S+ \S+ \S+ \.*(?:[A-Za-z]\.*){7} "
    path = next(p for p in sorted(tmp_path.iterdir()) if len(re.findall(bingo, p.read_text())) > 1)
    path.write_text(without_rules(path.read_text()))
    for command in ("review", "moves"):
        line = refusal(command, path, "--lexicon", "built-in")
        assert "its scores do not fit" in line
        assert cause in line
    assert api.moves(path, turn=3, lexicon="built-in", leaves="none", **rules)["moves"]


@pytest.mark.slow
def test_one_bad_record_costs_the_others_nothing(saved, save):
    first, second = some(saved, 2)
    bad = {
        "unreadable": save("nothing", "a.gcg"),
        "no lexicon": save(first.read_text().replace("built-in", "NWL18"), "b.gcg"),
        "other rules": save("#game-type wordsmog\n" + first.read_text(), "c.gcg"),
        "scores do not fit the rules": save(first.read_text().replace(" +", " +1"), "d.gcg"),
    }
    alone = simctl_json(*(review := ("review", "--player", "static")), first, second)
    mixed = simctl_json(*review, *bad.values(), first, bad["no lexicon"], second, status=1)
    assert without_command(mixed) | {"skipped_files": []} == without_command(alone)
    assert {row["reason"]: row["file"] for row in mixed["skipped_files"]} == {
        reason: str(path) for reason, path in bad.items()
    }
    out, err = simctl("replay", bad["unreadable"], first, status=1)
    assert (str(first) in out, f"skipped {bad['unreadable']}" in err) == (True, True)
    assert "none of the 4 records can be used" in refusal("review", *bad.values())


@pytest.mark.parametrize("line", ["blanks some", "bingo-bonus many", "board 1,1;...", "tiles A"])
def test_a_damaged_line_of_rules_is_named(line, save):
    path = save(f"#player1 a A\n#description simctl {line}\n>a: 8G HOT +12", "game.gcg")
    assert "game.gcg, line 2" in refusal("replay", path, *SMALL)
