"""What a run's checkpoint stores, key by key: the current version of the format.

A *document* is a tree of JSON's types and numpy arrays. Its keys are written out here and belong
to the format, so the classes that they fill can be renamed or reshaped freely. To change a key,
or what it means, raise `FORMAT_VERSION` and add a step to `cluster.store.migrations.checkpoints`.

Vectors over the tiles follow the tile set's letters, with the blank last. Amounts are points.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from analysis.fair.belief import Belief
from analysis.fair.search import Candidate, Extension, Round, State
from analysis.fair.steps import Step
from analysis.measure.bids import Estimate
from analysis.play.batches import Learner
from cluster.execution.jobs import Played
from sim.leaves.model import RackModel
from sim.leaves.samples import SAMPLE
from sim.play.outlook import Outlook
from sim.selfplay.tally import Tally

Document = dict[str, Any]
_From = TypeVar("_From")
_To = TypeVar("_To")

# A tally's keys, and the field of `sim.selfplay.tally.SUMS` that each fills. Axes are in brackets:
#   seat     first, second
#   outcome  won, tied, lost
#   series   plain win, plain spread, reduced win, reduced spread, surprise
#   stage    from a bag of 70 or more, 35, 15, 8, 1
#   luck     each tile's surprise, and last the rack's luck
_SUMS = {
    "games": "games",
    "score": "score",
    "spread": "spread",
    "spread_squared": "spread_squared",
    "first_player_wins": "first_wins",
    "bingos": "bingos",
    "turns": "turns",
    "exchanges": "exchanges",
    "endings": "endings",  # [a player went out, scoreless turns ended it]
    "pair_wins": "pair_wins",
    "pair_wins_squared": "pair_wins_squared",
    "density": "density",  # [plain, reduced]
    "density_squared": "density_squared",
    "drawn": "drawn",  # [seat, outcome, tile]
    "seat_series": "seat_series",  # [seat, outcome, series, tile]
    "series": "series",  # [series, tile]
    "series_products": "products",  # [series, tile, tile]
    "usage": "usage",  # [tile drawn, tile scored]
    "replays": "replays",
    "spent": "spent",  # [sum or sum of squares, series, tile]
    "stage_games": "stage_games",  # [even, odd]
    "stage_drawn": "stage_drawn",  # [stage, tile]
    "stage_products": "stage_products",  # [stage, luck, luck]
    "stage_spread": "stage_spread",  # [even or odd, stage, luck]
    "stage_spread_squared": "stage_spread_squared",  # [stage, luck]
    "standings": "standings",  # [power of the bag's size, power of the miss]
}
_OUTLOOK = ("drift", "last_variance", "tile_variance", "spread_sd")


def write(state: State, played: Played | None) -> Document:
    step = state.step
    return {
        "phase": state.phase,
        "batches_in_phase": state.progress,
        "total_games": state.total_games,
        "checks": state.checks,
        "stop_reason": state.outcome,
        "next_step": {
            "values": step.values,
            "games": step.games,
            "purpose": step.purpose,
            "player": step.player,
        },
        "learner": write_learner(state.learner),
        "belief": optional(write_belief, state.belief),
        "baseline": optional(_write_round, state.baseline),
        "rounds": list(map(_write_round, state.rounds)),
        "final": optional(_write_round, state.final),
        "candidates": list(map(_write_candidate, state.candidates)),
        "matches": {name: write_tally(tally) for name, tally in state.matches.items()},
        "extensions": list(map(_write_extension, state.extensions)),
        "unfinished_batch": optional(write_played, played),
    }


def read(stored: Document) -> tuple[State, Played | None]:
    step = stored["next_step"]
    state = State(
        phase=stored["phase"],
        progress=stored["batches_in_phase"],
        total_games=stored["total_games"],
        checks=stored["checks"],
        outcome=stored["stop_reason"],
        step=Step(step["values"], step["games"], step["purpose"], step["player"]),
        learner=read_learner(stored["learner"]),
        belief=optional(read_belief, stored["belief"]),
        baseline=optional(_read_round, stored["baseline"]),
        rounds=tuple(map(_read_round, stored["rounds"])),
        final=optional(_read_round, stored["final"]),
        candidates=tuple(map(_read_candidate, stored["candidates"])),
        matches={name: read_tally(tally) for name, tally in stored["matches"].items()},
        extensions=tuple(map(_read_extension, stored["extensions"])),
    )
    return state, optional(read_played, stored["unfinished_batch"])


def optional(convert: Callable[[_From], _To], value: _From | None) -> _To | None:
    return None if value is None else convert(value)


def _write_model(model: RackModel) -> Document:
    """The weights lie in the order that `sim.leaves.model` draws."""
    return {"weights": model.weights, "doubts": model.doubts}


def _read_model(stored: Document) -> RackModel:
    return RackModel(stored["weights"], stored["doubts"])


def write_learner(learner: Learner) -> Document:
    return {
        "model": _write_model(learner.model),
        "earlier_model": _write_model(learner.earlier),
        "forgetting": learner.forgetting,
        "spread_sd": learner.spread_sd,
        "turn_score": learner.turn_score,
        "outlook": {key: getattr(learner.outlook, key) for key in _OUTLOOK},
    }


def read_learner(stored: Document) -> Learner:
    return Learner(
        model=_read_model(stored["model"]),
        earlier=_read_model(stored["earlier_model"]),
        forgetting=stored["forgetting"],
        spread_sd=stored["spread_sd"],
        turn_score=stored["turn_score"],
        outlook=Outlook(**{key: stored["outlook"][key] for key in _OUTLOOK}),
    )


def write_belief(belief: Belief) -> Document:
    return {
        "values": belief.values,
        "bids": belief.bids.mean,
        "bid_covariance": belief.bids.covariance,
        "jacobian": belief.jacobian,
        "jacobian_games": belief.jacobian_games,
        "jacobian_correction": belief.correction,
        "last_step": belief.step,
    }


def read_belief(stored: Document) -> Belief:
    return Belief(
        values=stored["values"],
        bids=Estimate(stored["bids"], stored["bid_covariance"]),
        jacobian=stored["jacobian"],
        jacobian_games=stored["jacobian_games"],
        correction=stored["jacobian_correction"],
        step=stored["last_step"],
    )


def write_tally(tally: Tally) -> Document:
    sums = {key: tally.sums[field] for key, field in _SUMS.items()}
    return {"signature": tally.signature, **sums}


def read_tally(stored: Document) -> Tally:
    tally = Tally(signature=stored["signature"])
    for key, field in _SUMS.items():
        tally.sums[field] = stored[key]
    return tally


def _write_round(played: Round) -> Document:
    return {
        "values": played.values,
        "purpose": played.purpose,
        "player": played.player,
        "tally": write_tally(played.tally),
    }


def _read_round(stored: Document) -> Round:
    return Round(stored["values"], read_tally(stored["tally"]), stored["purpose"], stored["player"])


def _write_candidate(candidate: Candidate) -> Document:
    return {
        "values": candidate.values,
        "learner": write_learner(candidate.learner),
        "trial": optional(write_tally, candidate.trial),
    }


def _read_candidate(stored: Document) -> Candidate:
    trial = optional(read_tally, stored["trial"])
    return Candidate(stored["values"], read_learner(stored["learner"]), trial)


def _write_extension(extension: Extension) -> Document:
    """With no reason to stop, the tolerance before was given up."""
    return {
        "tolerance": extension.tolerance,
        "stop_reason_before": extension.outcome,
        "iterations_before": extension.iterations,
        "checks_before": extension.checks,
        "games_before": extension.total_games,
    }


def _read_extension(stored: Document) -> Extension:
    return Extension(
        tolerance=stored["tolerance"],
        outcome=stored["stop_reason_before"],
        iterations=stored["iterations_before"],
        checks=stored["checks_before"],
        total_games=stored["games_before"],
    )


def write_played(played: Played) -> Document:
    """A sample's rack is its rank among full racks (`sim.multisets`)."""
    samples = np.concatenate([np.zeros(0, dtype=SAMPLE), *played.samples])
    return {
        "tally": write_tally(played.tally),
        "sample_racks": samples["rank"],
        "sample_equities": samples["equity"],
        "fitted_model": optional(_write_model, played.fitted),
    }


def read_played(stored: Document) -> Played:
    samples = np.zeros(len(stored["sample_racks"]), dtype=SAMPLE)
    samples["rank"], samples["equity"] = stored["sample_racks"], stored["sample_equities"]
    fitted = optional(_read_model, stored["fitted_model"])
    return Played(read_tally(stored["tally"]), (samples,), fitted)
