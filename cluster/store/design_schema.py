"""What a design's checkpoint stores, key by key. `cluster.store.schema` has the rules."""

from analysis.design.experiment import DesignState, Finalist
from analysis.design.space import Plan
from analysis.design.trials import Trial
from analysis.play.evaluation import FixedState
from analysis.play.warm_up import WarmUpState
from cluster.execution.jobs import Played
from cluster.store import schema
from cluster.store.schema import Document, optional


def write(state: DesignState, played: Played | None) -> Document:
    """A state that was hurried is never stored."""
    return {
        "phase": state.phase,
        "total_games": state.total_games,
        "before": _write_evaluation(state.before),
        "trials": list(map(_write_trial, state.trials)),
        "current_trial": optional(_write_trial, state.current),
        "finalists": [
            {"trial": finalist.number, "evaluation": _write_evaluation(finalist.evaluation)}
            for finalist in state.finalists
        ],
        "unfinished_batch": optional(schema.write_played, played),
    }


def read(stored: Document) -> tuple[DesignState, Played | None]:
    state = DesignState(
        phase=stored["phase"],
        total_games=stored["total_games"],
        before=_read_evaluation(stored["before"]),
        trials=tuple(map(_read_trial, stored["trials"])),
        current=optional(_read_trial, stored["current_trial"]),
        finalists=tuple(
            Finalist(finalist["trial"], _read_evaluation(finalist["evaluation"]))
            for finalist in stored["finalists"]
        ),
    )
    return state, optional(schema.read_played, stored["unfinished_batch"])


def _write_evaluation(state: FixedState) -> Document:
    """Its tallies are of the bids, of leaves against none, and of the unequal players."""
    return {
        "learner": schema.write_learner(state.warm_up.learner),
        "generations": state.warm_up.generations,
        "warm_up_games": state.warm_up.games,
        "tallies": list(map(schema.write_tally, state.tallies)),
    }


def _read_evaluation(stored: Document) -> FixedState:
    learner = schema.read_learner(stored["learner"])
    warm_up = WarmUpState(learner, stored["generations"], stored["warm_up_games"])
    return FixedState(warm_up, tuple(map(schema.read_tally, stored["tallies"])))


def _write_trial(trial: Trial) -> Document:
    """Its figures have the keys of `evaluate`'s JSON."""
    plan = trial.plan
    return {
        "counts": plan.counts,
        "is_dealt": plan.is_dealt,
        "blank_penalty": plan.penalty,
        "total": plan.total,
        "values": trial.values,
        "change": trial.change,
        "parent": trial.parent,
        "is_wild": trial.is_wild,
        "belief": schema.write_belief(trial.belief),
        "learner": optional(schema.write_learner, trial.learner),
        "batches": trial.batches,
        "figures": trial.figures,
    }


def _read_trial(stored: Document) -> Trial:
    terms = stored["is_dealt"], stored["blank_penalty"], stored["total"]
    return Trial(
        plan=Plan(tuple(stored["counts"]), *terms),
        values=stored["values"],
        change=stored["change"],
        parent=stored["parent"],
        is_wild=stored["is_wild"],
        belief=schema.read_belief(stored["belief"]),
        learner=optional(schema.read_learner, stored["learner"]),
        batches=stored["batches"],
        figures=stored["figures"],
    )
