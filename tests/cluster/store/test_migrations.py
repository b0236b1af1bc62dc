"""What earlier releases stored. Each archive in `data` was written by the format that it names."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from analysis.measure.figures import figures_of
from analysis.options.game import GameOptions
from analysis.play.evaluation import OneBatch
from cluster import api
from cluster.console.progress import Progress
from cluster.execution.driver import conduct
from cluster.execution.jobs import Played
from cluster.execution.placement import Placement
from cluster.execution.tables import Tables
from cluster.runs.run import Run
from cluster.runs.watching import LivePage
from cluster.store import checkpoint, schema
from cluster.store.directory import FORMAT_VERSION, RUN_RESULTS, Directory
from cluster.store.inputs import sha256
from cluster.store.migrations.readers import read_as_in_format_4, read_as_in_format_7
from cluster.store.results import read_summary
from sim.cache import read_arrays
from sim.formats.tilesets import tiles_text
from sim.rules.editions import EDITIONS
from sim.selfplay.tally import SUMS, Tally
from tests.support.helpers import (
    BRIEF,
    DATA,
    SMALL_GAME,
    assert_same_results,
    commit_in,
    game_with,
    refusal,
    released_numbers,
    search_in,
    simctl,
    simctl_json,
    spell_words,
    unpacked,
    words_in,
)

pytestmark = pytest.mark.usefixtures("in_process")


def read(path):
    return json.loads(path.read_text())


@pytest.mark.slow
def test_a_run_stored_in_format_1_goes_on(tmp_path):
    run = unpacked("run-format-1", tmp_path)
    before = simctl_json("status", run)
    assert before["state"] == "interrupted"
    simctl("report", run)
    assert read(run / "manifest.json")["format_version"] == 1  # reading it changes nothing
    summary = simctl_json("resume", run)
    assert summary["converged"]
    assert summary["iterations"] > before["iterations"] > 0
    assert read(run / "manifest.json")["format_version"] == FORMAT_VERSION


@pytest.mark.slow
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_half_finished_sweep_keeps_all_its_work_and_goes_on(tmp_path, version):
    """Its first cell is done, with whole-number candidates. The second was cut short within a
    batch, and the third never began. `ended.json` is what that release went on to."""
    sweep = unpacked(f"sweep-format-{version}", tmp_path)
    states = [cell["state"] for cell in simctl_json("status", sweep)["cells"]]
    assert states == ["finished", "interrupted", "waiting"]
    done, cut, _ = sorted((sweep / "cells").iterdir())
    saved, study = commit_in(cut), search_in(cut)
    assert len(saved.played.samples[0]) > 0
    stored = read(done / "summary.json")
    assert stored["candidates"]
    migrated = read_summary(Directory(done))
    again = simctl_json("resume", done)  # from its state alone
    for result in (migrated, again):
        assert result["before"]["vocabulary"] == result["vocabulary"] == stored.get("vocabulary")
    assert released_numbers(again) == pytest.approx(released_numbers(stored), abs=1e-9)
    ended = [cell["result"] for cell in simctl_json("resume", sweep)["cells"]]
    assert {result["leftover"] for result in ended} == {"signed" if version < 6 else "zero"}

    # The iterations are kept to the last bit, and the unfinished one has each of its games once.
    *kept, completed = commit_in(cut).state.rounds[: len(saved.state.rounds) + 1]
    for ours, theirs in zip(kept, saved.state.rounds, strict=True):
        np.testing.assert_array_equal(ours.tally.flat, theirs.tally.flat)
    afresh = conduct(OneBatch(study.game, study.next_batch(saved.state)), Placement(workers=0))
    assert (completed.tally.signature, completed.tally.games) == (afresh.signature, afresh.games)
    np.testing.assert_array_equal(completed.tally.sums["drawn"], afresh.sums["drawn"])
    # From there on the noise is other than it would have been.
    for ours, theirs in zip(ended, read(tmp_path / "ended.json"), strict=True):
        for key in ("player", "iterations", "games", "tolerance"):
            assert ours[key] == theirs.get(key, "static")
        for name, tile in ours["tiles"].items():
            other = theirs["tiles"][name]
            assert abs(tile["value"] - other["value"]) <= tile["value_noise"] + 1


@pytest.mark.slow
@pytest.mark.parametrize("archive", sorted(p.name.split(".")[0] for p in DATA.glob("*.tar.xz")))
def test_every_archive_resumes_with_its_status_and_page_written_at_each_step(
    archive, tmp_path, monkeypatch
):
    """As after a slow start."""
    pages, write = [], LivePage.write
    for module in ("committing", "overview"):
        monkeypatch.setattr(f"cluster.runs.{module}.STATUS_SECONDS", -1)
    monkeypatch.setattr(Progress, "is_due", True)
    monkeypatch.setattr(LivePage, "is_due", True)
    monkeypatch.setattr(LivePage, "write", lambda *a, **k: pages.append(write(*a, **k)))
    simctl("resume", folder := unpacked(archive, tmp_path))
    assert simctl_json("status", folder)["state"] == "finished"
    assert pages or archive.endswith("finished")


def files_in(folder):
    results = (path for path in folder.iterdir() if path.name in RUN_RESULTS)
    return {path.name: path.read_bytes() for path in results}


@pytest.mark.slow
def test_work_with_an_earlier_built_in_list(tmp_path):
    done, cut, _ = sorted((unpacked("sweep-format-8", tmp_path) / "cells").iterdir())
    stored, words = files_in(done), read(done / "manifest.json")["lexicon"]
    out, err = simctl("resume", done, "--json")
    assert "is from an earlier built-in word list" in err
    assert json.loads(out) == json.loads(stored["summary.json"])
    assert (files_in(done), read(done / "manifest.json")["lexicon"]) == (stored, words)

    assert "kept" not in simctl("resume", done, "--tolerance", 0.01, "--max-time", "2s")[1]
    assert files_in(done / "earlier" / "1") == stored

    assert commit_in(cut).played.tally.games
    rounds = commit_in(cut).state.rounds
    assert "goes on with today's" in simctl("resume", cut, "--max-time", "0.001s")[1]
    assert len(commit_in(cut).state.rounds) == len(rounds)
    assert read(cut / "manifest.json")["lexicon"]["words"] < words["words"]
    assert "word list" not in simctl("resume", cut, "--max-time", "1h")[1]


def test_a_check_that_is_cut_short_by_new_words_spends_its_risk(begun, tmp_path):
    run = Run(Directory(shutil.copytree(begun, tmp_path / "run")))
    step, tally = replace(run.state.step, purpose="check"), Tally()
    tally.sums["games"] = 100
    checking = replace(run.state, phase="search", step=step)
    checkpoint.commit(run.directory, checkpoint.Checkpoint(checking, Played(tally)))
    manifest = run.directory.manifest()
    run.directory.write_manifest(manifest | {"lexicon": manifest["lexicon"] | {"sha256": "0"}})
    with ThreadPoolExecutor(1) as writer:
        Run(run.directory).begin(Tables(), writer)
    saved = commit_in(run.directory.path)
    assert (saved.state.checks, saved.played) == (1, None)


@pytest.mark.parametrize(
    ("edition", "then"),
    [("wwf", {"exchange_bag": 7}), ("wordfeud", {"passes": "any", "scoreless_turns": 6})],
)
def test_the_line_that_began_a_run_goes_on_after_its_edition_is_corrected(edition, then, tmp_path):
    line = *BRIEF, "--games", 100, "--iterations", 1, "--edition", edition, "--out", tmp_path
    simctl(*line, "--max-time", "0.001s")
    directory = Directory(tmp_path)
    manifest = directory.manifest()
    now = {name: manifest["settings"][name] for name in then}
    directory.write_manifest(manifest | {"settings": manifest["settings"] | then})
    name, rule = next(iter(now.items()))
    assert "other work" in refusal(*line, "--resume", f"--{name.replace('_', '-')}", rule)
    simctl(*line, "--resume")
    assert {name: getattr(search_in(tmp_path).game.rules, name) for name in then} == then


def as_format(version, run):
    """A run of format 5 to 7 differs only in its manifest, which names fewer rules."""
    later = ["exchange_bag", "exchanges", "passes", "scoreless_turns", "scoreless_from", "ending"]
    for name in ("manifest.json", "manifest.spare.json"):
        manifest = read(run / name) | {"format_version": version}
        for rule in later + ["effort"] + ["leftover"] * (version == 5):
            del manifest["settings"][rule]
        (run / name).write_text(json.dumps(manifest))


@pytest.mark.slow
def test_an_earlier_run_of_an_edition_goes_on_under_english_rules(tmp_path):
    line = *BRIEF, "--iterations", 1, "--edition", "wwf"
    then = "--scoreless-turns", 6, "--scoreless-from", "start", "--exchange-bag", 7
    expected = simctl_json(*line, *then, "--out", tmp_path / "whole")
    assert expected["tiles"] != simctl_json(*line, "--out", tmp_path / "now")["tiles"]
    simctl(*line, *then, "--max-time", "0.1s", "--out", run := tmp_path / "run")
    as_format(7, run)
    assert simctl_json(*line, "--resume", "--out", run) == expected


@pytest.mark.parametrize(
    ("listed", "words"),
    [
        ("Anna\nNASA\nbird\nfrog\ntoad\n", "ANNA BIRD FROG NASA TOAD"),
        ("3\ncat/SM\ndog/SM\nthe\n", "CAT DOG THE"),
        ("får\nöl\nägg\ncœur\n", "AGG COEUR FAR OL"),
    ],
)
def test_lists_as_format_7_read_them(listed, words, save):
    options = read_as_in_format_7(GameOptions(lexicon=save(listed)))
    assert spell_words(options.lexicon.words, EDITIONS["scrabble"].rules.tiles) == words.split()


def test_unknown_headings_as_format_7_read_them(save):
    path = save("Mine\nlettera,punti,quantità,vocale\n?,0,2,0\nA,19,9,1\n", "tiles.csv")
    tiles = read_as_in_format_7(GameOptions(tiles=path)).tiles
    assert (tiles.counts, tiles.face_values) == ((19, 0), (9, 2))


@pytest.mark.slow
def test_the_line_that_began_an_earlier_run_goes_on_under_its_rule(tmp_path):
    line, then = (*BRIEF, "--iterations", 2), ("--leftover", "signed")
    expected = simctl_json(*line, *then, "--out", tmp_path / "whole")
    simctl(*line, *then, "--max-time", "0.1s", "--out", run := tmp_path / "run")
    as_format(5, run)
    line += ("--resume", "--out", run)
    assert "leftover is signed there and zero here" in refusal(*line, "--leftover", "zero")
    assert simctl_json(*line) == expected == simctl_json(*line)
    assert read(run / "manifest.json")["format_version"] == FORMAT_VERSION


@pytest.mark.slow
@pytest.mark.parametrize(
    ("player", "words", "has_learned_more"), [("casual", 2026, True), ("club", 3194, False)]
)
def test_an_earlier_run_keeps_the_words_that_its_player_knew(
    tmp_path, player, words, has_learned_more
):
    """As version 0.2 counts them."""
    line = *BRIEF, "--iterations", 1, "--player", player, "--out", tmp_path
    now = simctl_json(*line, "--max-time", "0.1s", "--leaves", "none")["vocabulary"]["words"]
    assert now > words if has_learned_more else now == words
    as_format(5, tmp_path)
    then = simctl_json("resume", tmp_path, "--max-time", "1h")
    assert then["vocabulary"] == {"name": player, "words": words}


@pytest.mark.parametrize(
    ("player", "played_as"),
    [("strong", "earlier strong"), ("expert", "earlier expert"), ("club", None)],
)
def test_a_run_of_format_7_keeps_its_player(tmp_path, player, played_as):
    simctl(*BRIEF, "--player", player, "--max-time", "0.01s", "--out", tmp_path)
    assert search_in(tmp_path).game.played_as is None
    as_format(7, tmp_path)
    assert search_in(tmp_path).game.played_as == played_as


def tree_of(arrays):
    return json.loads(
        arrays["tree"].tobytes(), object_hook=lambda node: arrays.get(node.get("array"), node)
    )


def test_a_commit_holds_what_the_last_release_stored(tmp_path):
    """If this fails, the format has changed: it needs a new version and a migration."""
    sweep = unpacked(f"sweep-format-{FORMAT_VERSION}", tmp_path)
    for path in sweep.glob("cells/*/state.npz"):
        stored = read_arrays(path)
        (tmp_path / "again.npz").write_bytes(checkpoint.pack(checkpoint.unpack(stored)))
        np.testing.assert_equal(tree_of(read_arrays(tmp_path / "again.npz")), tree_of(stored))
    assert path


def test_a_sum_that_a_stored_tally_lacks_gives_no_figure(finished):
    """So a new sum needs no new format. Later games of the same batch must not pass for all."""
    search, tally = search_in(finished), commit_in(finished).state.final.tally
    tree = schema.write(tally)
    assert set(tree) == {"signature", *SUMS.names}
    del tree["bingos"]
    figures = figures_of(search.measure(schema.read(Tally, tree) + tally), "win")
    assert figures["bingos_per_player"] is None
    assert figures["turns"] == figures_of(search.measure(tally), "win")["turns"]


@pytest.mark.slow
def test_a_run_goes_on_with_its_files_as_they_were_read_when_it_began(save, tmp_path):
    """The readers of format 4 went by place, and kept accents."""
    table = SMALL_GAME["tiles"].read_text()
    plain = [word for word in words_in(None, game_with(**SMALL_GAME).rules.tiles) if len(word) < 6]
    brief = {"board": SMALL_GAME["board"], "games": 200, "iterations": 1, "workers": 0}
    brief |= {"tiles": save(table, "tiles.csv"), "lexicon": save("\n".join(plain))}
    expected = api.launch(out=tmp_path / "plain", leftover="signed", **brief)["tiles"]
    run = api.launch(out=tmp_path / "old", leftover="signed", max_time=0.01, **brief).path
    manifest = read(run / "manifest.json") | {"format_version": 4}
    then = {"tiles": "letter,score,count,vowel\n" + table, "lexicon": "\n".join([*plain, "ZÉZÉ"])}
    for role, entry in ((role, manifest["inputs"][role]) for role in then):
        for path in (run / entry["copy"], brief[role]):
            path.write_text(then[role], "utf-8")
        entry["sha256"] = sha256(path)
    for path in run.glob("manifest*.json"):
        path.write_text(json.dumps(manifest))
    assert api.resume(run, max_time="1h", workers=0)["tiles"] == expected


@pytest.mark.parametrize("style", ["magpie", "macondo", "quackle"])
@pytest.mark.parametrize("edition", ["scrabble", "polish"])
def test_the_earlier_reader_gives_the_fields_tile_sets_as_they_are(style, edition, save):
    tiles = EDITIONS[edition].rules.tiles
    path = save("My set\n" + tiles_text(tiles, tiles.face_values, style))
    assert read_as_in_format_4(GameOptions(tiles=path)).tiles == tiles


def test_a_finished_run_is_written_again_from_its_state(finished, tmp_path):
    copy = shutil.copytree(finished, tmp_path / "copy")
    for name in ("summary.json", "values.csv", "leaves.klv2", "history.parquet"):
        (copy / name).unlink()
    simctl("resume", copy)
    assert_same_results(finished, copy)


def test_a_later_format_is_refused_and_left_alone(finished, tmp_path):
    copy = shutil.copytree(finished, tmp_path / "copy")
    manifest = read(copy / "manifest.json") | {"format_version": FORMAT_VERSION + 1}
    (copy / "manifest.json").write_text(json.dumps(manifest))
    assert "upgrade simctl" in refusal("resume", copy)
    assert read(copy / "manifest.json") == manifest
