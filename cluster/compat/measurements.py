"""The former functions that measure under fixed values, as experiments."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from analysis.bids import Objective
from analysis.experiments.fixed import Evaluation
from analysis.letters import Document
from cluster import measure
from cluster.execution.placement import Placement
from sim.formats.leaves import LeaveTable
from sim.game import Game


def evaluate(
    game: Game,
    workforce: Placement,
    games: int,
    seed: int = 0,
    objective: Objective = "win",
    endgame_depth: int = 0,
    records: Sequence[Path] = (),
) -> Document:
    experiment = Evaluation(game, games, seed, objective, endgame_depth)
    return experiment.document(measure.evaluate(experiment, workforce, records, None))


def learn_leaves(game: Game, workforce: Placement, games: int, seed: int) -> tuple[LeaveTable, int]:
    return measure.learn_leaves(game, workforce, games, seed)


def match(
    game: Game,
    workforce: Placement,
    first: LeaveTable | None,
    second: LeaveTable | None,
    games: int,
    seed: int = 0,
) -> Document:
    sides = replace(game, leaves=first), replace(game, leaves=second)
    return measure.match(sides, games, seed, workforce)
