"""What a user changes in a result file is kept."""

import shutil

import pytest

from cluster import api
from cluster.store.directory import WRITTEN
from tests.support.helpers import (
    SMALL_GAME,
    assert_same_results,
    english_words,
    simctl,
)

pytestmark = pytest.mark.usefixtures("in_process")


def edit(folder, *names):
    """Returns what each file then holds."""
    edited = {name: (folder / name).read_bytes() + b"mine\n" for name in names}
    for name, data in edited.items():
        (folder / name).write_bytes(data)
    return edited


def kept(folder, number=1):
    place = folder / f"kept-{number}"
    files = (path for path in place.rglob("*") if path.is_file())
    return {path.relative_to(place).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def run(undisturbed, tmp_path):
    return shutil.copytree(undisturbed, tmp_path / "run")


def test_each_edit_is_kept_once_and_named(run, undisturbed):
    first = edit(run, "values.csv")
    assert f"kept as {run / 'kept-1' / 'values.csv'}" in simctl("resume", run)[1]
    assert "kept" not in simctl("resume", run)[1]
    second = edit(run, "values.csv", "summary.json", "figures/bids.svg", "leaves.klv2")
    assert f"kept in {run / 'kept-2'}" in simctl("resume", run)[1]
    third = edit(run, "report.html")
    simctl("report", run)
    assert [kept(run, number) for number in (1, 2, 3, 4)] == [first, second, third, {}]
    assert_same_results(undisturbed, run)


def test_results_that_nobody_changed_are_just_replaced(begun, tmp_path):
    run = shutil.copytree(begun, tmp_path / "run")
    before = (run / "values.csv").read_bytes()
    simctl("report", run)
    simctl("resume", run, "--max-time", "1h")
    assert (run / "values.csv").read_bytes() != before
    assert not kept(run)


def test_the_page_of_progress_replaces_no_edit(begun, tmp_path, monkeypatch):
    monkeypatch.setattr("cluster.runs.committing.STATUS_SECONDS", 0)
    monkeypatch.setattr("cluster.runs.watching.LivePage.is_due", True)
    edited = edit(run := shutil.copytree(begun, tmp_path / "run"), "report.html")
    simctl("resume", run, "--max-time", "1h")
    assert (kept(run), kept(run, 2)) == (edited, {})


def test_without_its_record_only_what_differs_is_kept(run):
    (run / WRITTEN).unlink()
    edited = edit(run, "values.csv")
    simctl("resume", run)
    assert kept(run) == edited


def test_an_export_that_is_out_of_date_is_removed_unless_it_was_changed(run):
    (run / "tiles.magpie.csv").write_text("mine")
    simctl("resume", run)
    assert kept(run) == {"tiles.magpie.csv": b"mine"}


def test_a_mirror_that_has_come_further_replaces_no_edit(begun, undisturbed, tmp_path):
    behind, ahead = (shutil.copytree(begun, tmp_path / name) for name in ("behind", "ahead"))
    simctl("resume", ahead, "--max-time", "1h", "--mirror", tmp_path / "mirror")
    edited = edit(behind, "values.csv")
    simctl("resume", behind, "--mirror", tmp_path / "mirror")
    assert (kept(behind), kept(behind, 2)) == (edited, {})
    assert_same_results(undisturbed, behind)


@pytest.mark.slow
def test_a_derived_set_that_was_edited_survives_an_extension(save, tmp_path):
    words = save("\n".join(word for word in english_words() if set(word) <= set("AEINRSTDO")))
    line = "--tiles", "auto", "--lexicon", words, "--games", 200, "--iterations", 1
    simctl("launch", *line, "--out", run := tmp_path / "run")
    edited = edit(run, "tiles.csv")
    simctl("resume", run, "--tolerance", 0.5)
    assert kept(run) == edited
    assert (run / "earlier" / "1" / "tiles.csv").exists()


@pytest.mark.slow
def test_a_design_and_a_sweep(save, tmp_path):
    design = api.design(out=tmp_path / "design", games=100, trials=1, **SMALL_GAME).path
    edited = edit(design, "tiles.csv", "tiles.pdf")
    simctl("resume", design)
    assert kept(design) == edited
    lines = [f"{key} = '{path}'" for key, path in SMALL_GAME.items()]
    grid = save("\n".join([*lines, "games = 100", "iterations = 1"]), "grid.toml")
    edited = edit(sweep := api.sweep(grid, out=tmp_path / "sweep").path, "comparison.csv")
    simctl("resume", sweep)
    assert kept(sweep) == edited
