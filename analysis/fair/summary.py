"""A finished study as its summary and its history."""

import numpy as np
import polars as pl

from analysis.fair import certificate
from analysis.fair import closing_matches as closing
from analysis.fair.belief import Belief
from analysis.fair.binding_limits import binding_limits
from analysis.fair.exports import styles_for
from analysis.fair.search import Round, State, ValueSearch
from analysis.measure.bids import match_figures
from analysis.measure.figures import Document, evaluation, game_statistics, letter_table, who_plays
from analysis.measure.health import game_warnings, gone_wrong, run_warnings, usual_turns
from sim.defaults import DEALT, PLAYER
from sim.rules.ruleset import Floats

_NEARBY = 1 / 50  # of the spread's deviation: 1.7 points of value in English
_REASONS = {
    "constraints": "its limits allow no fairer values",  # where a summary does not name them
    "stalled": "no pin or bound binds, but the bids that remain hardly respond to the values",
    "iterations": "it reached its cap on iterations",
    "time": "it ran out of time",
    None: "it has not finished",
}


def summary(study: ValueSearch, state: State) -> Document:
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
    belief = Belief(final.values, bids, jacobian, 0)
    fair = belief.solution(study.constraints)
    fair_margin = certificate.critical_value(len(bids.mean)) * fair.se
    steps = fair.mean - final.values
    # The linear model holds only nearby, and falls short beyond. So the far part has a wide margin.
    far = np.sign(steps) * np.maximum(abs(steps) - _NEARBY * measured.spread_sd, 0)
    is_converged, tolerance = state.outcome == "converged", study.tolerance(state)
    limit = tolerance if is_converged else np.inf  # the certificate rules out what lies beyond
    for tile, name in enumerate(study.tiles.names):
        # Stretched to reach the value that was tried, which is what the run vouches for.
        ends = _interval(fair.mean[tile] + far[tile], fair_margin[tile] + abs(far[tile]))
        reach = [*ends, float(final.values[tile])]
        document["tiles"][name] |= {
            "count": study.tiles.counts[tile],
            "old_value": study.game.values[tile],
            "bid_interval": _interval(bids.mean[tile], margin[tile], limit),
            "fair_value_interval": [min(reach), max(reach)] if is_converged else None,
            "value_noise": round(float(abs(steps[tile]) + fair_margin[tile]), 6),
        }
    is_stuck = state.outcome == "constraints"
    binding = binding_limits(belief, settings, study.game) if is_stuck else []
    unfair = np.flatnonzero((abs(bids.mean) > tolerance) & (abs(bids.mean) > margin))
    before = state.baseline
    if final.player != study.game.player:
        document["player_games"] = 0
    document["leftover"] = study.game.rules.leftover
    usual = study.measure(before.tally).per_game("turns") if before else usual_turns(study.game)
    return document | {
        **who_plays(study.game),
        "warnings": game_warnings(document, usual),
        "exports": styles_for(study.game.rules, final.values),
        **match_figures("skill", state.matches.get("skill")),
        **match_figures("better_player", state.matches.get("better player")),
        "converged": is_converged,
        "stop_reason": "stalled" if is_stuck and not binding else state.outcome,
        "binding_limits": binding,
        "blanks": settings.blanks,
        "rounding": _rounding(study, final.values, jacobian),
        "total_games": state.total_games,
        "iterations": len(_rounds(state)),
        "objective": settings.objective,
        "tolerance": tolerance,
        "checks": state.checks,
        "risk_spent": certificate.risk_spent(state.checks),
        "earlier": _earlier(study, state),
        "unfair": {
            study.tiles.names[tile]: float(bids.mean[tile])
            for tile in sorted(unfair.tolist(), key=lambda tile: -abs(bids.mean[tile]))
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


def _rounding(study: ValueSearch, values: Floats, jacobian: Floats) -> dict[str, float]:
    """How far each bid moves, by the linear model, if the values are rounded to whole ones."""
    moved = jacobian @ (values.round() - values)
    return {study.tiles.names[t]: round(float(moved[t]), 6) + 0.0 for t in study.tiles.file_order}


def _earlier(study: ValueSearch, state: State) -> list[Document]:
    """The run's results before each extension. A tolerance that was given up left none."""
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
        if extension.outcome
    ]


def _interval(middle: float, margin: float, limit: float = np.inf) -> list[float]:
    ends = np.clip([middle - margin, middle + margin], -limit, limit)
    return [round(float(end), 6) + 0.0 for end in ends]


def _rounds(state: State) -> tuple[Round, ...]:
    """A run that had no time for an iteration has its final games for one."""
    return state.rounds or ((state.final,) if state.final else ())


def history(study: ValueSearch, state: State) -> pl.DataFrame:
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
    if lexicon := document.get("lexicon"):
        line += f" {'of' if known else 'with'} the {lexicon} lexicon"
    if not (own := document.get("player_games", games)):
        return f"{line}, but she has not played yet: these figures are the static player's."
    if own < games:
        return f"{line}. Static players played all {games:,} deals, and she replayed {own:,}."
    return f"{line}."


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def game_line(document: Document) -> str:
    """What an evaluation's games were like."""
    stuck = document.get("stuck_game_rate")
    return (
        "A game takes {turns:.1f} turns. A player scores {mean_score:.0f}, with "
        "{bingos_per_player:.2f} bingos and {exchanges_per_player:.2f} exchanges.".format(
            **document
        )
        + ("" if stuck is None else f" {stuck:.2%} of the games are stuck.")
    )


def verdict(document: Document) -> list[str]:
    """What a reader of this summary must know, as sentences."""
    tolerance, games = f"{document['tolerance']:g}", f"{document['games']:,}"
    warnings = run_warnings(document)
    if document["converged"]:
        start = (
            "Do not use these values as they are. The bids have converged"
            if warnings
            else "Converged"
        )
        lines = [
            f"{start}: in {games} fresh games, every tile's bid lies within {tolerance} of "
            "zero, with 95% confidence for all tiles at once."
        ]
    else:
        reason = _REASONS[document["stop_reason"]]
        if binding := document.get("binding_limits"):
            reason = f"fairer values are ruled out by {_listed(binding)}"
        lines = [f"The run has not converged: {reason}. Its values have no intervals."]
    lines = [*gone_wrong(warnings), *lines, players_line(document), game_line(document)]
    if earlier := document.get("earlier"):  # a summary of format 1 or 2 lacks it
        ending = "converged" if earlier[-1]["converged"] else "stopped"
        lines.append(
            f"Its tolerance is now {tolerance}. It had {ending} at tolerance "
            f"{earlier[-1]['tolerance']:g} after {earlier[-1]['total_games']:,} games, and that "
            f"result is kept in earlier/{len(earlier)}. All its checks together have spent "
            f"{document['risk_spent']:.2%} of the {certificate.RISK:.0%} risk."
        )
    if unfair := document["unfair"]:
        listed = ", ".join(f"{name} {bid:+.1f}" for name, bid in unfair.items())
        lines.append(f"Tiles that stay unfair, with their bids in points: {listed}.")
    if document.get("blanks") == DEALT and document["tiles"]["?"]["count"] == 2:
        lines.append("Each player is dealt a blank. That is no draw, so the blank has no bid.")
    if unfair.get("?", 0) > 0 and min(row["value"] for row in document["tiles"].values()) >= 0:
        lines.append("With no negative values the blank stays lucky, and keeps most of the luck.")
    check = document["leave_check"]
    if check and check["win_rate"] + 3 * check["win_rate_se"] < 0.5:
        lines.append(
            f"The final leaves won only {check['win_rate']:.1%} against the table before them, "
            "so do not trust these values."
        )
    return lines
