"""A set is written for another program only if that program plays the very same set."""

import shutil
from dataclasses import replace

import pytest

from analysis.fair.exports import styles_for
from cluster import api
from sim.formats.tilesets import FILE_NAMES, read_tiles, tiles_text
from sim.formats.values import read_values
from sim.rules.editions import EDITIONS
from sim.rules.layout import STANDARD, Layout
from sim.rules.ruleset import Rules
from tests.support.helpers import BRIEF_SETTINGS, simctl

pytestmark = pytest.mark.usefixtures("in_process")

ALL, RULES = ["magpie", "macondo", "quackle"], Rules()


def exported(run):
    return [style for style, name in FILE_NAMES.items() if (run / name).exists()]


@pytest.mark.parametrize(
    ("rules", "changed", "styles"),
    [
        ({}, {}, ALL),
        ({}, {"Q": 14.3}, []),
        ({}, {"?": 2}, ["magpie"]),
        ({}, {"S": -3}, []),
        ({"leftover": "signed"}, {"S": -3}, ALL),
        ({"leftover": "signed"}, {"?": -17}, ["magpie"]),
        ({"bingo_bonus": 35}, {}, ["magpie"]),
        ({"blank_penalty": 10}, {}, []),
        ({"tiles": replace(RULES.tiles, dealt=2)}, {}, []),
        ({"layout": EDITIONS["wwf"].rules.layout}, {}, ["magpie", "quackle"]),
    ],
)
def test_who_plays_a_set(rules, changed, styles):
    values = dict(zip(RULES.tiles.names, RULES.tiles.face_values, strict=True)) | changed
    assert styles_for(replace(RULES, **rules), tuple(values.values())) == styles


def at_face_value(rules):
    return styles_for(rules, rules.tiles.face_values)


@pytest.mark.parametrize(
    ("edition", "styles", "under_english_rules"),
    [
        ("scrabble", ALL, ALL),
        ("french", ALL, ALL),
        ("dutch", ALL, ALL),
        ("catalan", ["magpie", "macondo"], ["magpie", "macondo"]),
        ("german", [], ALL),
        ("polish", [], ["macondo", "quackle"]),
        ("spanish", [], []),
        ("wordfeud", [], ALL),
        ("wwf", [], ALL),
        ("crossplay", [], ["quackle"]),
    ],
)
def test_who_plays_an_edition_and_who_its_tiles(edition, styles, under_english_rules):
    rules = EDITIONS[edition].rules
    assert at_face_value(rules) == styles
    assert at_face_value(Rules(rules.tiles)) == under_english_rules


@pytest.mark.parametrize(
    "rule",
    [
        {"exchange_bag": 1},
        {"exchanges": 3},
        {"passes": 4},
        {"scoreless_turns": 12},
        {"scoreless_turns": "any"},
        {"scoreless_from": "first-play"},
        {"ending": "last-turn"},
        {"ending": 10},
        {"bingo_bonus": 49.5},
    ],
)
def test_none_can_be_given_another_rule(rule):
    assert at_face_value(Rules(**rule)) == []


@pytest.mark.parametrize(
    ("letters", "styles"),
    [
        ("ABCDEFGHIJKLMNOPQRSTUVWXYÞ", ["quackle"]),
        ("BACDEFGHIJKLMNOPQRSTUVWXYZ", ["quackle"]),
        ([*"ABCDEFGHIJKLMNOPQRSTUVWXY", "CH"], []),
    ],
)
def test_only_quackle_takes_another_alphabet(letters, styles):
    tiles = replace(RULES.tiles, letters=tuple(letters), lower=tuple(map(str.lower, letters)))
    assert at_face_value(Rules(tiles)) == styles


@pytest.mark.parametrize(("blanks", "styles"), [(0, ALL), (2, ALL), (3, ["quackle"])])
def test_a_word_map_holds_two_blanks(blanks, styles):
    tiles = replace(RULES.tiles, counts=(*RULES.tiles.counts[:-1], blanks))
    assert at_face_value(Rules(tiles)) == styles


def with_top_row(row):
    return replace(STANDARD, rows=(row, *STANDARD.rows[1:]))


@pytest.mark.parametrize(
    ("layout", "styles"),
    [
        (with_top_row("~" + STANDARD.rows[0][1:]), ["magpie", "quackle"]),
        (with_top_row("#" + STANDARD.rows[0][1:]), ["magpie"]),
        (with_top_row(STANDARD.rows[0][:-1] + "~"), ["magpie"]),
        (replace(STANDARD, start=(11, 11)), ["magpie"]),
        (Layout(tuple(row[2:13] for row in STANDARD.rows[2:13]), (5, 5)), []),
    ],
    ids=["quadruple", "blocked", "lopsided", "off-centre", "small"],
)
def test_who_plays_on_a_board(layout, styles):
    assert at_face_value(Rules(layout=layout)) == styles


def test_a_default_run_writes_none_and_makes_no_apology(undisturbed):
    assert exported(undisturbed) == []
    out, _ = simctl("resume", undisturbed)
    assert out.rstrip().endswith("open report.html there.")
    assert "Quackle" not in out + (undisturbed / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_a_whole_set_is_written_as_it_was_played(tmp_path):
    whole = "--integer", "--pin", "?=0", "--min-value", 0, "--iterations", 1, "--leaves", "none"
    out, _ = simctl("launch", *whole, "--games", 200, "--out", tmp_path)
    run = api.resume(tmp_path, workers=0)
    assert exported(tmp_path) == run["exports"] == ALL
    assert "also written for MAGPIE, Macondo, Quackle" in out
    for style in run["exports"]:
        tiles = read_tiles(tmp_path / FILE_NAMES[style])
        assert dict(zip(tiles.names, tiles.face_values, strict=True)) == {
            name: tile["value"] for name, tile in run["tiles"].items()
        }


def test_an_export_of_an_earlier_result_does_not_pass_for_the_new_one(undisturbed, tmp_path):
    run = shutil.copytree(undisturbed, tmp_path / "run")
    tiles = read_tiles(BRIEF_SETTINGS["tiles"])
    rounded = tiles_text(tiles, read_values(run / "values.csv", tiles), "magpie")
    (run / FILE_NAMES["magpie"]).write_text(rounded)  # as version 0.2 wrote one for every run
    api.resume(run, tolerance=4.9, workers=0)
    assert (exported(run), exported(run / "earlier" / "1")) == ([], ["magpie"])
