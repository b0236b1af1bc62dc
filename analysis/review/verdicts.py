"""A turn to be judged, and what is found."""

from dataclasses import dataclass

from sim.rules.position import Move, Position

EQUITY, SIMULATION, EXACT, BOUNDS = "equity", "simulation", "exact", "bounds"
# Macondo's grades, and the most chance of winning that a move of each loses.
GRADES = {"none": 0.0, "small": 0.03, "medium": 0.07, "large": 1.0}
CANDIDATES = 4  # the best moves that a turn lists, beside the one played


def rounded(chance: float) -> float:
    return round(float(chance), 3) + 0.0


@dataclass(frozen=True)
class JudgedTurn:
    """`move` is None for an exchange of tiles that are not named. `score` is thousandths."""

    position: Position
    move: Move | None
    score: int
    opponent_kept: int = 0  # the tiles that her last move left on her rack
    is_endgame: bool = False


@dataclass(frozen=True)
class Candidate:
    """One of a turn's best moves, or the one played. `spread` is the mover's at the end."""

    move: Move
    is_played: bool
    chance: float | None = None
    error: float | None = None
    is_proven: bool = False
    spread: float | None = None
    equity: float | None = None


@dataclass(frozen=True)
class Verdict:
    """Whatever is not known is None. Losses are never negative, though a phony may beat the best
    move. `loss` is points, and `win_loss` a chance of winning, in which a tie is half."""

    best: Move | None
    loss: float | None
    method: str | None
    win_loss: float | None = None
    # These two and `spread` are for the turns with the bag empty.
    loss_bounds: tuple[float, float | None] | None = None
    better: Move | None = None  # is proven to beat the move played, where the best is not known
    chances: tuple[float | None, float | None] = (None, None)  # with best play, and after the move
    spread: float | None = None  # the mover's at the end, with best play after her move
    is_proven: bool = False  # the first of the `chances`
    listed: tuple[Candidate, ...] = ()

    @property
    def grade(self) -> str | None:
        lost = self.win_loss
        return None if lost is None else next(g for g, most in GRADES.items() if lost <= most)


UNJUDGED = Verdict(None, None, None)
