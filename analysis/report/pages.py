"""Filling the reports' templates. Everything that users named is escaped."""

import base64
import shlex
from typing import Any

import jinja2
import matplotlib as mpl
import polars as pl
from matplotlib.figure import Figure

from analysis.fair.summary import verdict
from analysis.measure.figures import Document
from analysis.measure.health import run_warnings
from analysis.options.tile_terms import amount_text, term_text
from analysis.report import charts
from analysis.report import review_wording as words
from analysis.report.boards import boards
from analysis.report.record_wording import bid_columns, peoples_verdict
from analysis.review.games import Review
from analysis.sweep.comparison import axis_text, cell_label, cell_verdict
from analysis.sweep.trends import trends

# What the games were like: a label, a key of the summary, and its format.
_FIGURES = (
    ("Error (the mean size of a bid)", "error", "{:.2f}"),
    ("Mean score", "mean_score", "{:.0f}"),
    ("Standard deviation of the spread", "spread_sd", "{:.1f}"),
    ("Luck of single tiles: its variance that they explain", "luck_share", "{:.1%}"),
    ("Luck of whole racks and their timing", "rack_luck_share", "{:.1%}"),
    ("Bingos a player", "bingos_per_player", "{:.2f}"),
    ("Exchanges a player", "exchanges_per_player", "{:.2f}"),
    ("Stuck games", "stuck_game_rate", "{:.1%}"),
    ("Turns", "turns", "{:.1f}"),
    ("First player wins", "first_player_win_rate", "{:.1%}"),
    ("Skill: leaves beat no leaves", "skill_win_rate", "{:.1%}"),
    ("Skill: seeing every play beats overlooking some", "better_player_win_rate", "{:.1%}"),
    ("Player", "player", "{}"),
    ("Games measured", "games", "{:,}"),
)
_CELL_FIGURES = (
    ("Player", "player", "{}"),
    ("Tolerance", "tolerance", "{:g}"),
    ("Error", "error", "{:.2f}"),
    ("Score", "mean_score", "{:.0f}"),
    ("Luck", "luck_share", "{:.1%}"),
    ("Rack luck", "rack_luck_share", "{:.1%}"),
    ("Skill", "skill_win_rate", "{:.1%}"),
    ("Better player wins", "better_player_win_rate", "{:.1%}"),
    ("Bingos a player", "bingos_per_player", "{:.2f}"),
    ("Stuck games", "stuck_game_rate", "{:.1%}"),
    ("First player wins", "first_player_win_rate", "{:.1%}"),
    ("Games", "total_games", "{:,}"),
)
_OPEN_BOARDS = 3  # a review's greatest losses, which are shown without a click
_MOST_CHARTED = 6  # cells whose dots can be told apart on one tile's row


def _points(value: float, decimals: int = 1) -> str:
    text = f"{round(value, decimals) + 0.0:.{0 if value == round(value) else decimals}f}"
    return text.replace("-", "\u2212")


def _signed(value: float) -> str:
    return f"{round(value, 1) + 0.0:+.1f}".replace("-", "\u2212")


def _setting(value: Any, name: str = "") -> str:
    """As it could be typed."""
    if name in ("pins", "counts"):
        return ", ".join(map(term_text, value))
    return amount_text(value) if name and isinstance(value, list) else axis_text(value)


def _image(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(charts.svg(figure)).decode()


def _render(template: str, **context: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("analysis.report"), autoescape=True, trim_blocks=True
    )
    environment.filters.update(points=_points, signed=_signed, setting=_setting, label=cell_label)
    environment.filters.update(verdict=cell_verdict)
    page = environment.get_template(template).render(**context)
    return page.encode(errors="replace").decode()


def run_report(summary: Document, history: pl.DataFrame, manifest: Document) -> str:
    with mpl.rc_context(charts.STYLE):
        figures = {
            "bids": charts.bids(summary),
            "convergence": charts.convergence(history),
            "paths": charts.paths(history),
            "counts_after": charts.counts(summary, "new values"),
            "interactions": charts.interactions(summary),
        }
        if summary["before"]:
            figures["counts_before"] = charts.counts(summary["before"], "old values")
        images = {name: _image(figure) for name, figure in figures.items()}
    rounds = history.unique("iteration", keep="first", maintain_order=True).to_dicts()
    context: Document = {
        "summary": summary,
        "manifest": manifest,
        "rounds": rounds,
        "images": images,
    }
    context |= {
        "verdict": verdict(summary),
        "is_good": summary["converged"] and not run_warnings(summary),
    }
    return _render("run.html", figures=_FIGURES, **context)


def design_report(summary: Document, manifest: Document, title: str) -> str:
    from analysis.design import summary as design_results

    with mpl.rc_context(charts.STYLE):
        image = _image(charts.design_bids(summary))
    is_kept = all(limit["kept"] for limit in summary["limits"].values())
    command = ["simctl", "evaluate", "--tiles", "tiles.csv", *summary["options"]]
    return _render(
        "design.html",
        summary=summary,
        manifest=manifest,
        title=title,
        image=image,
        figures=_FIGURES[1:],
        limits=design_results.LIMITS,
        verdict=design_results.verdict(summary),
        is_good=is_kept and summary["stop_reason"] == "finished" and not summary.get("warnings"),
        command=shlex.join([*command, "--seed", str(manifest["settings"]["seed"] + 1)]),
    )


def sweep_report(cells: list[Document], axes: list[list[str]] | None = None) -> str:
    """Cells are rows, so that many of them only make the page longer."""
    results = {f"cell {n}": cell["result"] for n, cell in enumerate(cells, 1) if cell["result"]}
    letters = list(dict.fromkeys(name for result in results.values() for name in result["tiles"]))
    with mpl.rc_context(charts.STYLE):
        is_few = 0 < len(results) <= _MOST_CHARTED
        image = _image(charts.cell_values(results)) if is_few else None
        along = [
            (trend, _image(charts.trend(trend)) if len(trend.levels) > 1 else None)
            for trend in trends(cells, axes)
        ]
    context = {"cells": cells, "letters": letters, "image": image, "trends": along}
    return _render("sweep.html", figures=_CELL_FIGURES, **context)


def people_report(summary: Document) -> str:
    columns = bid_columns(summary)
    with mpl.rc_context(charts.STYLE):
        image = _image(charts.peoples_bids(columns))
    verdict = peoples_verdict(summary)
    return _render("people.html", summary=summary, columns=columns, image=image, verdict=verdict)


def review_report(summary: Document, reviews: list[Review]) -> str:
    games = []
    for review in reviews:
        game = review.document
        losses = sorted((-turn["loss"], turn["turn"]) for turn in game["turns"] if turn["loss"])
        with mpl.rc_context(charts.STYLE):
            image = _image(charts.lead(game)) if game["turns"] else None
        games.append(
            {"document": game, "image": image, "boards": boards(review)}
            | {"rows": words.table_rows(game), "verdict": words.game_verdict(game)}
            | {"worst": [number for _, number in losses[:_OPEN_BOARDS]]}
        )
    context: Document = {
        "legend": words.legend(summary),
        "headings": words.HEADINGS,
        "games": games,
    }
    context |= {
        "total_headings": words.TOTAL_HEADINGS,
        "totals": words.total_rows(summary["players"]),
    }
    return _render("review.html", summary=summary, **context)
