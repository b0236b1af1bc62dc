"""A grid of runs on one pool. Each cell is an ordinary run directory under `cells/`."""

import contextlib
import logging
import math
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from analysis.sweep.comparison import comparison_csv
from analysis.fair.search import ValueSearch
from analysis.measure.health import run_warnings
from analysis.sweep.scale import scale_of
from cluster.execution.driver import Driver
from cluster.execution.placement import Placement
from cluster.console.progress import Progress
from cluster.store.directory import CELLS, COMPARISON, REPORT, STATES, SUMMARY, Directory, Document
from cluster.store.results import RunDirectory
from cluster.store.manifest import describe, wanted
from analysis.sweep.grid import Grid
from cluster.runs.lifecycle import mirror_of, open_mirror, resumable, stored_manifest
from cluster.runs.run import Run, is_short_of
from sim.errors import InputError, RunError

if TYPE_CHECKING:
    from cluster.store.mirror.sync import Mirror

_DETAILS = ("jacobian", "before", "candidates")  # left to each cell's own summary
_LEAST_SECONDS = 0.1  # however little time is left, the first cells begin and give a result

log = logging.getLogger(__name__)


def check_cells(grid: Grid) -> None:
    """Read every cell's files and constraints, so that none fails on them overnight."""
    for cell in grid.cells:
        try:
            ValueSearch(cell.settings, cell.settings.load())
        except InputError as error:
            raise InputError(f"cell {cell.name}: {error}") from None


def start_sweep(
    grid: Grid,
    directory: Directory,
    placement: Placement,
    mirror_url: str | None = None,
    max_time: float | None = None,
    resume: bool = False,
) -> Document:
    """Returns the sweep's summary. With `resume`, the same work goes on if it has begun."""
    folders, budget = [f"{CELLS}/{cell.name}" for cell in grid.cells], max_time or grid.max_time
    if not resume:
        directory.refuse_if_used(folders)
    check_cells(grid)
    cells = [cell.document() | describe(cell.settings) for cell in grid.cells]
    asked = [cell.document() | wanted(cell.settings) for cell in grid.cells if resume]
    if resume and stored_manifest(directory, mirror_url, {"kind": "sweep", "cells": asked}):
        with directory.locked():
            mirror = mirror_of(directory, mirror_url)
            return resume_sweep(directory, placement, mirror, budget or math.inf)
    directory.refuse_if_used(folders)
    mirror = open_mirror(mirror_url, directory)
    with directory.locked():
        directory.refuse_if_used(folders)
        plan = {"max_time": budget, "mirror": mirror_url, "axes": grid.axes, "cells": cells}
        directory.write_manifest("sweep", plan)
        for cell in cells:  # so that the mirror gets every input before the sweep's manifest
            with _failing_alone(place := _cell_directory(directory, cell), cell["name"]):
                place.path.mkdir(parents=True)
                place.create_cell(cell)
        return resume_sweep(directory, placement, mirror, None)


def _cell_directory(directory: Directory, cell: Document) -> RunDirectory:
    return RunDirectory(directory.path / CELLS / cell["name"])


def resume_sweep(
    directory: Directory,
    placement: Placement,
    mirror: "Mirror | None",
    max_time: float | None,
    tolerance: float | None = None,
) -> Document:
    """The directory must be locked. Cells that failed before are tried again. Then those that have
    finished short of `tolerance`, or of the last one that was given, are extended."""
    manifest = directory.manifest()
    deadline = time.monotonic() + (max_time or manifest["max_time"] or math.inf)

    def result(cell: Document) -> Document | None:
        place = _cell_directory(directory, cell)
        is_whole = place.status(False)["state"] == "finished" and _has_manifest(place)
        return place.summary() if is_whole else None

    def is_short(cell: Document) -> bool:
        ended, own = result(cell), _goal_of(cell, goal)
        return ended is not None and is_short_of(own, ended["tolerance"], ended["converged"])

    with resumable(directory, mirror):
        directory.upgrade()
        directory.set_goal(tolerance)
        directory.write_status("running")
        cells, goal = manifest["cells"], directory.goal
        _play(directory, [cell for cell in cells if not result(cell)], placement, deadline)
        if goal and time.monotonic() < deadline:
            _play(directory, list(filter(is_short, cells)), placement, deadline, is_extension=True)
        summary = write_comparison(directory)
        states = {cell["state"] for cell in summary["cells"]}
        if short := goal and sum(map(is_short, cells)):
            log.warning(
                f"time ran out before {short} of the cells could turn to tolerance {goal:g}; "
                f"`simctl resume {directory.path}` goes on to it"
            )
        is_finished = states == {"finished"} and not short
        state = "finished" if is_finished else "failed" if "failed" in states else "stopped"
        directory.write_status(state, **{"goal": goal} if short else {})
    return summary


def _goal_of(cell: Document, goal: float | None) -> float | None:
    """Where the tolerance is an axis of the sweep, no cell gets a looser one than its own."""
    return (
        min(goal, cell["settings"]["tolerance"]) if goal and "tolerance" in cell["axes"] else goal
    )


def _has_manifest(place: Directory) -> bool:
    with contextlib.suppress(InputError):  # one of a later format
        return place.whole_manifest() is not None
    return False


def _play(
    directory: Directory,
    cells: list[Document],
    placement: Placement,
    deadline: float,
    is_extension: bool = False,
) -> None:
    ready, goal = [], directory.goal
    for cell in cells:
        place = _cell_directory(directory, cell)
        with _failing_alone(place, cell["name"]), place.locked():
            _mend(place, cell)
            place.check_originals()
            ready.append((cell["name"], place, _goal_of(cell, goal)))

    def runs() -> Iterator[Run]:
        for name, place, own_goal in ready:
            held = locks.enter_context(contextlib.ExitStack())
            # If it cannot start, its lock is let go first, so that it can be marked as failed.
            with _failing_alone(place, name), contextlib.ExitStack() as starting:
                starting.enter_context(place.locked())
                run = Run(place, name, release=held.close)
                (run.extend if is_extension else run.loosen)(own_goal)
                held.push(starting.pop_all())
                yield run

    if ready:
        budget = deadline - time.monotonic()
        with contextlib.ExitStack() as locks, placement.executor() as executor, Progress() as shown:
            Driver(executor, shown).drive(runs(), max(budget, _LEAST_SECONDS))


def _mend(place: RunDirectory, cell: Document) -> None:
    """A cell's games follow from its settings, so starting again loses only time."""
    if place.whole_manifest() is None:
        if place.has_manifest:
            log.warning(f"{cell['name']}: its manifests are damaged; using the sweep's")
        place.create_cell(cell)
    try:
        place.last_commit()
    except RunError:
        log.warning(f"{cell['name']}: no copy of its state is whole, so it starts again")
        for name in STATES:
            (place.path / name).unlink(missing_ok=True)


@contextlib.contextmanager
def _failing_alone(place: RunDirectory, name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = str(error) if isinstance(error, InputError | RunError | OSError) else repr(error)
        log.warning(f"{name} failed: {cause}")
        if not place.is_live:
            with contextlib.suppress(OSError):
                place.write_status("failed", failure=cause)


def write_comparison(directory: Directory) -> Document:
    """The sweep's summary, table and report, from whatever its cells have reached."""
    from analysis.report.pages import sweep_report

    cells, plan = [], directory.manifest()
    for planned, status in zip(plan["cells"], directory.cell_statuses(), strict=True):
        place = _cell_directory(directory, status)
        if result := place.summary():
            result |= {"warnings": run_warnings(result), "scale": scale_of(result)}
            result = {key: value for key, value in result.items() if key not in _DETAILS}
        manifest = place.manifest() if result and _has_manifest(place) else {}
        facts = {key: status.get(key) for key in ("name", "axes", "state", "failure")}
        settings = planned["settings"] if result else None
        cells.append(
            {**facts, "lexicon": manifest.get("lexicon"), "settings": settings, "result": result}
        )
    summary = {"cells": cells}
    directory.write(COMPARISON, comparison_csv(cells))
    directory.write(REPORT, sweep_report(cells, plan.get("axes")))
    directory.write_json(SUMMARY, summary)
    return summary
