"""Whole runs of a small game."""

import gc
import json
import shutil

import polars as pl
import pytest

from cluster import api
from cluster.execution.jobs import Job
from sim.formats.tilesets import read_tiles
from sim.formats.values import load_values
from tests.support.helpers import (
    BRIEF,
    DATA,
    LAUNCH,
    SMALL,
    SMALL_GAME,
    Page,
    assert_same_results,
    refusal,
    simctl,
    simctl_json,
)

pytestmark = pytest.mark.usefixtures("in_process")
TILES = read_tiles(DATA / "small_tiles.csv")


def summary_of(directory):
    return json.loads((directory / "summary.json").read_text())


def values_of(summary):
    return {letter: tile["value"] for letter, tile in summary["tiles"].items()}


def total_of(summary):
    return sum(tile["count"] * tile["value"] for tile in summary["tiles"].values())


def test_the_run_directory(finished):
    summary, history = summary_of(finished), pl.read_parquet(finished / "history.parquet")
    assert summary["converged"]
    assert all(
        -2 <= low < high <= 2
        for low, high in (t["bid_interval"] for t in summary["tiles"].values())
    )
    assert total_of(summary) == pytest.approx(
        sum(c * v for c, v in zip(TILES.counts, TILES.face_values, strict=True))
    )
    assert history.height == summary["iterations"] * TILES.kinds
    values = load_values(str(finished / "values.csv"), TILES)
    assert dict(zip(TILES.names, values, strict=True)) == values_of(summary)
    status = simctl_json("status", finished)
    assert (status["state"], status["total_games"]) == ("finished", summary["total_games"])


@pytest.mark.slow
def test_the_values_are_fair_on_other_seeds(finished):
    before, summary = (
        summary_of(finished)["before"],
        simctl_json(
            "evaluate", "--games", 20_000, "--seed", 9, "--values", finished / "values.csv", *SMALL
        ),
    )
    assert before["tiles"]["?"]["bid"] > 5
    assert all(abs(tile["bid"]) < 2 for tile in summary["tiles"].values())
    assert summary["luck_share"] < 0.02 < before["luck_share"]


@pytest.mark.slow
def test_another_start_and_method_agree(finished, tmp_path):
    equal = total_of(summary_of(finished)) / TILES.total
    (start := tmp_path / "equal.csv").write_text(
        "\n".join(f"{name},{equal}" for name in TILES.names)
    )
    other = simctl_json(
        *LAUNCH, "--seed", 6, "--values", start, "--method", "proportional", "--out", tmp_path
    )
    assert other["converged"]
    for letter, tile in summary_of(finished)["tiles"].items():
        ours, theirs = tile["fair_value_interval"], other["tiles"][letter]["fair_value_interval"]
        assert max(ours[0], theirs[0]) < min(ours[1], theirs[1])


@pytest.mark.slow
def test_whole_numbers_within_bounds(tmp_path, finished):
    limits = "--integer", "--pin", "?=0", "--min-value", 1, "--objective", "spread"
    out, _ = simctl("launch", *SMALL, "--tolerance", 4, *limits, "--out", tmp_path)
    summary = summary_of(tmp_path)
    values = values_of(summary)
    assert values.pop("?") == 0
    assert all(value >= 1 and value.is_integer() for value in values.values())
    assert total_of(summary) == pytest.approx(total_of(summary_of(finished)))
    assert (summary["converged"], summary["stop_reason"]) == (False, "constraints")
    assert summary["unfair"]["?"] > 5
    assert "stay unfair" in out
    assert summary["binding_limits"][0] == "the pin ?=0"
    assert "ruled out by the pin ?=0" in out


@pytest.mark.slow
def test_caps_end_a_run_that_can_still_be_resumed(undisturbed, tmp_path):
    out, _ = simctl(*BRIEF, "--iterations", 1, "--pin", "Z=7", "--out", tmp_path / "capped")
    assert "not converged" in out
    assert values_of(summary_of(tmp_path / "capped"))["Z"] == 7
    assert (
        simctl_json(*BRIEF, "--max-time", "0.1s", "--out", tmp_path / "late")["stop_reason"]
        == "time"
    )
    assert simctl_json("status", tmp_path / "late")["state"] == "stopped"
    simctl("resume", tmp_path / "late", "--max-time", "1h")
    assert_same_results(undisturbed, tmp_path / "late")


def test_a_run_that_is_out_of_time_at_once_still_reports_players_with_leaves(finished, tmp_path):
    late = simctl_json(*LAUNCH, "--max-time", "0.001s", "--out", tmp_path)
    usual = summary_of(finished)["before"]
    assert (late["stop_reason"], late["iterations"]) == ("time", 1)
    for key in "mean_score", "bingos_per_player":
        assert late[key] == pytest.approx(usual[key], abs=4 * late[f"{key}_se"])


def test_a_run_is_never_overwritten(finished, tmp_path):
    assert "already holds a run" in refusal(*LAUNCH, "--out", finished)
    (tmp_path / "values.csv").write_text("mine")
    assert "would be overwritten" in refusal(*LAUNCH, "--out", tmp_path)


def test_the_report_stands_alone_and_names_stay_text(finished, tmp_path):
    copy = shutil.copytree(finished, tmp_path / "[red]run\x1b[2J")
    manifest = json.loads((copy / "manifest.json").read_text())
    manifest["lexicon"]["name"] = "<script>$x$</script>"
    (copy / "manifest.json").write_text(json.dumps(manifest))
    (copy / "history.parquet").write_bytes(b"")
    assert "[red]run\\x1b[2J" in simctl("report", copy)[0]
    page = Page(copy / "report.html")
    assert "script" not in page.tags
    assert len(page.links) == 6
    assert all(link.startswith("data:image/svg") for link in page.links)
    for text in ("<script>$x$</script>", "Converged", manifest["lexicon"]["sha256"]):
        assert text in page.text


@pytest.mark.slow
def test_a_batchs_tables_are_freed_without_the_cycle_collector():
    def jobs():
        return sum(type(thing) is Job for thing in gc.get_objects())

    gc.disable()
    try:
        before = jobs()
        api.evaluate(games=200, workers=0, **SMALL_GAME)
        assert jobs() == before
    finally:
        gc.enable()
