"""The result files of runs and designs. All follow from the state, and can be written again."""

import contextlib
import io
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, cast

import polars as pl

from analysis.design.experiment import Design, DesignState
from analysis.design.summary import DesignSummary
from analysis.design.summary import summary as design_summary
from analysis.fair.exports import styles_for
from analysis.fair.search import ValueSearch
from analysis.fair.state import State
from analysis.fair.summary import RunSummary, history, summary
from analysis.options.game import GameOptions
from analysis.play.batches import LeaveSource
from analysis.report.design_wording import game_title, rules_lines
from cluster.store import directory as names
from cluster.store import inputs
from cluster.store.checkpoint import last_commit
from cluster.store.directory import Directory, Stored, json_file
from cluster.store.edits import note_copied, replace_results
from cluster.store.migrations import results as migrations
from cluster.store.parquet import read_frame
from sim.errors import InputError
from sim.formats.leaves import leaves_bytes
from sim.formats.tilesets import FILE_NAMES, tiles_csv, tiles_text
from sim.formats.values import values_csv
from sim.game import Game
from sim.leaves.classes import rack_classes
from sim.leaves.model import RackModel, expand
from sim.rules.ruleset import Values

Files = dict[str, bytes | None]  # by their names. None is for one that is to go

log = logging.getLogger(__name__)


def read_summary(directory: Directory) -> Any:
    """A run's or a design's, of any format. None if it is missing or damaged."""
    with contextlib.suppress(KeyError, TypeError, InputError):
        manifest = directory.whole_manifest() or {}
        stored = migrations.summary(directory.read_json(names.SUMMARY), manifest)
        return {**inputs.stamp_of(manifest), **stored} if manifest else stored
    return None


def read_history(run: Path) -> pl.DataFrame:
    return migrations.history(read_frame(run / names.HISTORY))


class RunResult(NamedTuple):
    summary: RunSummary
    history: pl.DataFrame

    def charts(self) -> dict[str, Callable[[], bytes]]:
        from analysis.report.pages import run_charts  # matplotlib is slow to import

        return run_charts(*self)


def run_result(manifest: Stored, search: ValueSearch, state: State) -> RunResult:
    """It touches no directory, so a worker can make it."""
    stamp = inputs.stamp_of(manifest, state.extensions)
    return RunResult(summary(search, state, stamp), history(search, state))


def write_run(
    directory: Directory, search: ValueSearch, state: State, made: dict[str, Any]
) -> RunSummary:
    """`made` has whatever workers have done already: the `result`, the `leaves` as a table or as
    their file, and each chart by its name."""
    assert state.final is not None
    result = made.get("result") or run_result(directory.manifest(), search, state)
    result.history.write_parquet(parquet := io.BytesIO())
    leaves = made.get("leaves", search.leaves(state))
    files: Files = {
        names.VALUES: values_csv(state.final.values, search.tiles).encode(),
        names.LEAVES: leaves if isinstance(leaves, bytes) else leaves_file(search.game, leaves),
        names.HISTORY: parquet.getvalue(),
    }
    if names.TILES in directory.own_results():
        files[names.TILES] = tiles_csv(search.tiles, state.final.values).encode()
    files |= _report_files(directory.manifest(), result, made)
    files |= _exports(directory, search.game, state.final.values)
    return cast(RunSummary, _conclude(directory, search.game, files, result.summary))


def _conclude(directory: Directory, game: Game, files: Files, summary: Any) -> Any:
    """The summary comes last, since it vouches for the rest. Work that finished with other words
    than today's would not be written quite as it was. So it gets only the files that it lacks,
    unless its summary is so old that it lacks keys."""
    files = files | {names.SUMMARY: json_file(summary)}
    is_finished = directory.status(is_live=False)["state"] == "finished"
    is_frozen = is_finished and inputs.has_new_words(directory, game)
    if is_frozen and (stored := read_summary(directory)) and _has_keys_of(stored, summary):
        log.warning(f"the result in {directory.path} is from an earlier built-in word list")
        files = {name: files[name] for name in files if not (directory.path / name).exists()}
        summary = stored
    _write_files(directory, files)
    return summary


def _has_keys_of(stored: Any, other: Any) -> bool:
    if not (isinstance(stored, dict) and isinstance(other, dict)):
        return True
    return all(key in stored and _has_keys_of(stored[key], other[key]) for key in other)


def rewrite_run_report(directory: Directory) -> None:
    """Of the result if there is one, else of the run as far as it has come."""
    manifest = directory.manifest()
    with contextlib.suppress(InputError):
        if stored := read_summary(directory):
            result = RunResult(stored, read_history(directory.path))
            return _write_files(directory, _report_files(manifest, result, {}))
    search, saved = ValueSearch(*inputs.load(directory)), last_commit(directory)
    if saved is None or not saved.state.rounds:
        raise InputError(f"{directory.path}: no iteration has finished, so there is no report yet")
    result = run_result(manifest, search, search.so_far(saved.state))
    return _write_files(directory, _report_files(manifest, result, {}))


def _report_files(manifest: Stored, result: RunResult, made: dict[str, Any]) -> Files:
    from analysis.report.pages import run_report

    charts = {name: made.get(name) or draw() for name, draw in result.charts().items()}
    page = run_report(*result, manifest, charts).encode()
    return {names.CHARTS[name]: chart for name, chart in charts.items()} | {names.REPORT: page}


def _write_files(directory: Directory, files: Files) -> None:
    own = directory.own_results()
    for name in (name for name in files if name not in own):
        log.warning(f"{directory.path / name} is not simctl's, so that chart is not written")
    replace_results(directory, {name: files[name] for name in files if name in own})


def keep_results(directory: Directory, number: int) -> None:
    """Copy a run's result, before it is carried on for the `number`-th time. Its exports are
    moved, since the next result may have none."""
    pairs = zip(names.earlier_names(number), names.DERIVED_RUN_RESULTS, strict=True)
    own = directory.own_results()
    copies = {copy: data for copy, name in pairs if name in own and (data := directory.read(name))}
    for copy, data in copies.items():
        if directory.read(copy) not in (None, data):
            raise InputError(f"{directory.path / copy} would be overwritten: move it away")
    for copy, data in copies.items():
        directory.write(copy, data)
    note_copied(directory, [name for name in own if directory.read(name)])
    for name in FILE_NAMES.values():
        (directory.path / name).unlink(missing_ok=True)


def write_design(directory: Directory, design: Design, state: DesignState) -> DesignSummary:
    from analysis.report.pages import design_report
    from analysis.report.sheets import tiles_pdf

    before = GameOptions.within(design.settings).changed(**inputs.current_files(directory))
    winner, result = design.winner(state), read_summary(directory)
    # A design that ended before format 8 keeps its summary, which judged it by other limits.
    if winner.evaluation.tallies[3:] or not result or result["stop_reason"] != "finished":
        result = design_summary(design, state, before, inputs.stamp_of(directory.manifest()))
    game = design.game_after(state, winner)
    bonus = f"The bonus for playing all seven tiles is {result['bingo_bonus']:g}."
    notes = [*[bonus] * (result["bingo_bonus"] == result["old_bingo_bonus"]), *rules_lines(result)]
    size, title = design.settings.tile_size, game_title(design.settings, result["lexicon"])
    title = f"New tiles for {title}"
    files: Files = {
        names.TILES: tiles_csv(game.rules.tiles, game.values).encode(),
        names.SHEETS: tiles_pdf(game.rules.tiles, size, title, notes),
        names.LEAVES: leaves_file(game, winner.evaluation.warm_up.learner.model),
        names.REPORT: design_report(result, directory.manifest()).encode(),
        **_exports(directory, game, game.values),
    }
    return cast(DesignSummary, _conclude(directory, design.game, files, result))


def write_design_report(directory: Directory) -> None:
    from analysis.report.pages import design_report

    if not (result := read_summary(directory)):
        raise InputError(
            f"{directory.path}: the design has no result yet, and so no report. For the best set "
            "so far, stop it and run `simctl resume` with --max-time 1s"
        )
    _write_files(directory, {names.REPORT: design_report(result, directory.manifest()).encode()})


def _exports(directory: Directory, game: Game, values: Values) -> Files:
    """The files that other programs read. One that an earlier result left, of other values, would
    pass for this one's, and is removed."""
    files: Files = {}
    styles = styles_for(game.rules, values)
    for style, name in FILE_NAMES.items():
        data = tiles_text(game.rules.tiles, values, style).encode()
        if style in styles:
            files[name] = data
        elif directory.read(name) not in (None, data):
            files[name] = None
    return files


def leaves_file(game: Game, leaves: LeaveSource) -> bytes:
    tiles = game.rules.tiles
    if isinstance(leaves, RackModel):
        leaves = expand(leaves, rack_classes(game.words, tiles), tiles)[0]
    return leaves_bytes(leaves, tiles, ".klv2")
