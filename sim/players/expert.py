"""The expert: a race of rollouts at every turn, and the exact solver where that proves a win.

Rollouts take the opponent to be static. The solver takes her to be perfect, which is no help in a
lost game, but makes a won one safe.
"""

from sim.constants import POINT
from sim.endgame.search import abandon
from sim.endgame.solver import Solver, call_think
from sim.endgame.state import INFINITE, NO_MOVE, SOLVER
from sim.jit import Struct, entry
from sim.jit.scalar import at, scramble
from sim.multisets import LeaveTable
from sim.play.outlook import Outlook
from sim.players.endgame import SEARCHER, TABLE_BITS, EndgamePlayer, take_hands
from sim.players.player import Choice, ask
from sim.players.rollouts import TO_THE_END
from sim.players.strong import RacePhase, StrongPlayer
from sim.search.engine import Engine

LATE_BAG = 21  # with more, two plies end before the bag does
PLIES = 2
_SLICES = 2  # of the solver's nodes, for one move
_GRAIN = POINT  # a win is proven to within this of the best that a depth allows
_DEPTH = 32


def plies_for(bag: int) -> int:
    return PLIES if bag > LATE_BAG else TO_THE_END


class _Racer(StrongPlayer):
    # By hand, from the strong player's, to take about a second a game.
    phases = (
        RacePhase(0, TO_THE_END, 100, 62, 4, 16, 20, 0, 1),
        RacePhase(7, TO_THE_END, 50, 40, 4, 16, 20, 0.0008, 8000),
        RacePhase(LATE_BAG, TO_THE_END, 25, 16, 3, 8, 30, 0.0008, 8000),
        RacePhase(1 << 20, PLIES, 14, 12, 3, 4, 25, 0.0002, 3600),
    )


@entry
def _choose(engine: Struct, view: Struct, state: int) -> Choice:
    own = at(state, 0, SEARCHER)
    if not view.bag_size:
        solver, level = at(own.solver, 0, SOLVER), view.opponent_score - view.score
        take_hands(engine, view, solver.nodes[0])
        salt = scramble(view.seed, view.turns)  # no search may use what another left
        for done in range(_SLICES):
            if call_think(own.think, engine, solver, not done, salt, level, INFINITE, own.depth):
                break
        abandon(engine, solver)
        if solver.lower > level and solver.proven_move != NO_MOVE:
            return solver.proven_move, solver.proven_score, solver.lower
    return ask(own.before, engine, view)


class ExpertPlayer(EndgamePlayer):
    choose = _choose
    slowness, has_outlook, stand_in = 2000, True, "static"
    simulated_bag = _Racer.phases[-1].bag

    def __init__(self, engine: Engine, leaves: LeaveTable) -> None:
        super().__init__(_Racer(engine, leaves), Solver(engine, TABLE_BITS), _DEPTH)
        self.solver.state["grain"] = _GRAIN

    def expect(self, outlook: Outlook) -> None:
        self.before.expect(outlook)
