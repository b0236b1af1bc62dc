"""The result files of runs and designs. All follow from the state, and can be written again."""

import contextlib
import io
import logging
from pathlib import Path
from typing import Any, NamedTuple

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
from analysis.report.design_wording import card_lines, game_title
from cluster.execution.worker import engine_version
from cluster.store import directory as names
from cluster.store import inputs
from cluster.store.checkpoint import last_commit
from cluster.store.directory import Directory, json_file
from cluster.store.edits import note_copied, replace_results
from cluster.store.manifest import Stored
from cluster.store.migrations import results as migrations
from cluster.store.parquet import read_frame
from sim.errors import InputError
from sim.formats.layouts import layout_text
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
    """A run's, a design's or a variant's, of any format. None if it is missing or damaged."""
    with contextlib.suppress(KeyError, TypeError, InputError):
        manifest = directory.whole_manifest() or {}
        stored = migrations.summary(directory.read_json(names.SUMMARY), manifest)
        return {**inputs.stamp_of(manifest), **stored} if manifest else stored
    return None


def read_history(run: Path) -> pl.DataFrame:
    return migrations.history(read_frame(run / names.HISTORY))


def finished_elsewhere(directory: Directory) -> Any:
    """The summary of work that another version of simctl finished. That stays as it was stored,
    since this one would not write it quite the same. None for any other work."""
    is_finished = directory.status(is_live=False)["state"] == "finished"
    if is_finished and directory.manifest()["engine"] != engine_version():
        return read_summary(directory)
    return None


class RunFiles(NamedTuple):
    summary: RunSummary
    files: Files


def run_files(manifest: Stored, search: ValueSearch, state: State, leaves: bytes) -> RunFiles:
    """It touches no directory, so an actor can make them. `leaves` are their file."""
    assert state.final is not None
    result, rounds = _summary_and_history(manifest, search, state)
    rounds.write_parquet(parquet := io.BytesIO())
    files: Files = {
        names.VALUES: values_csv(state.final.values, search.tiles).encode(),
        names.LEAVES: leaves,
        names.HISTORY: parquet.getvalue(),
    }
    if names.TILES in names.result_names(manifest):
        files[names.TILES] = tiles_csv(search.tiles, state.final.values).encode()
    files |= _report_files(manifest, result, rounds)
    return RunFiles(result, files | {names.SUMMARY: json_file(result)})


def _summary_and_history(
    manifest: Stored, search: ValueSearch, state: State
) -> tuple[RunSummary, pl.DataFrame]:
    stamp = inputs.stamp_of(manifest, state.extensions)
    return summary(search, state, stamp), history(search, state)


def write_run(directory: Directory, game: Game, values: Values, made: RunFiles) -> None:
    """The summary comes last, since it vouches for the rest."""
    _write_files(directory, _exports(directory, game, values) | made.files)


def rewrite_run_report(directory: Directory) -> None:
    """Of the result if there is one, else of the run as far as it has come."""
    manifest = directory.manifest()
    with contextlib.suppress(InputError):
        if stored := read_summary(directory):
            rounds = read_history(directory.path)
            return _write_files(directory, _report_files(manifest, stored, rounds))
    search, saved = ValueSearch(*inputs.load(directory)), last_commit(directory)
    if saved is None or not saved.state.rounds:
        raise InputError(f"{directory.path}: no iteration has finished, so there is no report yet")
    so_far = _summary_and_history(manifest, search, search.so_far(saved.state))
    return _write_files(directory, _report_files(manifest, *so_far))


def _report_files(manifest: Stored, result: RunSummary, rounds: pl.DataFrame) -> Files:
    from analysis.report.pages import run_charts, run_report  # matplotlib is slow to import

    charts = run_charts(result, rounds)
    page = run_report(result, rounds, manifest, charts).encode()
    return {**{names.CHARTS[name]: chart for name, chart in charts.items()}, names.REPORT: page}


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
    from analysis.report.board_sheets import board_pdf
    from analysis.report.pages import design_report
    from analysis.report.sheets import tiles_pdf

    before = GameOptions.within(design.settings).changed(**inputs.current_files(directory))
    winner = design.winner(state)
    result = design_summary(design, state, before, inputs.stamp_of(directory.manifest()))
    game, settings = design.game_after(state, winner), design.settings
    size, title = settings.tile_size, game_title(settings, result["lexicon"])
    rules, layout = card_lines(result, settings.max_seat_gap), game.rules.layout
    files: Files = {
        names.TILES: tiles_csv(game.rules.tiles, game.values).encode(),
        names.SHEETS: tiles_pdf(game.rules.tiles, size, f"New tiles for {title}", rules),
        names.BOARD: layout_text(layout).encode(),
        names.BOARD_SHEETS: board_pdf(layout, size, f"A board for {title}"),
        names.LEAVES: leaves_file(game, winner.evaluation.warm_up.learner.model),
        names.REPORT: design_report(result, directory.manifest()).encode(),
        **_exports(directory, game, game.values),
        names.SUMMARY: json_file(result),
    }
    _write_files(directory, files)
    return result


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
