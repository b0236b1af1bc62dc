"""The table of letter statistics, and the document that `evaluate` prints."""

import itertools
from typing import Any

import polars as pl

from analysis.measure.bids import BID_KEYS, Measurement, Objective, error
from analysis.measure.stages import rack_luck_share, stage_bids
from sim.game import Game
from sim.rules.ruleset import Values

Document = dict[str, Any]


def letter_table(measured: Measurement, values: Values) -> pl.DataFrame:
    """A row for each tile, the blank first."""
    columns: dict[str, Any] = {"letter": list(measured.tiles.names), "value": list(values)}
    for reduced, (objective, name) in itertools.product((True, False), BID_KEYS.items()):
        bids = measured.bids(objective, reduced)
        name = name if reduced else f"{name}_plain"
        columns[name], columns[f"{name}_se"] = bids.mean, bids.se
    estimates = pl.DataFrame(columns, schema_overrides={"value": pl.Float64})
    counts = measured.letters.select("drawn_by_winner", "drawn_by_loser")
    return estimates.hstack(counts)[measured.tiles.file_order]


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
    return game_statistics(measured, objective) | {
        "player_games": int(measured.tally.sums["replays"]) or measured.games,
        "stuck_game_rate": measured.stuck_rate,
        "rack_luck_share": rack_luck_share(measured),
        "tiles": {row.pop("letter"): row for row in rows},
        "stages": stage_bids(measured),
    }


def who_plays(game: Game) -> Document:
    known = game.vocabulary and {"name": game.vocabulary.name, "words": len(game.vocabulary.words)}
    return {"player": game.player, "vocabulary": known, "lexicon": game.lexicon.name}
