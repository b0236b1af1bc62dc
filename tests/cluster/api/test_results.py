"""Every result has the keys that its type promises, and a command that gives it again."""

import importlib
import json
import shlex
import shutil
import types
import typing

import pytest

from analysis import VERSION
from cluster import api
from tests.support.helpers import DATA, SMALL, SMALL_GAME, Page, simctl, simctl_json

pytestmark = pytest.mark.usefixtures("in_process")

QUICK = *SMALL, "--games", 200, "--leaves", "none"
LAUNCH = "launch", *QUICK, "--iterations", 1
OPENING = f"{'15/' * 14}15 AEHORST/ 0/0 0"
RESULTS = {
    "cluster.queries.games.EvaluationSummary": ("evaluate", *QUICK, "--values", "Z=4.5,?=-1"),
    "cluster.queries.games.PlayedMatch": ("match", "none", "none", *SMALL, "--games", 20),
    "analysis.fair.summary.RunSummary": (
        *LAUNCH,
        "--pin",
        "Z=2*A",
        "--counts",
        "S=3",
        "--seed",
        -2,
    ),
    "analysis.positions.moves.ListedMoves": ("moves", OPENING, "--leaves", "none", "--top", 2),
    "analysis.records.replay.Replayed": ("replay", DATA / "game.gcg", "--values", "standard"),
    "analysis.odds.chances.Chances": ("prob", "QI", 2, "--top", 1, "--no-blanks", "--gone", "??"),
    "analysis.odds.chances.BingoChances": ("prob", "--bingo", "--held", "AEINST"),
}


def assert_is(value, kind, tile=typing.Any):
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if typing.is_typeddict(origin or kind):
        hints = typing.get_type_hints(origin or kind)
        assert (origin or kind).__required_keys__ <= value.keys() <= hints.keys(), kind
        for key, part in value.items():
            assert_is(part, hints[key], *parts or [tile])
    elif origin in (typing.Union, types.UnionType):
        assert_is(value, type(None) if value is None else parts[0], tile)
        assert value is not None or type(None) in parts
    elif origin in (list, dict):
        for part in value.values() if origin is dict else value:
            assert_is(part, parts[-1], tile)
    elif isinstance(kind, typing.TypeVar):
        assert_is(value, tile)
    elif isinstance(kind, type) and kind is not typing.Any:
        assert isinstance(value, int | float if kind is float else kind), kind


def run_again(result):
    for line in result["command"].split(" && "):
        program, *words = shlex.split(line)
        assert program == "simctl"
        again = simctl_json(*words)
    return again


@pytest.mark.slow
@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_is_of_its_type_and_its_command_gives_it_again(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result, (module, _, name) = simctl_json(*RESULTS[kind]), kind.rpartition(".")
    assert_is(result, getattr(importlib.import_module(module), name))
    assert result["version"] == VERSION
    assert run_again(result) == result


def test_the_command_leaves_out_what_changes_nothing(tmp_path):
    saving = {"save_games": tmp_path, "sample": 1, "save_data": tmp_path, "workers": 0}
    result = api.evaluate(games=2, leaves="none", **saving, **SMALL_GAME)
    files = "--board {board} --tiles {tiles}".format(**SMALL_GAME)
    assert result["command"] == f"simctl evaluate --games 2 {files} --leaves none"


@pytest.mark.slow
def test_a_run_that_was_carried_on_needs_two_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simctl(*LAUNCH, "--tolerance", 40, "--out", "run")
    result = simctl_json("resume", "run", "--tolerance", 30)
    assert result["command"].endswith("--out again && simctl resume again --tolerance 30")
    assert run_again(result) == result


def test_a_result_is_like_a_mapping():
    result = api.prob("QI")
    assert "words" in result
    assert "tiles" not in result
    assert dict(result) == result.to_dict()


def test_a_report_gives_the_version_and_the_command_and_its_charts_are_files(undisturbed):
    page = Page(undisturbed / "report.html")
    command = json.loads((undisturbed / "summary.json").read_text())["command"]
    assert f"Made by simctl {VERSION}." in page.text
    assert command in page.text
    files = sorted(path.read_bytes() for path in (undisturbed / "figures").glob("*.svg"))
    assert files == sorted(page.images)
    assert len(files) == 6


@pytest.mark.parametrize("name", ["figures/bids.svg", "figures"])
def test_a_chart_never_replaces_a_file_of_hers(name, undisturbed, tmp_path):
    """As in a directory from before there were chart files."""
    run = shutil.copytree(undisturbed, tmp_path / "run", ignore=lambda *_: ["figures"])
    (run / name).parent.mkdir(exist_ok=True)
    (run / name).write_text("<svg>hers</svg>")
    assert "is not simctl's" in simctl("resume", run, "--mirror", tmp_path / "mirror")[1]
    assert (run / name).read_text() == "<svg>hers</svg>"
    assert not (tmp_path / "mirror" / "figures" / "bids.svg").exists()
