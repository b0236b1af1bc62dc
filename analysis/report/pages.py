"""Filling the reports' templates. Everything that users named is escaped."""

import base64
from typing import Any

import jinja2
import matplotlib as mpl
import polars as pl
from matplotlib.figure import Figure

from analysis.comparison import axis_text, cell_label
from analysis.letters import Document
from analysis.report import charts
from analysis.results import verdict

# What the games were like: a label, a key of the summary, and its format.
_FIGURES = (
    ("Error (the mean size of a bid)", "error", "{:.2f}"),
    ("Mean score", "mean_score", "{:.0f}"),
    ("Standard deviation of the spread", "spread_sd", "{:.1f}"),
    ("Luck: its variance explained by the tiles drawn", "luck_share", "{:.1%}"),
    ("Bingos a player", "bingos_per_player", "{:.2f}"),
    ("Exchanges a player", "exchanges_per_player", "{:.2f}"),
    ("Turns", "turns", "{:.1f}"),
    ("First player wins", "first_player_win_rate", "{:.1%}"),
    ("Skill: leaves beat no leaves", "skill_win_rate", "{:.1%}"),
    ("Games measured", "games", "{:,}"),
)


def _points(value: float, decimals: int = 1) -> str:
    text = f"{round(value, decimals) + 0.0:.{0 if value == round(value) else decimals}f}"
    return text.replace("-", "\u2212")


def _image(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(charts.svg(figure)).decode()


def _render(template: str, **context: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("analysis.report"), autoescape=True, trim_blocks=True
    )
    environment.filters.update(points=_points, setting=axis_text, label=cell_label)
    page = environment.get_template(template).render(figures=_FIGURES, **context)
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
    context = {"summary": summary, "manifest": manifest, "rounds": rounds, "images": images}
    return _render("run.html", verdict=verdict(summary), **context)


def sweep_report(cells: list[Document]) -> str:
    results = {f"cell {n}": cell["result"] for n, cell in enumerate(cells, 1) if cell["result"]}
    letters = list(dict.fromkeys(name for result in results.values() for name in result["tiles"]))
    with mpl.rc_context(charts.STYLE):
        image = _image(charts.cell_values(results)) if results else None
    return _render("sweep.html", cells=cells, letters=letters, image=image)
