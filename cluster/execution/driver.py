"""The one loop that drives experiments: play what each asks for, on either executor."""

import contextlib
import logging
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from analysis.play.experiment import Experiment, StateType
from cluster.console.progress import Progress
from cluster.execution.active import ActiveExperiment
from cluster.execution.jobs import Watcher, game_tables
from cluster.execution.placement import Placement
from cluster.execution.precompile import precompiling
from cluster.execution.tasks import Executor
from sim.errors import InputError, RunError
from sim.game import Game

# Two experiments at once fill each other's pauses between batches. A pause is as long on any pool
# while a batch gets shorter, so a larger pool takes on one more for every so many actors.
_ACTORS_PER_EXPERIMENT = 16

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Setup:
    reference: Any
    of: Callable[[Game], "_Setup"]


class Driver:
    """Keeps an executor busy with several experiments, earlier ones first. Each fails alone."""

    def __init__(self, executor: Executor, progress: Progress) -> None:
        self.executor, self.progress = executor, progress
        self._active: list[ActiveExperiment[Any]] = []
        self._setups: weakref.WeakValueDictionary[Any, _Setup] = weakref.WeakValueDictionary()
        self._finishing: deque[tuple[ActiveExperiment[Any], Future[None]]] = deque()
        self._games = 0  # of experiments that have left

    def drive(self, runs: Iterable[ActiveExperiment[Any]], max_time: float | None = None) -> None:
        """They are taken from `runs` only as they are needed, and not once time is up."""
        waiting, began = iter(runs), time.monotonic()
        # Results are written beside the loop, so that actors are fed meanwhile.
        with ThreadPoolExecutor(1) as writer:
            try:
                while True:
                    is_late = max_time is not None and time.monotonic() - began > max_time
                    room = 0 if is_late else 2 + self.executor.ready // _ACTORS_PER_EXPERIMENT
                    while len(self._active) < room and (active := next(waiting, None)):
                        self._begin(active)
                    if not self._active:
                        break
                    self._step(writer, is_late)
                self.executor.dismiss()
            except BaseException as cause:
                for active in self._active:
                    active.stop(cause if isinstance(cause, Exception) else None)
                raise
        self._reap()

    def complete(
        self, experiment: Experiment[StateType], watcher: Watcher | None = None
    ) -> StateType:
        """One experiment, from its start to its last state."""
        active = ActiveExperiment(experiment, experiment.start(), watcher=watcher)
        self.drive([active])
        if active.failure:
            raise active.failure
        return active.state

    def _begin(self, active: ActiveExperiment[Any]) -> None:
        self._active.append(active)
        try:
            active.begin(self.executor, self._setup(active.experiment.game))
        except Exception as failure:
            self._active.remove(active)
            self._fail(active, failure)

    def _setup(self, game: Game) -> _Setup:
        tiles = replace(game.rules.tiles, face_values=())  # a batch brings its own values
        key = replace(game.rules, tiles=tiles), game.words.digest
        return self._setups.get(key) or self._setups.setdefault(
            key, _Setup(self.executor.share(game_tables(game)), self._setup)
        )

    def _step(self, writer: ThreadPoolExecutor, is_late: bool) -> None:
        self.executor.step([active.job for active in self._active if active.job])
        games = self._games + sum(active.new_games for active in self._active)
        self._active[0].show(self.progress, games)
        for active in list(self._active):
            try:
                if is_late:
                    active.hurry()
                if not active.is_done:
                    active.tend(self.progress)
            except Exception as failure:
                self._fail(active, failure)
            if active.failure or active.is_done:
                self._active.remove(active)
                self._games += active.new_games
            if active.is_done and not active.failure:
                self._finishing.append((active, writer.submit(active.finish)))
        self._reap()

    def _reap(self) -> None:
        while self._finishing and self._finishing[0][1].done():
            active, written = self._finishing.popleft()
            if isinstance(failure := written.exception(), Exception):
                self._fail(active, failure)
            active.leave()

    def _fail(self, active: ActiveExperiment[Any], failure: Exception) -> None:
        active.stop(failure)
        active.leave()
        if active.name:
            known = isinstance(failure, RunError | InputError | OSError)
            log.warning(f"{active.name} failed: {failure if known else repr(failure)}")


@contextlib.contextmanager
def driver_for(game: Game, placement: Placement) -> Iterator[Driver]:
    """On a new executor. The game's tables are built first, before Ray takes the cores."""
    with contextlib.ExitStack() as stack:
        if placement.workers != 0 and placement.address is None:
            stack.enter_context(precompiling())
        game_tables(game)
        yield Driver(stack.enter_context(placement.executor()), stack.enter_context(Progress()))


def conduct(
    experiment: Experiment[StateType], placement: Placement, watcher: Watcher | None = None
) -> StateType:
    """Get an executor, and complete the experiment on it."""
    with driver_for(experiment.game, placement) as driver:
        return driver.complete(experiment, watcher)
