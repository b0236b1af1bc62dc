"""The reports' charts, as SVG. Tiles run down the page, so that each chart fits a phone."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, ScalarFormatter

from analysis.fair.certificate import critical_value
from analysis.measure.bids import BID_KEYS
from analysis.measure.results import Evaluated
from analysis.report.record_wording import Bids
from analysis.review.results import ReviewedGame

if TYPE_CHECKING:
    from analysis.design.summary import DesignSummary
    from analysis.fair.summary import RunOutcome, RunSummary
    from analysis.sweep.trends import Trend

BEFORE, AFTER, FAINT = "#c2571a", "#1f6f8b", "#b8b8b8"
_WIDTH = 4.7  # inches
STYLE: Any = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # names stay text
    "svg.hashsalt": "simctl",  # the same run gives the same bytes
}


def svg(chart: Callable[..., Figure], *data: Any) -> bytes:
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        metadata = {"Date": None, "Creator": None}
        chart(*data).savefig(buffer := io.BytesIO(), format="svg", metadata=metadata)
    return buffer.getvalue()


def _figure(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    return figure, figure.add_subplot()


def _by_tile(letters: Sequence[str], label: str) -> tuple[Figure, Axes]:
    figure, axes = _figure(1.1 + 0.19 * len(letters))
    axes.set_yticks(range(len(letters)), letters)
    axes.set(ylim=(len(letters) - 0.4, -0.6), xlabel=label)
    axes.grid(axis="y", color="#eeeeee")
    axes.set_axisbelow(True)
    axes.axvline(0, color="#555555", linewidth=0.8)
    return figure, axes


def _legend(figure: Figure, columns: int = 3) -> None:
    figure.legend(loc="outside upper center", ncols=columns, handletextpad=0.4, columnspacing=1.2)


def bids(summary: "RunSummary") -> Figure:
    key, before = BID_KEYS[summary["objective"]], summary["before"]
    letters = sorted(summary["tiles"], key=lambda name: -(before or summary)["tiles"][name][key])
    figure, axes = _by_tile(letters, "what drawing the tile is worth, in points")
    tolerance = summary["tolerance"]
    axes.axvspan(-tolerance, tolerance, color=AFTER, alpha=0.1, linewidth=0, label="tolerance")
    for label, document, colour, shift in (
        ("old values", before, BEFORE, -0.15),
        ("new values", summary, AFTER, 0.15),
    ):
        if document:
            rows: list[Any] = [document["tiles"][name] for name in letters]
            margins = [critical_value(len(rows)) * row[f"{key}_se"] for row in rows]
            places = np.arange(len(rows)) + shift
            means = [row[key] for row in rows]
            axes.errorbar(means, places, xerr=margins, fmt="o", ms=3.5, color=colour, label=label)
    _legend(figure)
    return figure


def design_bids(summary: "DesignSummary") -> Figure:
    before, after = summary["before"]["tiles"], summary["after"]["tiles"]
    letters = sorted(before, key=lambda name: -before[name]["bid_spread"])
    figure, axes = _by_tile(letters, "what drawing the tile is worth, in points")
    dealt = {"?": 2 * (summary["blanks"] == "dealt")}
    in_bag = {name: row["count"] > dealt.get(name, 0) for name, row in summary["tiles"].items()}
    for label, rows, colour in (("before", before, BEFORE), ("after", after, AFTER)):
        shown = [name for name in letters if rows is before or in_bag[name]]
        bids = [rows[name]["bid_spread"] for name in shown]
        axes.plot(bids, list(map(letters.index, shown)), "o", ms=4, color=colour, label=label)
    _legend(figure)
    return figure


def convergence(history: pl.DataFrame) -> Figure:
    rounds = history.unique("iteration", keep="first", maintain_order=True)
    figure, axes = _figure(2.9)
    games = rounds["games"].cum_sum() / 1000
    axes.plot(games, rounds["error"], "o-", color=AFTER)
    if (rounds["error"] > 0).all():
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(lambda value, _: f"{value:g}")
        wide = rounds["error"].to_numpy().max() > 10 * rounds["error"].to_numpy().min()
        axes.yaxis.set_minor_formatter(NullFormatter() if wide else ScalarFormatter())
    axes.set(xlabel="thousands of games", ylabel="error, in points", xlim=(0, None))
    return figure


def paths(history: pl.DataFrame) -> Figure:
    """Each tile's value by iteration. The four that moved most are named."""
    figure, axes = _figure(2.9)
    values = {
        key[0]: rows["value"].to_numpy()
        for key, rows in history.group_by("letter", maintain_order=True)
    }
    ranked = sorted(values, key=lambda name: -abs(values[name][-1] - values[name][0]))
    for place, name in enumerate(ranked):
        style: Any = (
            {"label": name, "zorder": 3} if place < 4 else {"color": FAINT, "linewidth": 0.7}
        )
        axes.plot(range(1, len(values[name]) + 1), values[name], marker=".", **style)
    axes.set(xlabel="iteration", ylabel="value")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _legend(figure, 4)
    return figure


def counts(document: Evaluated, label: str) -> Figure:
    """The winner's count less the loser's, as drawn and with each draw centred on its bag."""
    tiles = document["tiles"]
    figure, axes = _by_tile(list(tiles), f"winner less loser, tiles a game ({label})")
    raw = [row["drawn_by_winner"] - row["drawn_by_loser"] for row in tiles.values()]
    corrected = [
        2
        * row["bid"]
        * document["win_rate_per_point"]
        * (row["drawn_by_winner"] + row["drawn_by_loser"])
        for row in tiles.values()
    ]
    places = np.arange(len(tiles))
    axes.barh(places - 0.2, raw, 0.4, color=FAINT, label="raw")
    axes.barh(places + 0.2, corrected, 0.4, color=AFTER, label="corrected")
    _legend(figure)
    return figure


def interactions(summary: "RunSummary") -> Figure:
    letters = list(summary["tiles"])
    matrix = np.array([[summary["jacobian"][row][name] for name in letters] for row in letters])
    limit = max(float(np.abs(matrix - np.diag(np.diag(matrix))).max()), 1e-3)
    figure, axes = _figure(5.3)
    mesh = axes.pcolormesh(matrix, cmap="RdBu", vmin=-limit, vmax=limit)
    middles = np.arange(len(letters)) + 0.5
    axes.set_xticks(middles, letters, fontsize=8)
    axes.set_yticks(middles, letters, fontsize=8)
    axes.set(xlabel="one point more for this tile", ylabel="changes this tile's bid", aspect=1)
    axes.invert_yaxis()
    figure.colorbar(mesh, location="top", extend="max", shrink=0.7, label="points")
    return figure


def trend(along: "Trend") -> Figure:
    """Each tile's change along one axis of a sweep. Up to four that moved clearly are named."""
    figure, axes = _figure(3.2)
    levels, labels = along.levels, [along.start, *(level.label for level in along.levels)]
    sizes = along.sizes
    for place, (name, size) in enumerate(sizes.items()):
        is_named, changes = place < 4 and size > 0, [level.changes.get(name) for level in levels]
        style: Any = (
            {"label": name, "zorder": 3} if is_named else {"color": FAINT, "linewidth": 0.7}
        )
        axes.plot([0, *(c.points if c else np.nan for c in changes)], marker=".", **style)
    shown = range(0, len(labels), -(-len(labels) // 10))
    short = [label if len(label) <= 20 else f"\u2026{label[-19:]}" for label in labels]
    slant: Any = {"rotation": 30, "ha": "right"} if max(map(len, short)) > 4 else {}
    axes.set_xticks(shown, [short[index] for index in shown], **slant)
    axes.set(xlabel=along.name[:50], ylabel="change in value")
    if any(sizes.values()):
        _legend(figure, 4)
    return figure


def cell_values(results: dict[str, "RunOutcome"]) -> Figure:
    """Each cell's values, with the intervals of the fair ones."""
    letters = list(dict.fromkeys(name for result in results.values() for name in result["tiles"]))
    figure, axes = _by_tile(letters, "value")
    colours = mpl.colormaps["viridis"](np.linspace(0, 0.85, len(results)))
    for index, (label, result) in enumerate(results.items()):
        rows = result["tiles"]
        places = np.array([letters.index(name) for name in rows]) + 0.6 * (
            (index + 0.5) / len(results) - 0.5
        )
        if result["converged"]:
            low, high = np.array([row["fair_value_interval"] for row in rows.values()]).T
            axes.hlines(places, low, high, color=colours[index], linewidth=0.8)
        values = [row["value"] for row in rows.values()]
        axes.plot(values, places, "o", ms=3.5, color=colours[index], label=label)
    if len(results) <= 12:
        _legend(figure, 4)
    return figure


def record_bids(columns: dict[str, Bids]) -> Figure:
    """In the order of the last column, which has the most games."""
    last = list(columns.values())[-1]
    letters = sorted(last, key=lambda name: -(last[name] or [0])[0])
    figure, axes = _by_tile(letters, "what drawing the tile is worth, in points")
    colours = {"whole games": BEFORE, "by rack": "#e3b04b", "self-play": AFTER}
    for index, (label, tiles) in enumerate(columns.items()):
        means, errors = np.array([tiles[name] or (np.nan, np.nan) for name in letters]).T
        places = np.arange(len(letters)) + 0.25 * (index - (len(columns) - 1) / 2)
        style: Any = {"fmt": "o", "ms": 3, "linewidth": 1, "color": colours[label]}
        axes.errorbar(means, places, xerr=2 * errors, label=label, **style)
    _legend(figure)
    return figure


def lead(game: ReviewedGame) -> Figure:
    """The first-named player's, after each turn of a review. The last includes the ending."""
    totals, gains = np.zeros((2, len(game["turns"]) + 1, 2))
    for turn in game["turns"]:
        totals[turn["turn"] :, turn["seat"]] = turn["total"]
        gains[turn["turn"], 1] = (turn["loss"] or 0) * (2 * turn["seat"] - 1)
    for draw in game["draws"]:
        gains[draw["turn"], 0] += (draw["luck"] or 0) * (1 - 2 * draw["seat"])
    totals[-1] = [player["score"] for player in game["players"]]
    figure, axes = _figure(3.0)
    axes.axhline(0, color="#555555", linewidth=0.8)
    axes.plot(totals[:, 0] - totals[:, 1], ".-", color=FAINT, label="lead")
    for gain, label, colour in zip(gains.T, ("luck", "play"), (BEFORE, AFTER), strict=True):
        axes.plot(gain.cumsum(), color=colour, label=f"from {label}")
    name = "".join(filter(str.isprintable, game["players"][0]["name"]))[:24]
    axes.set(xlabel="turn", ylabel=f"points for {name}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _legend(figure)
    return figure
