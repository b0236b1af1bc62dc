"""Commands that make, continue and read run directories."""

import itertools
import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from cluster.commands import options as o
from cluster.terminal import print_json, print_table, say
from sim.errors import InputError

RunPath = Annotated[Path, Argument(metavar="DIR", help="The directory of a run or a sweep.")]
_LIMITS = "Limits on the values"


def _new_directory(kind: str) -> Path:
    stem = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (Path("runs", stem + (f"-{n}" if n > 1 else "")) for n in itertools.count(1))
    return next(path for path in paths if not path.exists())


def launch(
    out: o.Out = None,
    tolerance: Annotated[float, Option(help="How near zero each bid must be, in points.")] = 1,
    objective: o.Objective = "win",
    method: Annotated[str, Option(help="newton, or Danaher's proportional.")] = "newton",
    iterations: Annotated[int, Option(min=1, help="The most iterations.")] = 60,
    games: Annotated[
        int | None, Option(min=1, help="Games per iteration.", show_default="from the noise")
    ] = None,
    max_time: o.MaxTime = None,
    pin: Annotated[
        list[str] | None, Option(help="Hold a tile's value, as in Q=10.", rich_help_panel=_LIMITS)
    ] = None,
    min_value: Annotated[float | None, Option(help="The least.", rich_help_panel=_LIMITS)] = None,
    max_value: Annotated[float | None, Option(help="The most.", rich_help_panel=_LIMITS)] = None,
    total: Annotated[
        str | None,
        Option(
            help="The bag's face value, or free.",
            show_default="as at the start, unless a pin other than 0 sets the scale",
            rich_help_panel=_LIMITS,
        ),
    ] = None,
    integer: Annotated[
        bool, Option("--integer", help="Whole numbers, for printing.", rich_help_panel=_LIMITS)
    ] = False,
    lexicon: o.Lexicon = None,
    tiles: o.Tiles = None,
    board: o.Board = None,
    bingo_bonus: o.BingoBonus = 50,
    values: o.Values = "standard",
    leaves: o.Leaves = "learn",
    seed: o.Seed = 0,
    workers: o.Workers = None,
    address: o.Address = None,
    max_wait: o.MaxWait = o.MAX_WAIT,
    mirror: o.Mirror = None,
    json: o.Json = False,
) -> None:
    """Find fair tile values by self-play."""
    from analysis.settings import Settings
    from cluster.launch import launch
    from cluster.store.run import RunDirectory

    files = {"lexicon": lexicon, "tiles": tiles, "board": board}
    settings = Settings.checked(
        {
            **{role: str(path) for role, path in files.items() if path},
            "bingo_bonus": bingo_bonus,
            "values": values,
            "leaves": leaves,
            "seed": seed,
            "tolerance": tolerance,
            "objective": objective,
            "method": method,
            "pins": pin or (),
            "min_value": min_value,
            "max_value": max_value,
            "total": total,
            "integer": integer,
            "iterations": iterations,
            "games": games,
            "max_time": max_time,
        }
    )
    directory = RunDirectory(out or _new_directory("run"))
    summary = launch(settings, directory, o.workforce(workers, address, max_wait), mirror)
    _print_run(summary, directory.path, json)


def resume(
    source: Annotated[str, Argument(metavar="DIR", help="A directory, or the URL of its mirror.")],
    out: Annotated[Path | None, Option(help="Where to fetch a mirror to.")] = None,
    max_time: o.MaxTime = None,
    workers: o.Workers = None,
    address: o.Address = None,
    max_wait: o.MaxWait = o.MAX_WAIT,
    mirror: o.Mirror = None,
    json: o.Json = False,
) -> None:
    """Continue a run or a sweep."""
    from cluster.launch import open_mirror, resume_run
    from cluster.store.mirror import Mirror
    from cluster.store.run import RunDirectory
    from cluster.sweep import resume_sweep

    workforce, budget = o.workforce(workers, address, max_wait), o.seconds(max_time)
    if "://" in source:
        mirror, path = source, out or Path("runs", source.rstrip("/").rpartition("/")[2])
    elif out:
        raise InputError("--out goes with the URL of a mirror; a directory is resumed in place")
    else:
        path = Path(source)
    directory = RunDirectory(path)
    if mirror and not directory.has_manifest:
        with directory.locked():
            Mirror(mirror).download(directory)
    manifest = directory.manifest()
    with directory.locked():
        copy = open_mirror(mirror or manifest.get("mirror"), directory)
        if manifest["kind"] == "sweep":
            _print_sweep(resume_sweep(directory, workforce, copy, budget), path, json)
        else:
            _print_run(resume_run(directory, workforce, copy, budget), path, json)


def status(path: RunPath, json: o.Json = False) -> None:
    """Show the progress of a run or a sweep, live or ended."""
    from cluster.store.directory import Directory

    directory = Directory(path)
    kind = directory.manifest()["kind"]
    document = {"kind": kind, **directory.status(directory.is_live)}
    if kind == "sweep":
        document["cells"] = directory.cell_statuses()
    if json:
        print_json(document)
        return
    say(f"{path}: {_status_line(document)}")
    for cell in document.get("cells", ()):
        say(f"  {cell['name']}: {_status_line(cell)}")


def _status_line(status: dict[str, Any]) -> str:
    parts = [status["state"], status.get("stage")]
    if status["state"] in ("finished", "stopped") and "converged" in status:
        parts.append("converged" if status["converged"] else "not converged")
    if "total_games" in status:
        parts += [f"{status['iterations']} iterations", f"{status['total_games']:,} games"]
    if status.get("error") is not None:
        parts.append(f"error {status['error']:.2f}")
    if status["state"] == "running" and status.get("games_per_second"):
        parts.append(f"{status['games_per_second']:,} games/s")
    return ", ".join(filter(None, [*parts, status.get("failure")]))


def report(path: RunPath, json: o.Json = False) -> None:
    """Write report.html again."""
    from cluster.store.directory import REPORT
    from cluster.store.run import RunDirectory
    from cluster.sweep import write_comparison

    directory = RunDirectory(path)
    if directory.manifest()["kind"] == "sweep":
        write_comparison(directory)
    else:
        directory.rewrite_report()
    if json:
        print_json({"report": str(path / REPORT)})
    else:
        say(f"Wrote {path / REPORT}")


def sweep(
    file: Annotated[Path, Argument(help="A TOML file with base settings and a grid.")],
    out: o.Out = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Check and list the cells.")] = False,
    max_time: o.MaxTime = None,
    workers: o.Workers = None,
    address: o.Address = None,
    max_wait: o.MaxWait = o.MAX_WAIT,
    mirror: o.Mirror = None,
    json: o.Json = False,
) -> None:
    """Run a grid of launches on one pool of actors."""
    from analysis.comparison import cell_label
    from cluster.grid import read_grid
    from cluster.store.directory import Directory
    from cluster.sweep import check_cells, start_sweep

    grid, workforce = read_grid(file), o.workforce(workers, address, max_wait)
    budget = o.seconds(max_time)
    if not dry_run:
        directory = Directory(out or _new_directory("sweep"))
        _print_sweep(start_sweep(grid, directory, workforce, mirror, budget), directory.path, json)
        return
    check_cells(grid)
    cells = [cell.document() for cell in grid.cells]
    if json:
        print_json({"cells": cells})
    else:
        print_table(("cell", "settings"), ((c["name"], cell_label(c)) for c in cells), left=2)
        say(f"All {len(cells)} cells are ready to run.")


def _print_run(summary: dict[str, Any], path: Path, json: bool) -> None:
    from analysis.results import verdict
    from cluster.terminal import errors, printable

    if json:
        print_json(summary)
        errors.print(printable(" ".join([*verdict(summary), f"Results are in {path}"])))
        return
    bid = "bid" if summary["objective"] == "win" else "bid_spread"
    rows = (
        (
            letter,
            f"{tile['old_value']:g}",
            f"{tile['value']:.2f}",
            "{:.2f} to {:.2f}".format(*tile["fair_value_interval"]),
            f"{tile[bid]:+.2f}",
            f"{tile[bid + '_se']:.2f}",
        )
        for letter, tile in summary["tiles"].items()
    )
    print_table(("tile", "old value", "new value", "95% interval", "bid", "its s.e."), rows)
    say("", *verdict(summary))
    say(
        f"Error {summary['error']:.2f} after {summary['iterations']} iterations and "
        f"{summary['total_games']:,} games. Results are in {path}; open report.html there."
    )
    if any(tile["value"] != round(tile["value"]) for tile in summary["tiles"].values()):
        say("The tiles.* formats hold no fractions, so they are rounded; values.csv is exact.")


def _print_sweep(summary: dict[str, Any], path: Path, json: bool) -> None:
    from analysis.comparison import cell_label

    rows = []
    for cell in summary["cells"]:
        result = cell["result"]
        figures = ("", "", "")
        if result:
            verdict = "converged" if result["converged"] else "not converged"
            figures = verdict, f"{result['error']:.2f}", f"{result['total_games']:,}"
        rows.append((cell_label(cell), cell["state"], *figures))
    if json:
        print_json(summary)
    else:
        print_table(("cell", "state", "result", "error", "games"), rows, left=3)
        say("", f"The values are in {path / 'comparison.csv'} and {path / 'report.html'}.")
    if any(cell["state"] == "failed" for cell in summary["cells"]):
        raise Exit(1)
