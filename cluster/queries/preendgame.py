"""A pre-endgame's endgames, solved as tasks and remembered on disk."""

import contextlib
import functools
import logging
import time
from collections import deque
from typing import Any

from analysis.options.commands import PreendgameOptions
from analysis.positions.opening import OpenedPosition
from analysis.preendgame.equilibrium import DoubleOracle
from analysis.preendgame.scope import deals, parse_scope
from analysis.preendgame.summary import EquilibriumSummary, SolvedPreendgame
from analysis.preendgame.tree import Endgame, Tree
from cluster.console.progress import Progress, Reading
from cluster.execution.actor import Shared
from cluster.execution.placement import Placement
from cluster.execution.task_functions import endgame_outcome
from cluster.execution.tasks import Executor, Room, Task
from sim.cache import cache_root, digest, note_use, source_digest
from sim.formats.cgp import format_cgp
from sim.game import Game
from sim.search.engine import engine_for

_FIRST_SECONDS = 60.0  # an endgame that takes longer waits for the others, then gets 8 times more

log = logging.getLogger(__name__)


class _Memory:
    """Results by position, for one game, in a file that only grows. Losing it costs only time.

    A line is a hash of a position with its result, so damage cannot change a result."""

    def __init__(self, game: Game) -> None:
        key = digest(source_digest(), repr((game.rules, game.values)), game.lexicon.digest)
        self._path, self._known = cache_root() / f"endgames-{key[:32]}.txt", set[str]()
        with contextlib.suppress(OSError):
            self._known = set(self._path.read_text("latin-1").split())
        note_use(self._path)

    def get(self, cgp: str) -> int | None:
        return next((r for r in (-1, 0, 1) if digest(cgp, str(r)) in self._known), None)

    def add(self, cgp: str, result: int) -> None:
        with contextlib.suppress(OSError), self._path.open("a") as file:
            file.write(f"\n{digest(cgp, str(result))}")


class _Endgames:
    """A source of tasks. Ray starts only when the first endgame is not in memory."""

    def __init__(
        self, game: Game, tree: Tree, placement: Placement, stack: contextlib.ExitStack
    ) -> None:
        self.game, self.tree, self.placement, self.stack = game, tree, placement, stack
        self.results: dict[Endgame, int] = {}
        self._memory = _Memory(game)
        self._queue: deque[tuple[Endgame, float]] = deque()
        self._failure: Exception | None = None
        self._solved = 0

    @functools.cached_property
    def _cluster(self) -> tuple[Executor, Any, Progress]:
        executor = self.stack.enter_context(self.placement.executor())
        setup = executor.share(Shared.of(**self.tree.engine.tables))
        return executor, setup, self.stack.enter_context(Progress("endgames"))

    def _cgp(self, endgame: Endgame) -> str:
        return format_cgp(self.tree.endgame_position(endgame), self.game.rules)

    def solve(self, endgames: list[Endgame], label: str, deadline: float) -> bool:
        """Returns whether all were solved in time."""
        for endgame in endgames:
            if (result := self._memory.get(self._cgp(endgame))) is None:
                self._queue.append((endgame, _FIRST_SECONDS))
            else:
                self._keep(endgame, result)
        size, goal = len(self._queue), self._solved + len(self._queue)
        while left := goal - self._solved:
            if time.monotonic() > deadline:
                return False
            executor, _, progress = self._cluster
            executor.step(self)
            if self._failure:
                raise self._failure
            reading = Reading(self._solved, self._solved, left)
            progress.show(label, size - left, size, reading, f"{len(self.results):,} known")
        return True

    def next_task(self, room: Room) -> Task | None:
        if not self._queue:
            return None
        endgame, seconds = self._queue.popleft()
        position = self.tree.endgame_position(endgame)
        args = self._cluster[1], self.game.rules, self.game.values, position, seconds
        deliver = functools.partial(self._deliver, endgame, seconds)
        return Task(endgame_outcome, args, deliver, self._fail, seconds=seconds)

    def _deliver(self, endgame: Endgame, seconds: float, result: int | None) -> None:
        if result is None:
            self._queue.append((endgame, 8 * seconds))
        else:
            self._solved += 1
            self._memory.add(self._cgp(endgame), result)
            self._keep(endgame, result)

    def _keep(self, endgame: Endgame, result: int) -> None:
        self.results[endgame] = -result if endgame.mover else result

    def _fail(self, error: Exception) -> None:
        self._failure = error


def solve(opened: OpenedPosition, options: PreendgameOptions) -> SolvedPreendgame:
    game, start, placement = opened.game, opened.position, Placement.of(options)
    scope = parse_scope(start, game.rules, options.racks, options.opponent_racks, options.moves)
    tree = Tree(engine_for(game), start, scope.moves)
    dealt, deadline = deals(tree, scope), time.monotonic() + (options.max_time or float("inf"))
    with contextlib.ExitStack() as stack:
        endgames = _Endgames(game, tree, placement, stack)
        search = DoubleOracle(tree, dealt, endgames.results)
        for number, wanted in enumerate(search.requests(), 1):
            if not endgames.solve(wanted, f"round {number}", deadline):
                log.info("Out of time. Solved endgames are kept: run this again to go on.")
                break
    summary = EquilibriumSummary(tree, dealt, endgames.results, search.equilibrium())
    return summary.result(scope, game.lexicon.name, options.stamp())
