"""The table of letter statistics, and the document that `evaluate` prints."""

import itertools
from typing import Any

import polars as pl

from analysis.bids import Measurement, Objective, error
from sim.rules.ruleset import Values
from sim.selfplay.tally import LOST, TIED, WON

Document = dict[str, Any]
_WINNERS_SHARE = {WON: 1.0, TIED: 0.5, LOST: 0.0}


def _winners_and_losers(measured: Measurement) -> pl.DataFrame:
    """Tiles drawn per game. In a tie each player is half a winner."""
    drawn, names = measured.tally.sums["drawn"], measured.tiles.names
    cells = itertools.product(measured.tiles.file_order, range(2), _WINNERS_SHARE.items())
    counts = pl.DataFrame(
        [
            (names[tile], share, drawn[seat, outcome, tile])
            for tile, seat, (outcome, share) in cells
        ],
        schema={"letter": pl.String, "won": pl.Float64, "drawn": pl.Float64},
        orient="row",
    )
    return counts.group_by("letter", maintain_order=True).agg(
        drawn_by_winner=(pl.col("drawn") * pl.col("won")).sum() / measured.games,
        drawn_by_loser=(pl.col("drawn") * (1 - pl.col("won"))).sum() / measured.games,
    )


def letter_table(measured: Measurement, values: Values) -> pl.DataFrame:
    """A row for each tile, the blank first."""
    columns: dict[str, Any] = {"letter": list(measured.tiles.names), "value": list(values)}
    objectives: dict[str, Objective] = {"bid": "win", "bid_spread": "spread"}
    for reduced, (name, objective) in itertools.product((True, False), objectives.items()):
        bids = measured.bids(objective, reduced)
        name = name if reduced else f"{name}_plain"
        columns[name], columns[f"{name}_se"] = bids.mean, bids.se
    estimates = pl.DataFrame(columns, schema_overrides={"value": pl.Float64})
    table = _winners_and_losers(measured).join(estimates, on="letter", maintain_order="left")
    return table.select(*columns, "drawn_by_winner", "drawn_by_loser")


def game_statistics(measured: Measurement, objective: Objective) -> Document:
    return {
        "games": measured.games,
        "mean_score": measured.per_game("score") / 2,
        "spread_sd": measured.spread_sd,
        "first_player_win_rate": measured.per_game("first_wins"),
        "bingos_per_player": measured.per_game("bingos") / 2,
        "exchanges_per_player": measured.per_game("exchanges") / 2,
        "turns": measured.per_game("turns"),
        "win_rate_per_point": measured.win_rate_per_point()[0],
        "luck_share": measured.luck_share,
        "error": error(measured.bids(objective).mean, measured.tiles),
    }


def evaluation(measured: Measurement, values: Values, objective: Objective) -> Document:
    rows = letter_table(measured, values).to_dicts()
    return game_statistics(measured, objective) | {"tiles": {r.pop("letter"): r for r in rows}}
