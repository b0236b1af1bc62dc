"""Making, continuing and reading the directories of runs and sweeps."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Unpack

from analysis import defaults
from analysis.options import game as o
from analysis.options.declaration import Option, public
from cluster.api import places
from cluster.api.results import DesignResult, DirectoryResult, RunResult, SweepPlan, SweepResult
from sim.defaults import LEARN
from sim.errors import InputError

_LIMITS = "Limits on the values"


@public
def launch(
    *,
    out: places.Out = None,
    tolerance: Annotated[
        float, Option("How near zero each bid must be, in points.")
    ] = defaults.TOLERANCE,
    objective: Annotated[
        str, Option("What a lucky tile raises: win or spread.")
    ] = defaults.OBJECTIVE,
    method: Annotated[str, Option("newton, or Danaher's proportional.")] = defaults.METHOD,
    iterations: Annotated[int, Option("The most iterations.", least=1)] = defaults.ITERATIONS,
    games: Annotated[
        int | None, Option("Games per iteration.", least=1, default_text="from the noise")
    ] = None,
    max_time: o.MaxTime = None,
    pin: Annotated[
        list[str] | str | Mapping[str, float | str] | None,
        Option("Hold a tile's value: Q=10, Q=8..12, B=C or Q=2*Z.", panel=_LIMITS),
    ] = None,
    min_value: Annotated[float | None, Option("The least.", panel=_LIMITS)] = None,
    max_value: Annotated[float | None, Option("The most.", panel=_LIMITS)] = None,
    total: Annotated[
        str | float | None,
        Option(
            "The bag's face value, or free.",
            default_text="as at the start, unless a pin other than 0 sets the scale",
            panel=_LIMITS,
        ),
    ] = None,
    integer: Annotated[bool, Option("Whole numbers, for printing.", panel=_LIMITS)] = False,
    leaves: o.Leaves = LEARN,
    mirror: places.Mirror = None,
    resume: places.Resume = False,
    **options: Unpack[o.PlayOptions],
) -> RunResult:
    """Find fair tile values by self-play."""
    from analysis.options.run import Settings
    from cluster.runs.lifecycle import launch
    from cluster.store.results import RunDirectory

    given = {
        **{name: value for name, value in options.items() if name in Settings.model_fields},
        "leaves": leaves,
        "tolerance": tolerance,
        "objective": objective,
        "method": method,
        "pins": pin,
        "min_value": min_value,
        "max_value": max_value,
        "total": total,
        "integer": integer,
        "iterations": iterations,
        "games": games,
        "max_time": max_time,
    }
    settings = Settings.checked(o.as_settings(given))
    directory = RunDirectory(places.directory_for(out, "run", resume, mirror))
    summary = launch(settings, directory, o.placement_of(options), mirror, resume)
    return RunResult(summary, directory.path)


@public
def resume(
    source: Annotated[
        o.NameOrFile, Option("A directory, or the URL of its mirror.", metavar="DIR")
    ],
    *,
    out: Annotated[o.File | None, Option("Where to fetch a mirror to.")] = None,
    tolerance: Annotated[
        float | None, Option("Go on to this tolerance instead. A result so far is kept.")
    ] = None,
    max_time: o.MaxTime = None,
    mirror: places.Mirror = None,
    **options: Unpack[o.WorkOptions],
) -> RunResult | DesignResult | SweepResult:
    """Continue a run, a design or a sweep."""
    from analysis.options.run import Settings
    from cluster.runs.design import resume_design
    from cluster.runs.lifecycle import mirror_of, resume_run, stored_manifest
    from cluster.runs.sweep import resume_sweep
    from cluster.store.design import DesignDirectory
    from cluster.store.mirror.urls import public_url
    from cluster.store.results import RunDirectory

    placement, budget = o.placement_of(options), o.seconds_of(max_time)
    if tolerance is not None:
        Settings.checked({"tolerance": tolerance})
    if isinstance(source, str) and "://" in source:
        mirror, path = source, places.local(out or places.fetched_to(source))
    elif out is not None:
        raise InputError("--out goes with the URL of a mirror; a directory is resumed in place")
    else:
        path = places.local(source)
    directory = RunDirectory(path)
    if not stored_manifest(directory, mirror) and mirror and not directory.has_manifest:
        raise InputError(f"{public_url(mirror)} holds no run or sweep")
    kind = directory.manifest()["kind"]
    if kind == "design" and tolerance is not None:
        raise InputError("--tolerance goes with a run or a sweep; a design has none")
    with directory.locked():
        copy = mirror_of(directory, mirror)
        if kind == "design":
            directory.check_originals()
            return DesignResult(resume_design(DesignDirectory(path), placement, copy, budget), path)
        if kind == "sweep":
            return SweepResult(resume_sweep(directory, placement, copy, budget, tolerance), path)
        return RunResult(resume_run(directory, placement, copy, budget, tolerance), path)


@public
def status(path: places.Place, **options: Unpack[o.Common]) -> DirectoryResult:
    """Show the progress of a run, a design or a sweep, live or ended."""
    from cluster.store.directory import Directory

    directory = Directory(places.local(path))
    kind = directory.manifest()["kind"]
    document = {"kind": kind, **directory.status(directory.is_live)}
    if kind == "sweep":
        document["cells"] = directory.cell_statuses()
    return DirectoryResult(document, directory.path)


@public
def report(path: places.Place, **options: Unpack[o.Common]) -> DirectoryResult:
    """Write report.html again."""
    from cluster.runs.sweep import write_comparison
    from cluster.store.design import DesignDirectory
    from cluster.store.directory import REPORT
    from cluster.store.results import RunDirectory

    directory = RunDirectory(places.local(path))
    if (kind := directory.manifest()["kind"]) == "sweep":
        write_comparison(directory)
    elif kind == "design":
        DesignDirectory(directory.path).rewrite_report()
    else:
        directory.rewrite_report()
    return DirectoryResult({"report": str(directory.path / REPORT)}, directory.path)


@public
def sweep(
    file: Annotated[o.File, Option("A TOML file with base settings and a grid.")],
    *,
    out: places.Out = None,
    dry_run: Annotated[bool, Option("Check and list the cells.")] = False,
    max_time: o.MaxTime = None,
    mirror: places.Mirror = None,
    resume: places.Resume = False,
    **options: Unpack[o.WorkOptions],
) -> SweepResult | SweepPlan:
    """Run a grid of launches on one pool of actors."""
    from analysis.sweep.grid import read_grid
    from cluster.runs.sweep import check_cells, start_sweep
    from cluster.store.directory import Directory

    grid, placement, budget = read_grid(Path(file)), o.placement_of(options), o.seconds_of(max_time)
    if dry_run:
        check_cells(grid)
        return SweepPlan({"cells": [cell.document() for cell in grid.cells]})
    directory = Directory(places.directory_for(out, "sweep", resume, mirror))
    summary = start_sweep(grid, directory, placement, mirror, budget, resume)
    return SweepResult(summary, directory.path)
