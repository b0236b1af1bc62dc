"""The expert: a race of rollouts at every turn, and the exact solver where that proves a win."""

from sim.constants import POINT
from sim.multisets import LeaveTable
from sim.play.win_model import WinModel
from sim.players.proving import Budgets, ProvingPlayer
from sim.players.rollouts import TO_THE_END
from sim.players.strong import PLIES, RacePhase, StrongPlayer
from sim.search.engine import Engine

_LATE_BAG = 21  # from here on, moves differ by more than their equity says
# A win that her rollouts foresee is soon proven. One that they miss is rare, and dear to look for.
_BUDGETS = Budgets(ahead=2000, behind=300, won=0, lost=100, polish=40)
_CLOSE = 0.3  # deviations of the spread. The `margin` of `sim.players.proving`


def plies_for(bag: int) -> int:
    """For rollouts that are many, and whose figures are shown. Those to the end are truer."""
    return PLIES if bag > _LATE_BAG else TO_THE_END


class _Racer(StrongPlayer):
    # Each price gives about the same gain for one more second, by rollouts of stored positions.
    phases = (
        RacePhase(0, TO_THE_END, 100, 62, 4, 16, 20, 0, 1),
        RacePhase(7, TO_THE_END, 50, 40, 4, 16, 20, 0.00125, 5000),
        RacePhase(_LATE_BAG, PLIES, 25, 16, 3, 8, 20, 0.0009, 2500),
        RacePhase(1 << 20, PLIES, 14, 12, 3, 4, 16, 0.0006, 1600, 0.4),
    )


class ExpertPlayer(ProvingPlayer):
    slowness, has_win_model, stand_in = 600, True, "static"
    simulated_bag = _Racer.phases[-1].bag

    def __init__(self, engine: Engine, leaves: LeaveTable) -> None:
        super().__init__(_Racer(engine, leaves), _BUDGETS)
        self.expect(WinModel())

    def expect(self, win_model: WinModel) -> None:
        self.before.expect(win_model)
        self.state["margin"] = _CLOSE * win_model.spread_sd * POINT
