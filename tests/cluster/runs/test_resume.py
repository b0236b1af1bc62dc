"""`launch --resume`, and `resume --tolerance`."""

import errno
import json
import os
import shlex
import shutil
from dataclasses import replace

import polars as pl
import pytest

from analysis.fair.certificate import critical_value
from analysis.fair.state import Candidate
from cluster.runs.run import Run
from cluster.store.directory import Directory
from tests.support.helpers import (
    BRIEF,
    DATA,
    Page,
    assert_same_results,
    commit_in,
    english_words,
    refusal,
    search_in,
    simctl,
    simctl_json,
)

pytestmark = pytest.mark.usefixtures("in_process")


def read(path):
    return json.loads(path.read_text())


def test_the_same_line_goes_on_and_then_prints_the_result(begun, undisturbed, tmp_path):
    line = *BRIEF, "--resume", "--out", shutil.copytree(begun, tmp_path / "run")
    first = simctl_json(*line)  # with no limit on its time, unlike the line that began it
    assert_same_results(undisturbed, tmp_path / "run")
    moved = shutil.copy(DATA / "small_tiles.csv", tmp_path / "moved.csv")
    out, err = simctl(*line, "--tiles", moved, "--json")
    assert json.loads(out) == first
    assert "bingos a player" not in err


@pytest.mark.parametrize("place", ["--out", "--mirror"])
def test_other_settings_are_refused_by_name(begun, tmp_path, monkeypatch, place):
    monkeypatch.chdir(tmp_path)
    line = *BRIEF, "--resume", place, shutil.copytree(begun, tmp_path / "stored")
    message = refusal(*line, "--seed", 6, "--pin", "Z=7")
    assert "pin is not set there and Z=7 here; seed is 5 there and 6 here" in message
    assert "pin is not set there and z=7 here" in refusal(*line, "--pin", "z=7")
    (tiles := tmp_path / "t.csv").write_text((DATA / "small_tiles.csv").read_text() + "\n# more")
    assert "t.csv has other contents" in refusal(*line, "--tiles", tiles)
    (tmp_path / "sweep.toml").write_text("seed = 1")
    assert "this is a sweep" in refusal("sweep", "sweep.toml", *line[-3:])
    assert not (tmp_path / "runs").exists()


def test_resume_needs_a_place():
    assert "--resume needs --out or --mirror" in refusal(*BRIEF, "--resume")


@pytest.mark.slow
def test_a_second_night(undisturbed, tmp_path):
    run, before = shutil.copytree(undisturbed, tmp_path / "run"), read(undisturbed / "summary.json")
    line = "resume", run, "--tolerance", 2.5, "--mirror", tmp_path / "mirror", "--json"
    assert json.loads(simctl(*line, "--max-time", "0.01s")[0]) == before  # no time to begin
    out, err = simctl(*line)
    after, fresh = json.loads(out), simctl_json(*BRIEF, "--tolerance", 2.5, "--out", tmp_path / "x")
    assert "warm-up" not in err
    assert (after["converged"], fresh["converged"], after["tolerance"]) == (True, True, 2.5)
    assert after["total_games"] - before["total_games"] < fresh["total_games"]
    assert_same_results(undisturbed, run / "earlier" / "1")
    assert_same_results(undisturbed, tmp_path / "mirror" / "earlier" / "1")
    assert after["earlier"] == [{key: before[key] for key in after["earlier"][0]}]

    # The risk goes on from the first night's checks.
    checks = pl.read_parquet(run / "history.parquet").filter("is_check")["iteration"].n_unique()
    assert after["checks"] == checks > before["checks"] > 0
    assert after["risk_spent"] == pytest.approx(
        sum(0.05 / k / (k + 1) for k in range(1, checks + 1))
    )
    for tile in after["tiles"].values():
        low, high = tile["bid_interval"]
        margin = critical_value(len(after["tiles"]), checks) * tile["bid_se"]
        ends = max(tile["bid"] - margin, -2.5), min(tile["bid"] + margin, 2.5)
        assert (low, high) == pytest.approx(ends, abs=1e-5)
        assert -2.5 <= low < high <= 2.5
    assert "kept in earlier/1" in Page(run / "report.html").text

    assert json.loads(simctl(*line)[0]) == after  # a scheduler's retry
    other = shutil.copytree(undisturbed, tmp_path / "other")
    simctl("resume", other, "--tolerance", 4.9)
    assert "different tolerances" in refusal("resume", other, "--mirror", tmp_path / "mirror")


@pytest.mark.slow
def test_a_tolerance_is_kept_if_time_runs_out_first(begun, tmp_path):
    run = shutil.copytree(begun, tmp_path / "run")
    _, err = simctl("resume", run, "--tolerance", 4, "--max-time", "0.01s")
    assert "time ran out before the run could turn to tolerance 4" in err
    assert "stopped" in (status := simctl("status", run)[0])
    assert "on its way to tolerance 4" in status
    ended = simctl_json("resume", run, "--max-time", "1h")
    assert (ended["converged"], ended["tolerance"], ended["earlier"][0]["tolerance"]) == (
        True,
        4,
        5,
    )


@pytest.mark.slow
def test_a_mistyped_tolerance_can_be_loosened_again(undisturbed, tmp_path):
    run, before = shutil.copytree(undisturbed, tmp_path / "run"), read(undisturbed / "summary.json")
    assert simctl_json("resume", run, "--tolerance", 6) == before  # which already meets it
    with (directory := Directory(run)).locked():  # as if it were killed once it had turned
        directory.set_goal(0.03)
        Run(directory).extend(0.03)
    cut = simctl_json("resume", run, "--max-time", "0.1s")
    assert (cut["tolerance"], cut["stop_reason"]) == (0.03, "time")
    assert "tolerance 0.03" in simctl("status", run)[0]
    after = simctl_json("resume", run, "--tolerance", 3, "--max-time", "1h")
    assert (after["tolerance"], after["converged"]) == (3, True)
    assert [result["tolerance"] for result in after["earlier"]] == [5]
    assert after["checks"] > before["checks"]
    assert simctl_json("resume", run) == after


@pytest.mark.slow
def test_a_launch_with_a_mistyped_tolerance_can_be_loosened(undisturbed, tmp_path):
    simctl(*BRIEF, "--tolerance", 0.05, "--max-time", "0.1s", "--out", tmp_path)
    simctl("resume", tmp_path, "--tolerance", 5, "--max-time", "1h")
    assert (tmp_path / "values.csv").read_text() == (undisturbed / "values.csv").read_text()


@pytest.mark.parametrize(
    "given",
    [
        ("--total", "1,870"),
        ("--max-time", "3,600"),
        ("--max-time", "1,500s"),
        ("--games", "12,000"),
        ("--games", "12.000"),
        ("--seed", "1,000"),
    ],
    ids=" ".join,
)
def test_a_thousands_separator_is_not_read_as_a_decimal(given, tmp_path):
    line = refusal(*BRIEF, *given, "--out", tmp_path / "run")
    assert f"'{given[1].rstrip('s')}' may have a thousands separator" in line
    assert not (tmp_path / "run").exists()


def test_an_extension_plays_no_game_twice(undisturbed):
    study, done = search_in(undisturbed), commit_in(undisturbed).state
    candidates = (Candidate(done.step.values, done.learner),)
    labels = [
        study.next_batch(
            replace(state, phase=phase, progress=0, candidates=candidates)
        ).conditions.stream
        for state in (done, study.extended(done, 1))
        for phase in ("candidates", "final", "leave check", "skill")
    ]
    assert len(set(labels)) == 8


def test_the_command_that_goes_on_can_be_pasted(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("the disk has gone")

    monkeypatch.setattr("cluster.runs.run.carry_on", fail)
    _, err = simctl(*BRIEF, "--out", run := tmp_path / "my run; it's $HOME", status=1)
    assert shlex.split(err.split("`")[1]) == ["simctl", "resume", str(run)]


@pytest.mark.parametrize("cause", [errno.EACCES, errno.EROFS])
def test_a_folder_that_cannot_be_written_suggests_another(cause, begun, monkeypatch):
    def refuse(*_):
        raise OSError(cause, os.strerror(cause))

    monkeypatch.setattr("cluster.store.lock.held", refuse)
    assert "give --out a directory that can be written" in refusal(*BRIEF)
    assert "resume the copy" in refusal("resume", begun)


def test_a_word_list_is_warned_of_once(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("\n".join([*english_words()[::2], "AA", "AA"]), "words.txt")
    _, err = simctl(*BRIEF, "--lexicon", "words.txt", "--max-time", "0.001s", "--out", "run")
    [warning] = [line for line in err.splitlines() if "repeated" in line]
    assert warning.startswith("warning: words.txt: ")
