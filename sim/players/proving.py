"""Players who, with the bag empty, ask the exact solver for a win, and play it if it is proven.

The solver takes the opponent to be perfect. That is no help in a lost game, but makes a won one
safe. Where it proves no win, another player chooses. How many nodes the solver may visit depends on
how that player expects the game to end.
"""

import math
from typing import NamedTuple

import numpy as np

from sim.constants import POINT
from sim.endgame.search import abandon
from sim.endgame.solver import Solver, call_think
from sim.endgame.state import INFINITE, NO_MOVE, SOLVER
from sim.jit import Struct, entry, kernel, struct_type
from sim.jit.scalar import at, scramble
from sim.multisets import LeaveTable
from sim.play.win_model import WinModel
from sim.players.endgame import SEARCHER, TABLE_BITS, EndgamePlayer, take_hands
from sim.players.player import Choice, Player, ask
from sim.players.static import StaticPlayer
from sim.search.engine import Engine

_GRAIN = POINT  # a win is proven to within this of the best that a depth allows
_DEPTH = 32


class Budgets(NamedTuple):
    """Nodes for one move. The first two are for a final spread within the `margin` of a tie."""

    ahead: int
    behind: int
    won: int
    lost: int
    polish: int  # for a larger win, once one is proven


_STATE = struct_type(
    **{name: SEARCHER[name] for name in SEARCHER.names or ()},
    budgets=struct_type(**Budgets.__annotations__),
    margin=np.float64,
)


@entry
def _choose(engine: Struct, view: Struct, state: int) -> Choice:
    own = at(state, 0, _STATE)
    choice = ask(own.before, engine, view)
    if view.bag_size:
        return choice
    solver, level = at(own.solver, 0, SOLVER), view.opponent_score - view.score
    nodes = own.budgets.ahead if choice[2] >= level else own.budgets.behind
    if abs(choice[2] - level) > own.margin:
        nodes = own.budgets.won if choice[2] >= level else own.budgets.lost
    if not _proves_win(engine, view, own, nodes, level + 1):
        return choice
    choice = solver.proven_move, solver.proven_score, solver.lower
    if _proves_win(engine, view, own, own.budgets.polish, INFINITE):
        return solver.proven_move, solver.proven_score, solver.lower
    return choice


@kernel
def _proves_win(engine: Struct, view: Struct, own: Struct, nodes: int, most: int) -> bool:
    """Gains beyond `most` are not told apart, which makes the nodes go much further."""
    if not nodes:
        return False
    solver, level = at(own.solver, 0, SOLVER), view.opponent_score - view.score
    solver.slice = nodes
    take_hands(engine, view, solver.nodes[0])
    salt = scramble(view.seed, view.turns)  # no turn may use what another left
    call_think(own.think, engine, solver, True, salt, level, most, own.depth)
    abandon(engine, solver)
    return bool(solver.lower > level and solver.proven_move != NO_MOVE)


class ProvingPlayer(EndgamePlayer):
    choose, state_type = _choose, _STATE

    def __init__(self, before: Player, budgets: Budgets) -> None:
        super().__init__(before, Solver(before.engine, TABLE_BITS), _DEPTH)
        self.solver.state["grain"], self._budgets = _GRAIN, budgets
        self.state["margin"], self.state["budgets"] = math.inf, budgets

    def exert(self, effort: float) -> None:
        self.before.exert(effort)
        self.state["budgets"] = tuple(math.ceil(nodes * effort) for nodes in self._budgets)


class SolvingPlayer(ProvingPlayer):
    """The static player, with her endgames solved. A few are too large to be."""

    slowness, stand_in = 600, "static"

    def __init__(self, engine: Engine, leaves: LeaveTable) -> None:
        super().__init__(StaticPlayer(engine, leaves), Budgets(50_000, 50_000, 300, 300, 0))

    def expect(self, win_model: WinModel) -> None:
        self.state["margin"] = win_model.spread_sd * POINT
