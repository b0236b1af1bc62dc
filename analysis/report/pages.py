"""Filling the reports' templates. Everything that users named is escaped."""

import base64
import shlex
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import jinja2
import polars as pl

from analysis.measure.figures import FIGURES
from analysis.options.declaration import Options
from analysis.records.bids import RecordBids
from analysis.report import charts, record_wording, review_wording, run_wording
from analysis.report.boards import boards
from analysis.review.games import Review
from analysis.review.results import Reviewed

if TYPE_CHECKING:  # their optimizer is slow to import
    from analysis.design.summary import DesignSummary
    from analysis.fair.summary import RunSummary
    from analysis.sweep.comparison import SweepSummary

_OPEN_BOARDS = 3  # a review's greatest losses, which are shown without a click
_MOST_CHARTED = 6  # cells whose dots can be told apart on one tile's row


def _points(value: float, decimals: int = 1) -> str:
    return f"{value:z.{0 if value == round(value) else decimals}f}".replace("-", "\u2212")


def _signed(value: float) -> str:
    return f"{value:+z.1f}".replace("-", "\u2212")


def _embedded(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _image(chart: Callable[..., Any], *data: Any) -> str:
    return _embedded(charts.svg(chart, *data))


def _render(template: str, summary: Mapping[str, Any], **context: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("analysis.report"), autoescape=True, trim_blocks=True
    )
    environment.filters.update(points=_points, signed=_signed, figure=run_wording.figure_text)
    environment.globals.update(figures=FIGURES, wording=run_wording, review=review_wording)
    page = environment.get_template(template).render(summary=summary, **context)
    return page.encode(errors="replace").decode()


def run_charts(summary: "RunSummary", history: pl.DataFrame) -> dict[str, bytes]:
    drawn = {
        "bids": charts.svg(charts.bids, summary),
        "convergence": charts.svg(charts.convergence, history),
        "paths": charts.svg(charts.paths, history),
        "counts_after": charts.svg(charts.counts, summary, "new values"),
        "interactions": charts.svg(charts.interactions, summary),
    }
    if before := summary["before"]:
        drawn["counts_before"] = charts.svg(charts.counts, before, "old values")
    return drawn


def run_report(
    summary: "RunSummary", history: pl.DataFrame, manifest: Mapping[str, Any], settings: Options
) -> str:
    images = {name: _embedded(svg) for name, svg in run_charts(summary, history).items()}
    rounds = history.unique("iteration", keep="first", maintain_order=True).to_dicts()
    context = {"manifest": manifest, "settings": settings.changed(tolerance=summary["tolerance"])}
    return _render("run.html", summary, rounds=rounds, images=images, **context)


def design_report(
    summary: "DesignSummary", manifest: Mapping[str, Any], settings: Options, title: str
) -> str:
    seed = "--seed", str(manifest["settings"]["seed"] + 1)
    test = shlex.join(["simctl", "evaluate", "--tiles", "tiles.csv", *summary["options"], *seed])
    context = {"manifest": manifest, "settings": settings, "title": title, "test": test}
    return _render("design.html", summary, image=_image(charts.design_bids, summary), **context)


def sweep_report(summary: "SweepSummary", axes: list[list[str]]) -> str:
    """Cells are rows, so that many of them only make the page longer."""
    from analysis.sweep.comparison import cell_label
    from analysis.sweep.trends import trends

    cells = summary["cells"]
    results = {f"cell {n}": cell["result"] for n, cell in enumerate(cells, 1) if cell["result"]}
    letters = list(dict.fromkeys(name for result in results.values() for name in result["tiles"]))
    image = _image(charts.cell_values, results) if 0 < len(results) <= _MOST_CHARTED else None
    along = [
        (t, _image(charts.trend, t) if len(t.levels) > 1 else None) for t in trends(cells, axes)
    ]
    context = {"cells": cells, "letters": letters, "image": image, "trends": along}
    return _render("sweep.html", summary, label=cell_label, **context)


def records_report(summary: RecordBids) -> str:
    columns, verdict = record_wording.bid_columns(summary), record_wording.records_verdict(summary)
    image = _image(charts.record_bids, columns)
    return _render("records.html", summary, columns=columns, image=image, verdict=verdict)


def review_report(summary: Reviewed, reviews: list[Review]) -> str:
    games = []
    for review in reviews:
        game = review.result
        losses = sorted((-turn["loss"], turn["turn"]) for turn in game["turns"] if turn["loss"])
        worst = [number for _, number in losses[:_OPEN_BOARDS]]
        image = _image(charts.lead, game) if game["turns"] else None
        games.append({"result": game, "image": image, "boards": boards(review), "worst": worst})
    return _render("review.html", summary, games=games)
