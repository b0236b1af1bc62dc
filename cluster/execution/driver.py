"""The one loop that drives experiments, on either executor.

submit the tasks that each experiment's batches need -> wait -> give it the results
"""

import contextlib
import logging
import math
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from analysis.play.experiment import Experiment, StateType
from cluster.console.progress import Progress, Reading
from cluster.execution.active import ActiveExperiment
from cluster.execution.collector import Watcher
from cluster.execution.executor import Executor
from cluster.execution.placement import Placement
from cluster.execution.precompile import precompiling
from cluster.execution.tables import Tables, build_tables
from sim.errors import InputError, RunError
from sim.game import Game

# A further experiment begins whenever an actor has room and nothing to do, up to so many for each
# actor. Two fill each other's pauses between batches.
_EXPERIMENTS_PER_ACTOR = 2

log = logging.getLogger(__name__)


class Sweep(Protocol):
    """Knows all the experiments, those that have not begun included."""

    def waiting_work(self) -> float:
        """Theirs (`Experiment.work_left`)."""

    def note(self, progress: Progress) -> None:
        """Called whenever the progress has been read."""


class Driver:
    """Keeps an executor busy with several experiments, earlier ones first. Each fails alone.

    An experiment is first *playing*. Then an actor is *making* its files, and then a thread of the
    driver is *writing* them."""

    def __init__(self, executor: Executor, progress: Progress) -> None:
        self.executor, self.progress, self._tables = executor, progress, Tables(executor)
        self._playing: list[ActiveExperiment[Any]] = []
        self._making: dict[ActiveExperiment[Any], Future[Any]] = {}
        self._writing: dict[ActiveExperiment[Any], Future[None]] = {}
        self._games = self._work = 0  # of experiments that are no longer playing

    def drive(
        self,
        experiments: Iterable[ActiveExperiment[Any]],
        max_time: float = math.inf,
        sweep: Sweep | None = None,
        dismiss: bool = True,
    ) -> None:
        """They are taken only as they are needed, and not once time is up. Unless the workers are
        wanted again, they are dismissed before the last results are written."""
        waiting, deadline = iter(experiments), time.monotonic() + max_time
        with ThreadPoolExecutor(1) as self._writer:
            try:
                while True:
                    is_late = time.monotonic() > deadline
                    self._submit()
                    has_grown = not is_late and self._begin_another(waiting)
                    if not (self._playing or self._making or has_grown):
                        break
                    self.executor.wait(0 if has_grown else 0.5)
                    self._show(sweep)
                    self._tend(is_late)
                if dismiss:
                    self.executor.dismiss()
            except BaseException as cause:
                for active in (*self._playing, *self._making):
                    active.stop(cause if isinstance(cause, Exception) else None)
                raise
        self._let_go()

    def complete(
        self, experiment: Experiment[StateType], watcher: Watcher | None = None
    ) -> StateType:
        """One experiment, from its start to its last state."""
        active = ActiveExperiment(experiment, experiment.start(), watcher=watcher)
        self.drive([active], dismiss=False)
        if active.failure:
            raise active.failure
        return active.state

    def _submit(self) -> None:
        """While there is room. Fits go first, since all that follows waits for them."""
        actors = math.ceil(self.executor.actors / max(len(self._playing), 1))  # for each of them
        for active in list(self._playing):
            with self._failing_alone(active):
                for job in active.jobs:
                    if self.executor.has_room:
                        job.submit_fit()
        for active in list(self._playing):
            with self._failing_alone(active):
                for job in active.jobs:
                    while self.executor.has_room and job.has_games_to_submit:
                        job.submit_games(actors)

    def _begin_another(self, waiting: Iterator[ActiveExperiment[Any]]) -> bool:
        """If one is waiting, and those that are playing leave room for it."""
        is_full = len(self._playing) >= _EXPERIMENTS_PER_ACTOR * self.executor.actors
        if self._playing and (is_full or not self.executor.has_room):
            return False
        if (active := next(waiting, None)) is None:
            return False
        self._playing.append(active)
        with self._failing_alone(active):
            active.begin(self._tables, self._writer)
        return True

    def _tend(self, is_late: bool) -> None:
        for active in list(self._playing):
            with self._failing_alone(active):
                if not active.is_done:
                    active.tend(self.progress)
                if is_late:
                    active.hurry()
                if active.is_done:
                    self._close(active)
        for active, files in list(self._making.items()):
            if files.done():  # what an actor fails to make, the driver does
                made = None if files.exception() else files.result()
                self._writing[active] = self._writer.submit(active.finish, made)
                del self._making[active]
        self._let_go()

    def _close(self, active: ActiveExperiment[Any]) -> None:
        files = active.submit_files() if self.executor.actors else None
        self._end_play(active)
        if files:
            self._making[active] = files
        else:
            self._writing[active] = self._writer.submit(active.finish)

    def _let_go(self) -> None:
        for active, written in list(self._writing.items()):
            if written.done():
                del self._writing[active]
                with self._failing_alone(active):
                    written.result()
                    active.leave()

    def _end_play(self, active: ActiveExperiment[Any]) -> None:
        self._playing.remove(active)
        self._games += active.new_games
        self._work += active.new_work

    @contextlib.contextmanager
    def _failing_alone(self, active: ActiveExperiment[Any]) -> Iterator[None]:
        try:
            yield
        except Exception as failure:
            if active in self._playing:
                self._end_play(active)
            active.stop(failure)
            active.leave()
            if active.name:
                is_known = isinstance(failure, RunError | InputError | OSError)
                log.warning(f"{active.name} failed: {failure if is_known else repr(failure)}")

    def _show(self, sweep: Sweep | None) -> None:
        if not self.progress.is_due:
            return
        waiting = sweep.waiting_work() if sweep else 0
        reading = Reading(
            self._games + sum(active.new_games for active in self._playing),
            self._work + sum(active.new_work for active in self._playing),
            waiting + sum(active.work_left for active in self._playing),
            self.executor.seconds,
            self.executor.cores,
        )
        if self._playing and (job := (first := self._playing[0]).job):
            note = "" if first.error is None else f"error {first.error:.2f}"
            self.progress.show(first.label, job.results.arrived, job.batch.games, reading, note)
        if sweep:
            sweep.note(self.progress)


@contextlib.contextmanager
def driver_for(game: Game, placement: Placement) -> Iterator[Driver]:
    """On a new executor. The game's tables are built first, before Ray takes the cores."""
    with contextlib.ExitStack() as stack:
        if placement.workers != 0 and placement.address is None:
            stack.enter_context(precompiling(game.rules.shape))
        build_tables(game)
        yield Driver(stack.enter_context(placement.executor()), stack.enter_context(Progress()))


class Conductor(contextlib.ExitStack):
    """Completes one experiment after another. It starts Ray for the first that is not brief, and
    keeps it for the rest. A player of the user's own always gets an actor, since she may crash."""

    def __init__(self, placement: Placement) -> None:
        super().__init__()
        self._placement, self._drivers = placement, dict[Placement, Driver]()

    def complete(
        self, experiment: Experiment[StateType], watcher: Watcher | None = None
    ) -> StateType:
        work = experiment.work_left(experiment.start())
        placement = self._placement.for_work(math.inf if experiment.has_program else work)
        if placement not in self._drivers:
            self.close()
            self._drivers = {placement: self.enter_context(driver_for(experiment.game, placement))}
        return self._drivers[placement].complete(experiment, watcher)


def conduct(
    experiment: Experiment[StateType], placement: Placement, watcher: Watcher | None = None
) -> StateType:
    """Get an executor, and complete the experiment on it."""
    with Conductor(placement) as conductor:
        return conductor.complete(experiment, watcher)
