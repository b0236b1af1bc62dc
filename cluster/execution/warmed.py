"""Warm-ups, each played once and then kept in the cache.

What is kept follows from the game and the seed alone, so no result depends on what the cache holds.
"""

from collections.abc import Callable
from dataclasses import astuple, replace

import numpy as np

from analysis.play.batches import Learner
from analysis.play.evaluation import Evaluation, EvaluationState
from analysis.play.warm_up import Adaptation, WarmUpState, warm_up_for
from cluster.execution.collector import Watcher
from cluster.execution.driver import Conductor
from cluster.execution.learning_key import warm_up_key
from cluster.execution.placement import Placement
from sim.cache import Arrays, cached, recalled
from sim.game import Game
from sim.leaves.model import RackModel
from sim.play.win_model import WinModel

_KIND = "warm-up"


def warmed_up(game: Game, seed: int, conductor: Conductor) -> WarmUpState:
    def learn() -> WarmUpState:
        warm_up = warm_up_for(game, seed)
        if isinstance(warm_up, Adaptation):
            warm_up = replace(warm_up, warmed=warmed_up(warm_up.usual.game, seed, conductor))
        return conductor.complete(warm_up)

    return kept(game, seed, learn)


def kept(game: Game, seed: int, learn: Callable[[], WarmUpState]) -> WarmUpState:
    """A player of the user's own learns afresh, since she may depend on more than her file."""
    if game.program:
        return learn()
    return _unpacked(cached(_KIND, lambda: _packed(learn()), *warm_up_key(game, seed)))


def head_start(game: Game, seed: int) -> WarmUpState | None:
    """As much of the game's warm-up as the cache has."""
    if arrays := recalled(_KIND, *warm_up_key(game, seed)):
        return _unpacked(arrays)
    warm_up = warm_up_for(game, seed)
    return head_start(warm_up.usual.game, seed) if isinstance(warm_up, Adaptation) else None


def conduct_evaluation(
    evaluation: Evaluation, placement: Placement, watcher: Watcher | None = None
) -> EvaluationState:
    with Conductor(placement) as conductor:
        warmed = warmed_up(evaluation.game, evaluation.seed, conductor)
        return conductor.complete(replace(evaluation, warmed=warmed), watcher)


def _packed(state: WarmUpState) -> Arrays:
    learner = state.learner
    return {
        "models": np.array([astuple(learner.model), astuple(learner.earlier)]),
        "figures": np.array([learner.forgetting, learner.spread_sd, learner.turn_score]),
        "win_model": np.array(astuple(learner.win_model)),
        "counts": np.array([state.generations, state.games]),
    }


def _unpacked(arrays: Arrays) -> WarmUpState:
    model, earlier = (RackModel(*rows) for rows in arrays["models"])
    forgetting, spread_sd, turn_score = arrays["figures"].tolist()
    win_model = WinModel(*arrays["win_model"].tolist())
    learner = Learner(model, earlier, forgetting, spread_sd, turn_score, win_model)
    return WarmUpState(learner, *arrays["counts"].tolist())
