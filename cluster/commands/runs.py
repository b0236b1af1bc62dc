"""How runs and sweeps are shown."""

from typing import Any

from cluster.api import DirectoryResult, Result, RunResult, SweepPlan, SweepResult
from cluster.terminal import errors, print_table, printable, say


def show_study(result: RunResult | SweepResult | SweepPlan) -> None:
    if isinstance(result, RunResult):
        _show_run(result)
    elif isinstance(result, SweepResult):
        _show_sweep(result)
    else:
        _show_plan(result)


def print_verdict(result: RunResult) -> None:
    """On standard error, so that a person sees it beside the JSON."""
    from analysis.results import verdict

    errors.print(printable(" ".join([*verdict(result.to_dict()), f"Results are in {result.path}"])))


def _show_run(result: RunResult) -> None:
    from analysis.results import verdict

    summary, path = result.to_dict(), result.path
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


def _show_sweep(sweep: SweepResult) -> None:
    from analysis.comparison import cell_label

    rows, path = [], sweep.path
    for cell in sweep["cells"]:
        result, figures = cell["result"], ("", "", "")
        if result:
            verdict = "converged" if result["converged"] else "not converged"
            figures = verdict, f"{result['error']:.2f}", f"{result['total_games']:,}"
        rows.append((cell_label(cell), cell["state"], *figures))
    print_table(("cell", "state", "result", "error", "games"), rows, left=3)
    say("", f"The values are in {path / 'comparison.csv'} and {path / 'report.html'}.")


def _show_plan(plan: SweepPlan) -> None:
    from analysis.comparison import cell_label

    cells = plan["cells"]
    print_table(("cell", "settings"), ((c["name"], cell_label(c)) for c in cells), left=2)
    say(f"All {len(cells)} cells are ready to run.")


def show_status(result: DirectoryResult) -> None:
    document = result.to_dict()
    say(f"{result.path}: {_status_line(document)}")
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


def show_report(result: Result) -> None:
    say(f"Wrote {result['report']}")
