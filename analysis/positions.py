"""One position's moves, or its solved endgame, as the documents that commands print."""

from typing import Any

from sim.endgame.solver import Solver, endgame_position, line_text
from sim.formats.leaves import LeaveTable
from sim.game import Game
from sim.rules.position import Position, move_text
from sim.rules.ruleset import points
from sim.search.engine import RankedMove, engine_for

_OUTCOMES = {1: "win", 0: "tie", -1: "loss", None: None}


def ranked_moves(
    game: Game, position: Position, leaves: LeaveTable, most: int | None
) -> list[dict[str, Any]]:
    ranked = engine_for(game).moves(position, leaves)[:most]
    return [move_row(move, position, game) for move in ranked]


def move_row(ranked: RankedMove, position: Position, game: Game) -> dict[str, Any]:
    return {
        "kind": ranked.move.kind,
        "text": move_text(ranked.move, position.board, game.rules.tiles),
        "score": points(ranked.score),
        "equity": points(ranked.equity),
    }


def solved_endgame(
    game: Game, position: Position, seconds: float, outcome_only: bool
) -> dict[str, Any]:
    start = endgame_position(position, game.rules.tiles)
    solution = Solver(engine_for(game)).solve(start, seconds, outcome_only)
    bounds = solution.lower, solution.upper
    return {
        "value": points(solution.value),
        "exact": solution.is_exact,
        "line": line_text(solution, start, game.rules.tiles),
        "bounds": [None if bound is None else points(bound) for bound in bounds],
        "outcome": _OUTCOMES[solution.outcome],
        "scores": [points(score) for score in solution.scores],
    }
