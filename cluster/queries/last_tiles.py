"""The judge of the last tiles, with its progress shown."""

import logging
import math
from collections.abc import Sequence

from analysis.positions.opening import OpenedPosition
from analysis.preendgame.analyst import Analyst
from analysis.preendgame.judge import Judge
from cluster.console.progress import Progress
from sim.parallel import Each, per_thread
from sim.rules.position import Move, move_text
from sim.search.engine import engine_for

_FIRST_SHOWN, _DOUBLINGS = 3, 20

log = logging.getLogger(__name__)


def judged(
    opened: OpenedPosition,
    each: Each,
    only: Sequence[Move] | None = None,
    deadline: float = math.inf,
) -> Judge:
    """Once it has done its usual work, or with a `deadline`, ever more until then."""
    game, position = opened.game, opened.position
    engine = engine_for(game)
    judge = Judge(per_thread(lambda: Analyst(engine.copy())), position, each, only, deadline)

    def leaders() -> str:
        return ", ".join(
            f"{move_text(one.move, position.board, game.rules.tiles)} {one.estimate.chance:.0%}"
            for one in judge.best(_FIRST_SHOWN)
        )

    log.info(f"At first sight: {leaders()}. The solver now checks the best moves.")
    with Progress() as progress:
        for step in range(_DOUBLINGS if deadline < math.inf else 1):
            for _ in judge.refine(2**step):
                progress.tell(lambda: f"So far: {leaders()}")
            if judge.field.is_late and not step:
                log.warning("the time was too short for the usual work, so the estimates are rough")
    return judge
