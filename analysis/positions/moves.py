"""One position's moves, or its solved endgame, as the documents that commands print."""

from dataclasses import dataclass
from typing import Any

from sim.endgame.solver import Solver, endgame_position, line_text
from sim.formats.cgp import format_cgp
from sim.formats.cgp_options import game_options
from sim.game import Game
from sim.multisets import LeaveTable
from sim.rules.position import Position, coordinate, move_text
from sim.rules.ruleset import points
from sim.search.engine import RankedMove, engine_for

_OUTCOMES = {1: "win", 0: "tie", -1: "loss", None: None}


@dataclass(frozen=True, eq=False)
class OpenedPosition:
    """`turn` is the one to be played, from 1 as in a review. It and `mover` come from a record."""

    game: Game
    position: Position
    turn: int | None = None
    mover: str | None = None

    def document(self) -> dict[str, Any]:
        rules = self.game.rules
        return {
            "lexicon": self.game.lexicon.name,
            "turn": self.turn,
            "mover": self.mover,
            "rack": rules.tiles.spell(self.position.racks[0]),
            "bag": self.position.bag_size(rules.tiles),
            "cgp": format_cgp(self.position, rules) + game_options(rules, self.game.lexicon.name),
        }

    def diagram(self) -> list[str]:
        """The board, with its premiums as a layout file marks them, and who is to play what."""
        layout, tiles, board = self.game.rules.layout, self.game.rules.tiles, self.position.board
        rows = [["", *(coordinate((0, column))[1:] for column in range(layout.width))]]
        for row, symbols in enumerate(layout.rows):
            cells = (
                tiles.cell_name(board[row, column]).strip("[]") if (row, column) in board else mark
                for column, mark in enumerate(symbols.replace(" ", "."))
            )
            rows.append([str(row + 1), *cells])
        width = max(len(cell) for row in rows for cell in row[1:])
        lines = [f"{name:>2} " + " ".join(c.ljust(width) for c in cells) for name, *cells in rows]
        facts, (own, other) = self.document(), map(points, self.position.scores)
        mover = "The mover"
        if self.turn:
            mover = f"Turn {self.turn} (--turn {self.turn - 1}, the turns before it): {self.mover}"
        return [
            *map(str.rstrip, lines),
            "",
            f"{mover} holds {facts['rack']} at {own} to {other}, with {facts['bag']} in the bag.",
            f"Lexicon: {facts['lexicon']}.",
        ]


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
