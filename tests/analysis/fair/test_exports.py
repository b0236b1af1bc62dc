"""A set is written for another program only if that program plays the very same set."""

import shutil
from dataclasses import replace

import pytest

from analysis.fair.exports import styles_for
from cluster import api
from sim.formats.tilesets import FILE_NAMES, read_tiles, tiles_text
from sim.formats.values import read_values
from sim.rules.editions import EDITIONS
from sim.rules.ruleset import Rules
from tests.support.helpers import BRIEF, BRIEF_SETTINGS, simctl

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


def test_a_default_run_writes_none_and_makes_no_apology(undisturbed):
    assert exported(undisturbed) == []
    out, _ = simctl("resume", undisturbed)
    assert out.rstrip().endswith("open report.html there.")
    assert "Quackle" not in out + (undisturbed / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_a_whole_set_is_written_as_it_was_played(tmp_path):
    whole = "--integer", "--pin", "?=0", "--min-value", 0, "--iterations", 1, "--leaves", "none"
    out, _ = simctl(*BRIEF, *whole, "--out", tmp_path)
    run = api.resume(tmp_path, workers=0)
    assert exported(tmp_path) == run["exports"] == ["magpie", "quackle"]
    assert "also written for MAGPIE, Quackle" in out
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
