"""Draws players.svg from the directories of four runs, the static player's first.

python docs/chart_players.py STATIC CASUAL CLUB STRONG
"""

import json
import sys
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from analysis.report import charts

static, *others = (json.loads(Path(run, "summary.json").read_text()) for run in sys.argv[1:])
changes = {
    run["player"]: {
        n: tile["value"] - static["tiles"][n]["value"] for n, tile in run["tiles"].items()
    }
    for run in others
}
letters = sorted(static["tiles"], key=lambda name: -changes[others[0]["player"]][name])
with mpl.rc_context(charts.STYLE):
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    axes = figure.add_subplot()
    axes.axhline(0, color="#555555", linewidth=0.8, label="static")
    styles = (charts.BEFORE, "o"), (charts.AFTER, "s"), ("#222222", "x")
    for (player, change), (colour, marker) in zip(changes.items(), styles, strict=True):
        axes.plot([change[name] for name in letters], marker, color=colour, ms=5, label=player)
    axes.set_xticks(range(len(letters)), letters)
    axes.set(ylabel="fair value, less static's", xlabel="tile (? is the blank)")
    axes.grid(color="#eeeeee")
    axes.set_axisbelow(True)
    figure.legend(loc="outside upper center", ncols=4)
    Path(__file__).with_name("players.svg").write_bytes(charts.svg(figure))
