"""How runs, designs, sweeps and comparisons are shown."""

import functools
from typing import TYPE_CHECKING, Any

from analysis.options.stamp import command_line
from analysis.report.numbers import BID_LEGEND, about
from analysis.report.status_wording import status_line
from cluster.api import (
    ComparisonResult,
    DesignResult,
    DirectoryResult,
    Result,
    RunResult,
    SweepResult,
)
from cluster.console.terminal import errors, print_table, printable, say
from sim.errors import counted

if TYPE_CHECKING:
    from cluster.store.directory import Status

_SIDE_BY_SIDE = 4  # variants in one table


@functools.singledispatch
def show_work(plan: Result[Any]) -> None:
    """A sweep's plan, unless it is one of the results below."""
    from analysis.sweep.comparison import cell_label

    cells = plan["cells"]
    print_table(("cell", "settings"), ((c["name"], cell_label(c)) for c in cells), left=2)
    say(f"All {len(cells)} cells are ready to run." if cells[1:] else "The cell is ready to run.")


def print_verdict(result: Result[Any]) -> None:
    """Of a run or a design. It goes to standard error, so that a person sees it beside the JSON."""
    if isinstance(result, RunResult | DesignResult):
        from analysis.report.design_wording import design_verdict
        from analysis.report.run_wording import run_verdict

        verdict: Any = run_verdict if isinstance(result, RunResult) else design_verdict
        lines = *verdict(result.to_dict()), f"Results are in {result.path}"
        errors.print(printable(" ".join(lines)))


@show_work.register
def _show_run(result: RunResult) -> None:
    from analysis.measure.bids import BID_KEYS
    from analysis.report.run_wording import run_verdict

    summary, path = result.to_dict(), result.path
    bid, is_sure = BID_KEYS[summary["objective"]], summary["converged"]
    rows = []
    for letter, tile in summary["tiles"].items():
        ends = tile["fair_value_interval"]
        interval = ["{:.2f} to {:.2f}".format(*ends)] if ends else []
        values = f"{tile['old_value']:g}", f"{tile['value']:.2f}"
        rows.append((letter, *values, *interval, about(tile, bid, "+.2f")))
    intervals = ["95% interval"] if is_sure else []
    print_table(("tile", "old value", "new value", *intervals, "bid"), rows)
    say(BID_LEGEND, "", *run_verdict(summary))
    say(
        f"The error, which is the mean size of a bid, is {summary['error']:.2f} after "
        f"{counted(summary['iterations'], 'iteration')} and {summary['total_games']:,} games.",
        f"Results are in {path}; open report.html there.",
        *_export_lines(summary["exports"]),
    )
    if summary["stop_reason"] == "time":
        say(f"`{result.resume_line}` goes on, with the same --max-time unless you give another.")


def _export_lines(styles: list[str]) -> list[str]:
    from analysis.fair.exports import PROGRAMS

    names = ", ".join(PROGRAMS[style] for style in styles)
    return [f"The set is also written for {names}."] if names else []


@show_work.register
def _show_design(result: DesignResult) -> None:
    from analysis.report import design_wording as wording

    summary, path = result.to_dict(), result.path
    keys = "old_value", "value", "old_count", "count"
    rows = (
        (name, *(f"{tile.get(key):g}" for key in keys)) for name, tile in summary["tiles"].items()
    )
    say(*wording.design_verdict(summary), "")
    if summary["tables"]:
        say(*wording.table_lines(summary))
        print_table(wording.TABLE_HEADINGS, wording.table_rows(summary))
        say("")
    print_table(("tile", "old value", "new value", "old count", "new count"), rows)
    board = ["--board", path / "board.txt"] if summary["new_board"] else []
    command = command_line("evaluate", "--tiles", path / "tiles.csv", *board, *summary["options"])
    sheets = "tiles.pdf and board.pdf" if board else "tiles.pdf"
    advice = "open report.html" if summary["warnings"] else f"print {sheets}, and open report.html"
    say(
        "",
        f"Results are in {path}: {advice}. To play the set:",
        f"  {command}",
        *_export_lines(summary["exports"]),
    )


@show_work.register
def _show_sweep(sweep: SweepResult) -> None:
    from analysis.report.run_wording import cell_verdict
    from analysis.sweep.comparison import cell_label

    rows, warnings, path = [], [], sweep.path
    for cell in sweep.to_dict()["cells"]:
        result, figures = cell["result"], ("", "", "")
        if result:
            warnings += [f"{cell_label(cell)}: {line}" for line in result["warnings"]]
            figures = cell_verdict(result), f"{result['error']:.2f}", f"{result['total_games']:,}"
        rows.append((cell_label(cell), cell["state"], *figures))
    print_table(("cell", "state", "result", "error", "games"), rows, left=3)
    say("", *warnings, f"The values are in {path / 'comparison.csv'} and {path / 'report.html'}.")
    if late := sum(row[1] in ("stopped", "waiting") for row in rows):
        say(
            f"Time ran out before {late} of the cells had finished. "
            f"`{sweep.resume_line}` goes on, and gives the sweep and each cell its time afresh."
        )


@show_work.register
def _show_comparison(result: ComparisonResult) -> None:
    from analysis.report import comparison_wording as wording

    summary, path = result.to_dict(), result.path
    base, *others = wording.compared(summary)
    for start in range(0, len(others), _SIDE_BY_SIDE):
        shown = others[start : start + _SIDE_BY_SIDE]
        print_table(("", *(one["name"] for one in (base, *shown))), wording.rows(base, shown))
        say("")
    say(*wording.legend(summary))
    for paragraph in wording.verdict(summary):
        say("", paragraph)
    say("", f"Results are in {path}; open report.html there.")
    if any(variant["state"] != "finished" for variant in summary["variants"]):
        say(
            f"`{result.resume_line}` goes on with the variants that have not finished, "
            "with the same files and the same --max-time."
        )


def show_status(result: DirectoryResult["Status"]) -> None:
    document = result.to_dict()
    say(f"{result.path}: {status_line(document)}")
    for cell in document.get("cells", ()):
        say(f"  {cell['name']}: {status_line(cell)}")


def show_report(result: Result[Any]) -> None:
    say(f"Wrote {result['report']}")
