"""The best move in a position, and what another one loses against it."""

import contextlib
import functools
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.constants import POINT
from sim.endgame.solver import Solver, after, endgame_position, ending
from sim.errors import RunError
from sim.formats.leaves import LeaveTable
from sim.game import Game
from sim.jit import address
from sim.multisets import ranks
from sim.play.outlook import Outlook
from sim.players import PLAYERS
from sim.players.expert import plies_for
from sim.players.simulation import Simulation, view_of
from sim.players.static import StaticPlayer
from sim.rules.position import Move, Position, without
from sim.rules.tiles import Rack
from sim.search import codes
from sim.search.engine import engine_for
from sim.search.state import FOUND

_DEALS = 1000  # for each of two moves: their difference to about a point
_TABLE_BITS = 20  # of the solver: a second or two visits fewer positions than that
_SLICE = 100  # nodes between two looks at the clock: with blanks one takes up to a millisecond
EQUITY, SIMULATION, EXACT, ESTIMATE = "equity", "simulation", "exact", "estimate"


@dataclass(frozen=True)
class Played:
    """`move` is None for an exchange of tiles that are not named. `score` is thousandths."""

    position: Position
    move: Move | None
    score: int


@dataclass(frozen=True)
class Verdict:
    """`loss` is points, and never negative, though a phony may beat the judge's move."""

    best: Move
    loss: float | None
    method: str


class Judge:
    """She plays as the game's player does, but overlooks nothing."""

    def __init__(self, game: Game, leaves: LeaveTable, outlook: Outlook, seed: int) -> None:
        self.tiles, self.leaves, self.outlook, self.seed = game.rules.tiles, leaves, outlook, seed
        self.engine, kind = engine_for(game), PLAYERS[game.player]
        self.player = (kind if kind.has_outlook else StaticPlayer)(self.engine, leaves)
        self.player.expect(outlook)

    def verdict(self, played: Played) -> Verdict:
        """While the bag holds tiles."""
        position = played.position
        is_simulated = position.bag_size(self.tiles) <= self.player.simulated_bag
        method = SIMULATION if is_simulated else EQUITY
        self.engine.set_board(position.board)
        view = view_of(position, self.tiles, self.seed)
        choice = type(self.player).choose(self.engine.state, view, address(self.player.state))
        best = codes.decode(choice[0], position.board, self.tiles)
        if played.move is None or _is_same(played.move, best):
            return Verdict(best, None if played.move is None else 0.0, method)
        equity = played.score + self._leave(position.racks[0], played.move)
        if not is_simulated:
            return _verdict(best, played.move, choice[2] - equity, method)
        moves = np.array(
            [choice, (codes.encode(played.move, self.tiles), played.score, equity)], FOUND
        )
        # Other deals than those that chose the best move, which would flatter it.
        plies, seed = plies_for(position.bag_size(self.tiles)), ~self.seed
        simulation = Simulation(self.engine, self.leaves, self.outlook, position, plies, seed)
        standings = np.concatenate(list(simulation.slices(moves, _DEALS)), axis=1)[..., 1]
        return _verdict(
            best, played.move, round((standings[0] - standings[1]).mean() * POINT), method
        )

    def _leave(self, rack: Rack, move: Move) -> int:
        """As the search has it: a pass is worth the worst exchange of one tile."""
        used = [move.tiles_used(self.tiles)] if move.kind != "pass" else [(tile,) for tile in rack]
        kept = np.array([without(rack, tiles) for tiles in used], dtype=np.uint8)
        return int(self.leaves[ranks(kept, self.tiles.kinds)].min())

    @functools.cached_property
    def _solver(self) -> Solver:
        return Solver(self.engine, _TABLE_BITS, _SLICE)

    def endgame_verdicts(self, turns: Sequence[Played], seconds: float) -> list[Verdict | None]:
        """Of one game's turns with the bag empty, in about so many seconds together. The last is
        solved first: it is the smallest, and what follows a turn is the next one's position."""
        deadline = time.monotonic() + seconds
        known: dict[object, tuple[Move, int, bool]] = {}
        verdicts: list[Verdict | None] = [None] * len(turns)

        def solved(position: Position, share: float) -> tuple[Move, int, bool]:
            key = len(position.board), position.racks, position.scoreless_turns
            if key not in known:
                known[key] = self._solver.first_move(
                    position, share * (deadline - time.monotonic())
                )
            return known[key]

        for index, played in reversed(list(enumerate(turns))):
            if played.move is None:
                continue
            position = endgame_position(played.position, self.tiles)
            following = after(position, played.move, played.score, self.tiles)
            with contextlib.suppress(RunError):  # too many moves to list
                if (gains := ending(following, self.engine)) is None:
                    _, rest, is_rest_exact = solved(following, 0.5)
                else:
                    rest, is_rest_exact = gains[0] - gains[1], True
                best, value, is_exact = solved(position, 0.5 if index else 1.0)
                loss = value - (played.score - rest)
                if _is_same(played.move, best):
                    loss, is_rest_exact = 0, True
                method = EXACT if is_exact and is_rest_exact else ESTIMATE
                verdicts[index] = _verdict(best, played.move, loss, method)
        return verdicts


def _is_same(first: Move, second: Move) -> bool:
    """A play of one tile is the same across and down."""
    return (first.placed, first.returned) == (second.placed, second.returned)


def _verdict(best: Move, played: Move, loss: int, method: str) -> Verdict:
    return Verdict(best if loss else played, max(loss, 0) / POINT, method)
