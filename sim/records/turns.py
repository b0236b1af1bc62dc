"""A record's turns, and what in them no game allows. Words are not checked: phonies are legal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sim.formats.gcg import Event
from sim.rules.position import Board, Move, coordinate, step
from sim.rules.ruleset import Rules


@dataclass(frozen=True)
class Turn:
    """`board` is that before it. `score` is the move's own under the values in use, in thousandths.
    A play that `is_withdrawn` was challenged off: it scored nothing, and no tiles were drawn."""

    event: Event
    move: Move
    board: Board
    score: int
    is_withdrawn: bool = False

    @property
    def standing_move(self) -> Move:
        return Move() if self.is_withdrawn else self.move


@dataclass(frozen=True, order=True)
class Fault:
    """Something that cannot have happened."""

    line: int
    cause: str


def board_faults(turns: Sequence[Turn], rules: Rules) -> Iterator[Fault]:
    """Those that have nothing to do with racks."""
    for number, turn in enumerate(turns):
        event, move = turn.event, turn.standing_move
        if number and event.player == turns[number - 1].event.player:
            yield Fault(event.line, "the same player moves twice in a row")
        if move.placed and (cause := misplacement(move, turn.board, rules)):
            yield Fault(event.line, f"{event.place} {event.word} {cause}")


def misplacement(move: Move, board: Board, rules: Rules) -> str | None:
    squares = [square for square, _ in move.placed]
    if board:
        sides = [(down, by) for down in (False, True) for by in (-1, 1)]
        touches = any(step(square, *side) in board for square in squares for side in sides)
        return None if touches else "touches no tile"
    if rules.layout.start not in squares:
        return f"opens the game, but does not cover {coordinate(rules.layout.start)}"
    return "opens the game with one tile" if len(squares) == 1 else None
