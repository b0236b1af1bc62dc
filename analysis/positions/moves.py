"""One position's moves, or its solved endgame, as the results that commands print."""

import math
from typing import NotRequired, TypedDict

from analysis.options.commands import EndgameOptions, MovesOptions
from analysis.options.stamp import Stamp
from analysis.positions.opening import OpenedPosition, PositionFacts
from sim.endgame.solver import Solver, endgame_position, line_text
from sim.game import Game
from sim.multisets import LeaveTable
from sim.rules.position import Position, move_text
from sim.rules.ruleset import points
from sim.search.engine import RankedMove, engine_for

_OUTCOMES = {1: "win", 0: "tie", -1: "loss", None: None}


class ListedMove(TypedDict):
    kind: str
    text: str
    score: float
    equity: float
    win_rate: NotRequired[float]
    win_rate_se: NotRequired[float | None]
    mean_equity: NotRequired[float]
    mean_equity_se: NotRequired[float | None]
    spread: NotRequired[float]
    is_proven: NotRequired[bool]


class ListedMoves(Stamp, PositionFacts):
    moves: list[ListedMove]


class SimulatedMoves(ListedMoves):
    rollouts: int
    plies: int | None
    rollouts_per_second: float


class SolvedEndgame(Stamp):
    lexicon: str
    value: float
    exact: bool
    line: list[str]
    bounds: list[float | None]
    outcome: str | None
    scores: list[float]


def ranked_moves(opened: OpenedPosition, leaves: LeaveTable, options: MovesOptions) -> ListedMoves:
    game, position = opened.game, opened.position
    ranked = engine_for(game).moves(position, leaves)[: options.top or None]
    rows = [move_row(move, position, game) for move in ranked]
    return {**options.stamp(), **opened.facts(), "moves": rows}


def move_row(ranked: RankedMove, position: Position, game: Game) -> ListedMove:
    return {
        "kind": ranked.move.kind,
        "text": move_text(ranked.move, position.board, game.rules.tiles),
        "score": points(ranked.score),
        "equity": points(ranked.equity),
    }


def solved_endgame(opened: OpenedPosition, options: EndgameOptions) -> SolvedEndgame:
    game, seconds = opened.game, options.max_time or math.inf
    start = endgame_position(opened.position, game.rules.tiles)
    solution = Solver(engine_for(game)).solve(start, seconds, options.outcome)
    bounds = solution.lower, solution.upper
    return {
        **options.stamp(),
        "lexicon": game.lexicon.name,
        "value": points(solution.value),
        "exact": solution.is_exact,
        "line": line_text(solution, start, game.rules),
        "bounds": [None if bound is None else points(bound) for bound in bounds],
        "outcome": _OUTCOMES[solution.outcome],
        "scores": [points(score) for score in solution.scores],
    }
