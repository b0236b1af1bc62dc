"""The former names of the last good play."""

from sim.endgame import last_good, state
from sim.jit import Record, inline

HABITS, HABIT, habit_of = state.LAST_GOOD_SLOTS, state.LAST_GOOD, last_good.last_good_of


@inline
def applies(engine: Record, hand: Record, habit: Record) -> bool:
    return last_good.applies(engine, hand, habit)
