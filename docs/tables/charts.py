"""The chart that no report has."""

from analysis.report.charts import AFTER, BEFORE, chart


@chart
def players(axes, studies):
    static = studies["static"]["tiles"]
    changes = {
        player: {
            n: tile["value"] - static[n]["value"] for n, tile in studies[player]["tiles"].items()
        }
        for player in ("casual", "club", "strong")
    }
    letters = sorted(static, key=lambda name: -changes["casual"][name])
    axes.figure.set_size_inches(8, 3.2)
    axes.axhline(0, color="#555555", linewidth=0.8, label="static")
    styles = (BEFORE, "o"), (AFTER, "s"), ("#222222", "x")
    for (player, change), (colour, marker) in zip(changes.items(), styles, strict=True):
        axes.plot([change[name] for name in letters], marker, color=colour, ms=5, label=player)
    axes.set_xticks(range(len(letters)), letters)
    axes.set(ylabel="fair value, less static's", xlabel="tile (? is the blank)", axisbelow=True)
    axes.grid(color="#eeeeee")
