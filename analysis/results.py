"""A finished study as its summary and its history."""

import numpy as np
import polars as pl

from analysis import certificate
from analysis.belief import Belief
from analysis.bids import match_figures
from analysis.experiments import closing
from analysis.experiments.study import Round, State, Study
from analysis.letters import Document, evaluation, game_statistics, letter_table, who_plays
from sim.defaults import PLAYER

_REASONS = {
    "constraints": "the pins, bounds or whole numbers allow no fairer values",
    "iterations": "it reached its cap on iterations",
    "time": "it ran out of time",
    None: "it has not finished",
}


def summary(study: Study, state: State) -> Document:
    """The contents of summary.json."""
    assert state.final is not None
    settings, final = study.settings, state.final
    measured = study.measure(final.tally)
    document = evaluation(measured, final.values, settings.objective)
    bids = measured.bids(settings.objective)
    is_check = final.purpose != "iteration"
    margin = (
        certificate.critical_value(len(bids.mean), state.checks if is_check else None) * bids.se
    )
    # Fair values rest on the final games alone, so their intervals owe nothing to the search.
    jacobian = state.belief.jacobian if state.belief else measured.jacobian
    fair = Belief(final.values, bids, jacobian, 0).solution(study.constraints)
    fair_margin = certificate.critical_value(len(bids.mean)) * fair.se
    for tile, name in enumerate(study.tiles.names):
        # Stretched to reach the value that was tried, which is what the run vouches for.
        reach = [*_interval(fair.mean[tile], fair_margin[tile]), float(final.values[tile])]
        document["tiles"][name] |= {
            "count": study.tiles.counts[tile],
            "old_value": study.game.values[tile],
            "bid_interval": _interval(bids.mean[tile], margin[tile]),
            "fair_value_interval": [min(reach), max(reach)],
        }
    tolerance = study.tolerance(state)
    unfair = np.flatnonzero((abs(bids.mean) > tolerance) & (abs(bids.mean) > margin))
    before = state.baseline
    if final.player != study.game.player:
        document["player_games"] = 0
    return document | {
        **who_plays(study.game),
        **match_figures("skill", state.matches.get("skill")),
        **match_figures("better_player", state.matches.get("better player")),
        "converged": state.outcome == "converged",
        "stop_reason": state.outcome,
        "total_games": state.total_games,
        "iterations": len(_rounds(state)),
        "objective": settings.objective,
        "tolerance": tolerance,
        "checks": state.checks,
        "risk_spent": certificate.risk_spent(state.checks),
        "earlier": _earlier(study, state),
        "unfair": {
            study.tiles.names[tile]: float(bids.mean[tile])
            for tile in sorted(unfair, key=lambda tile: -abs(bids.mean[tile]))
        },
        "leave_check": closing.leave_check(state.matches),
        "candidates": [
            {
                "values": dict(zip(study.tiles.names, candidate.values.tolist(), strict=True)),
                "mean_squared_bid": study.unfairness(candidate),
            }
            for candidate in state.candidates
            if candidate.trial is not None
        ],
        "before": before
        and evaluation(study.measure(before.tally), before.values, settings.objective)
        | {"player": before.player},
        "jacobian": {
            name: dict(zip(study.tiles.names, row, strict=True))
            for name, row in zip(study.tiles.names, jacobian.tolist(), strict=True)
        },
    }


def _earlier(study: Study, state: State) -> list[Document]:
    """The run's results before each extension."""
    tolerances = [study.settings.tolerance, *(e.tolerance for e in state.extensions)]
    return [
        {
            "tolerance": tolerance,
            "converged": extension.outcome == "converged",
            "iterations": extension.iterations,
            "checks": extension.checks,
            "total_games": extension.total_games,
        }
        for tolerance, extension in zip(tolerances, state.extensions, strict=False)
    ]


def _interval(middle: float, margin: float) -> list[float]:
    return [round(float(end), 6) + 0.0 for end in (middle - margin, middle + margin)]


def _rounds(state: State) -> tuple[Round, ...]:
    """A run that had no time for an iteration has its final games for one."""
    return state.rounds or ((state.final,) if state.final else ())


def history(study: Study, state: State) -> pl.DataFrame:
    """A row for each iteration and letter."""
    frames = []
    for iteration, played in enumerate(_rounds(state), 1):
        measured = study.measure(played.tally)
        statistics = game_statistics(measured, study.settings.objective)
        shared = {"is_check": played.purpose != "iteration", **statistics, "player": played.player}
        columns = {name: pl.lit(value) for name, value in shared.items()}
        table = letter_table(measured, played.values)
        frames.append(table.select(pl.lit(iteration).alias("iteration"), pl.all(), **columns))
    return pl.concat(frames, how="vertical_relaxed")


def players_line(document: Document) -> str:
    """Who played an evaluation's games. A summary of format 1 to 3 does not say."""
    name, games = document.get("player", PLAYER), document["games"]
    line = f"Both sides are the {name} player"
    if known := document.get("vocabulary"):
        line += f", who knows {known['words']:,} words"
    if not (own := document.get("player_games", games)):
        return f"{line}, but she has not played yet: these figures are the static player's."
    if own < games:
        return f"{line}. Static players played all {games:,} deals, and she replayed {own:,}."
    return f"{line}."


def verdict(document: Document) -> list[str]:
    """What a reader of this summary must know, as sentences."""
    tolerance, games = f"{document['tolerance']:g}", f"{document['games']:,}"
    if document["converged"]:
        lines = [
            f"Converged: in {games} fresh games, every tile's bid lies within {tolerance} of "
            "zero, with 95% confidence for all tiles at once."
        ]
    else:
        lines = [f"The run has not converged: {_REASONS[document['stop_reason']]}."]
    lines.append(players_line(document))
    if earlier := document.get("earlier"):  # a summary of format 1 or 2 lacks it
        ending = "converged" if earlier[-1]["converged"] else "stopped"
        lines.append(
            f"It had {ending} at tolerance {earlier[-1]['tolerance']:g} after "
            f"{earlier[-1]['total_games']:,} games, and that result is kept in "
            f"earlier/{len(earlier)}. All its checks together have spent "
            f"{document['risk_spent']:.2%} of the {certificate.RISK:.0%} risk."
        )
    if unfair := document["unfair"]:
        listed = ", ".join(f"{name} {bid:+.1f}" for name, bid in unfair.items())
        lines.append(f"Tiles that stay unfair, with their bids in points: {listed}.")
    if unfair.get("?", 0) > 0 and min(row["value"] for row in document["tiles"].values()) >= 0:
        lines.append("With no negative values the blank stays lucky, and keeps most of the luck.")
    check = document["leave_check"]
    if check and check["win_rate"] + 3 * check["win_rate_se"] < 0.5:
        lines.append(
            f"The final leaves won only {check['win_rate']:.1%} against the table before them, "
            "so do not trust these values."
        )
    return lines
