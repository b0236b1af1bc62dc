"""What is proven of a game's turns with the bag empty.

A turn's loss is the value of its position, less what the move leaves the mover with. That is its
score less the value of the next position, so each position serves two turns.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from analysis.review.verdicts import BOUNDS, EXACT, Candidate, JudgedTurn, Verdict
from sim.constants import POINT
from sim.endgame.solver import Proof, Solver, endgame_position, ending
from sim.endgame.state import INFINITE
from sim.errors import RunError
from sim.rules.position import Move, Position, after, is_same
from sim.search.engine import Engine

_TABLE_BITS = 22
_SLICE = 100  # nodes between two looks at the work done: with blanks one takes up to a millisecond
_WORK_A_SECOND = 1e6
_VALUE_SHARE, _OUTCOME_SHARE = 0.7, 0.5  # of the work that is left, for one search
_UNKNOWN = Proof(-INFINITE, INFINITE, None)


class EndgameJudge:
    """Of one game, with the work that takes a typical core so many `seconds`."""

    def __init__(self, engine: Engine, seconds: float) -> None:
        self._solver, self._limit = Solver(engine, _TABLE_BITS, _SLICE), seconds * _WORK_A_SECOND
        self._known: dict[object, Proof] = {}

    def verdicts(self, turns: Sequence[JudgedTurn]) -> list[Verdict | None]:
        """The last turn is judged first, since it is the smallest."""
        return [self._verdict(turn) for turn in reversed(turns)][::-1]

    def _verdict(self, played: JudgedTurn) -> Verdict | None:
        if played.move is None:
            return None
        engine = self._solver.engine
        position = endgame_position(played.position, engine.rules.tiles)
        following = after(position, played.move, played.score, engine.rules)
        if (gains := ending(following, engine)) is None:
            rest = self._proof(following)
        else:
            rest = Proof(gains[0] - gains[1], gains[0] - gains[1], None)
        best = self._proof(position)
        kept = Proof(played.score - rest.upper, played.score - rest.lower, played.move)
        if best.move and is_same(best.move, played.move):
            kept = Proof(max(kept.lower, best.lower), min(kept.upper, best.upper), played.move)
        least, most = max(best.lower - kept.upper, 0), max(best.upper - kept.lower, 0)
        chances = _chance(best, position), _chance(kept, position)
        win_loss = None
        if chances[0] == 0 or chances[1] == 1:
            win_loss = 0.0
        elif chances[0] is not None and chances[1] is not None:
            win_loss = max(chances[0] - chances[1], 0.0)
        listed = [_candidate(kept, played.move, position, is_played=True)]
        if best.move and not is_same(best.move, played.move):
            # Only its lower bound is that move's own, but where the two meet it is the best.
            listed.insert(kept.lower >= best.lower, _candidate(best, best.move, position))
        known = Verdict(None, None, BOUNDS, win_loss, chances=chances, listed=tuple(listed))
        known = replace(known, is_proven=chances[0] is not None)
        if least < most:
            is_bounded = best.upper < INFINITE and rest.upper < INFINITE
            bounds = least / POINT, most / POINT if is_bounded else None
            better = best.move if least else None
            return replace(known, loss_bounds=bounds, better=better)
        move = best.move if best.lower == best.upper else None  # a phony may beat any bound
        move = played.move if kept.lower == best.upper else move
        loss, spread = least / POINT, _spread(kept, position)
        return replace(
            known, best=move, loss=loss, method=EXACT, loss_bounds=(loss, loss), spread=spread
        )

    def _proof(self, position: Position) -> Proof:
        """Of its value, or failing that of who wins."""
        left = position.passes_to_end(self._solver.engine.rules), position.turns_left
        key = frozenset(position.board.items()), position.racks, left
        if key not in self._known:
            self._known[key] = self._narrowed(_UNKNOWN, position, _UNKNOWN, _VALUE_SHARE)
            if _chance(self._known[key], position) is None:
                level = position.scores[1] - position.scores[0]
                window = Proof(level - 1, level + 1, None)
                self._known[key] = self._narrowed(
                    self._known[key], position, window, _OUTCOME_SHARE
                )
        return self._known[key]

    def _narrowed(self, known: Proof, position: Position, window: Proof, share: float) -> Proof:
        work = share * (self._limit - self._solver.work)
        with contextlib.suppress(RunError):  # too many moves to list
            found = self._solver.prove(position, window.lower, window.upper, work)
            if found.lower > max(window.lower, known.lower):
                known = replace(known, lower=found.lower, move=found.move)
            if found.upper < min(window.upper, known.upper):
                known = replace(known, upper=found.upper)
        return known


def _candidate(value: Proof, move: Move, position: Position, is_played: bool = False) -> Candidate:
    chance = _chance(value, position)
    error, is_proven = None if chance is None else 0.0, chance is not None
    return Candidate(move, is_played, chance, error, is_proven, _spread(value, position))


def _spread(value: Proof, position: Position) -> float | None:
    lead = position.scores[0] - position.scores[1]
    return (lead + value.lower) / POINT if value.lower == value.upper else None


def _chance(value: Proof, position: Position) -> float | None:
    """1, a half or 0 as the mover wins, ties or loses with this value, if the bounds decide it."""
    lead = position.scores[0] - position.scores[1]
    signs = {(lead + bound > 0) - (lead + bound < 0) for bound in (value.lower, value.upper)}
    return (signs.pop() + 1) / 2 if len(signs) == 1 else None
