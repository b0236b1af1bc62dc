"""A grid of runs on one pool. Each cell is an ordinary run directory under `cells/`."""

import contextlib
import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

from analysis.comparison import comparison_csv
from analysis.experiments.study import Study
from analysis.settings import Settings
from cluster.execution.driver import Driver
from cluster.execution.placement import Placement
from cluster.progress import Progress
from cluster.store.directory import CELLS, REPORT, SUMMARY, Directory, Document
from cluster.store.run import RunDirectory
from cluster.studies.grid import Grid
from cluster.studies.launch import open_mirror, resumable
from cluster.studies.run import Run
from sim.errors import InputError, RunError

if TYPE_CHECKING:
    from cluster.store.mirror import Mirror

_DETAILS = ("jacobian", "before", "candidates")  # left to each cell's own summary

log = logging.getLogger(__name__)


def check_cells(grid: Grid) -> None:
    """Read every cell's files and constraints, so that none fails on them overnight."""
    for cell in grid.cells:
        try:
            Study(cell.settings, cell.settings.load())
        except InputError as error:
            raise InputError(f"cell {cell.name}: {error}") from None


def start_sweep(
    grid: Grid,
    directory: Directory,
    placement: Placement,
    mirror_url: str | None = None,
    max_time: float | None = None,
) -> Document:
    """Returns the sweep's summary."""
    directory.refuse_if_used()
    check_cells(grid)
    mirror = open_mirror(mirror_url, directory)
    with directory.locked():
        directory.refuse_if_used()
        cells = [cell.document() for cell in grid.cells]
        budget = max_time or grid.max_time
        directory.write_manifest(
            "sweep", {"max_time": budget, "mirror": mirror_url, "cells": cells}
        )
        return resume_sweep(directory, placement, mirror, None)


def _cell_directory(directory: Directory, cell: Document) -> RunDirectory:
    return RunDirectory(directory.path / CELLS / cell["name"])


def resume_sweep(
    directory: Directory, placement: Placement, mirror: "Mirror | None", max_time: float | None
) -> Document:
    """The directory must be locked. Cells that failed before are tried again."""
    manifest = directory.manifest()
    with resumable(directory, mirror), contextlib.ExitStack() as locks:
        directory.upgrade()
        directory.write_status("running")
        unfinished = []
        for cell in manifest["cells"]:
            place = _cell_directory(directory, cell)
            if place.status(False)["state"] != "finished" or not place.read_json(SUMMARY):
                with _failing_alone(place, cell["name"]), place.locked():
                    if not place.has_manifest:
                        settings = Settings.checked(cell["settings"])
                        place.create(settings, settings.load())
                    place.check_originals()
                    unfinished.append((cell["name"], place))

        def runs() -> Iterator[Run]:
            for name, place in unfinished:
                with _failing_alone(place, name):
                    held = locks.enter_context(contextlib.ExitStack())
                    held.enter_context(place.locked())
                    yield Run(place, name, release=held.close)

        if unfinished:
            with placement.executor() as executor, Progress() as progress:
                Driver(executor, progress).drive(runs(), max_time or manifest["max_time"])
        summary = write_comparison(directory)
        states = {cell["state"] for cell in summary["cells"]}
        ended = (
            "finished" if states == {"finished"} else "failed" if "failed" in states else "stopped"
        )
        directory.write_status(ended)
    return summary


@contextlib.contextmanager
def _failing_alone(place: RunDirectory, name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, RunError) as error:
        log.warning(f"{name} failed: {error}")
        if not place.is_live:
            place.write_status("failed", failure=str(error))


def write_comparison(directory: Directory) -> Document:
    """The sweep's summary, table and report, from whatever its cells have reached."""
    from analysis.report.pages import sweep_report

    cells = []
    for status in directory.cell_statuses():
        place = _cell_directory(directory, status)
        result = place.read_json(SUMMARY)
        result = result and {key: value for key, value in result.items() if key not in _DETAILS}
        manifest = place.manifest() if result else {}
        facts = {key: status.get(key) for key in ("name", "axes", "state", "failure")}
        cells.append(
            {
                **facts,
                "lexicon": manifest.get("lexicon"),
                "settings": manifest.get("settings"),
                "result": result,
            }
        )
    summary = {"cells": cells}
    directory.write("comparison.csv", comparison_csv(cells))
    directory.write(REPORT, sweep_report(cells))
    directory.write_json(SUMMARY, summary)
    return summary
