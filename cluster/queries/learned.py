"""What is learned once for a game, by self-play in this process, and then kept in the cache.

Finding it there imports nothing that the learning needs, so that `simctl moves` answers at once.
"""

import logging
from dataclasses import astuple, replace

import numpy as np

from cluster.execution.learning_key import learning_key, warm_up_key
from sim.cache import Arrays, cached
from sim.game import Game
from sim.leaves.samples import Forecasts
from sim.multisets import LeaveTable
from sim.play.win_model import WinModel
from sim.players import kind_of
from sim.rules.ruleset import Floats

log = logging.getLogger(__name__)


def leaves_of(game: Game) -> LeaveTable:
    return learned_tables(game, seed=0)[0] if game.leaves is None else game.leaves


def learned_tables(
    game: Game, seed: int, workers: int | None = None
) -> tuple[LeaveTable, Forecasts]:
    """By the warm-up that `evaluate` plays with this seed. A komi changes no static move."""
    game = replace(game, rules=replace(game.rules, komi=()))

    def learn() -> Arrays:
        log.info("Learning what racks are worth in this game (once; under a minute)")
        from analysis.play.warm_up import WarmUp
        from cluster.execution.driver import Conductor
        from cluster.execution.placement import Placement
        from cluster.execution.warmed import warmed_up

        with Conductor(Placement(workers, is_brief=True)) as conductor:
            leaves, forecasts = WarmUp(game, seed).tables(warmed_up(game, seed, conductor))
        return {"leaves": leaves if game.leaves is None else game.leaves, "forecasts": forecasts}

    arrays = cached("learned", learn, *warm_up_key(game, seed))
    return arrays["leaves"], arrays["forecasts"]


def win_model_for(game: Game, leaves: LeaveTable) -> WinModel:
    """Only a player who weighs her chance of winning needs to learn one."""
    return learned_win_model(game, leaves)[0] if kind_of(game.player).has_win_model else WinModel()


def learned_win_model(game: Game, leaves: LeaveTable) -> tuple[WinModel, Floats]:
    """With `Measurement.mean_leaves`."""

    def learn() -> Arrays:
        from analysis.play.evaluation import WinModelGames
        from cluster.execution.driver import conduct
        from cluster.execution.placement import Placement

        sample = WinModelGames(game, leaves)
        measured = sample.measured(conduct(sample, Placement(workers=0)))
        return {"win_model": np.array(astuple(measured.win_model)), "kept": measured.mean_leaves}

    arrays = cached("win_model", learn, learning_key(game), leaves)
    return WinModel(*arrays["win_model"].tolist()), arrays["kept"]
