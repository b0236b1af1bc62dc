"""The one loop that drives experiments: play what each asks for, on either executor."""

import contextlib
import gc
import logging
import math
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Protocol

from analysis.play.experiment import Experiment, StateType
from cluster.console.progress import Progress, Reading
from cluster.execution.active import ActiveExperiment
from cluster.execution.jobs import Watcher
from cluster.execution.placement import Placement
from cluster.execution.precompile import precompiling
from cluster.execution.stints import stint_of
from cluster.execution.tables import Tables, build_tables
from cluster.execution.tasks import Executor, Room, Task
from sim.errors import InputError, RunError
from sim.game import Game

# A further experiment begins whenever an actor has room and nothing to do, up to so many for each
# actor. Two fill each other's pauses between batches.
_EXPERIMENTS_PER_ACTOR = 2
_SHARING = 3  # jobs that have games on one actor. With more, it mostly expands their leaves
_LOOKS_AHEAD = 3  # for idle workers; a check seldom goes on for longer
# In times an actor's room. A stint is a part of each actor's share of all that is left, so that
# they end together. The last of the work is left to the driver, which can spread it more finely.
_LONGEST_STINT, _SHORTEST_STINT, _STINT_PART = 2, 1 / 2, 1 / 4

log = logging.getLogger(__name__)


class Overseer(Protocol):
    """Knows all the experiments, those that have not begun included."""

    @property
    def waiting(self) -> int:
        """How many are not yet taken."""

    def waiting_work(self) -> float:
        """Theirs (`Experiment.work_left`)."""

    def note(self, progress: Progress) -> None:
        """Called whenever the progress has been read."""


class Driver:
    """Keeps an executor busy with several experiments, earlier ones first. Each fails alone."""

    def __init__(self, executor: Executor, progress: Progress) -> None:
        self.executor, self.progress, self._tables = executor, progress, Tables(executor.share)
        self._active: list[ActiveExperiment[Any]] = []
        self._closing: dict[ActiveExperiment[Any], tuple[Iterator[list[Task]], list[Task]]] = {}
        self._unsent: deque[Task] = deque()  # of those
        self._finishing: deque[tuple[ActiveExperiment[Any], Future[None]]] = deque()
        self._games = self._work = 0  # of experiments that have left
        self._has_room = True
        self._overseer: Overseer | None = None
        self._deadline = self._left = math.inf  # and the work that was left at the last look

    def drive(
        self,
        runs: Iterable[ActiveExperiment[Any]],
        max_time: float | None = None,
        overseer: Overseer | None = None,
        dismiss: bool = True,
    ) -> None:
        """They are taken from `runs` only as they are needed, and not once time is up. Those that
        have an `overseer` may be played in stints. Unless the workers are wanted again, they are
        dismissed before the last results are written."""
        waiting, self._overseer = iter(runs), overseer
        self._deadline = time.monotonic() + (math.inf if max_time is None else max_time)
        with _brief_collections(), ThreadPoolExecutor(1) as writer:
            try:
                while True:
                    is_late, has_grown = time.monotonic() > self._deadline, False
                    if not is_late and self._wants_more and (active := next(waiting, None)):
                        self._begin(active, writer)
                        has_grown = True
                    if not (self._active or self._closing or has_grown):
                        break
                    self.executor.step(self, may_wait=not has_grown)
                    self._show(overseer)
                    self._tend(writer, is_late)
                if dismiss:
                    self.executor.dismiss()
            except BaseException as cause:
                for active in (*self._active, *self._closing):
                    active.stop(cause if isinstance(cause, Exception) else None)
                raise
        self._reap()

    def complete(
        self, experiment: Experiment[StateType], watcher: Watcher | None = None
    ) -> StateType:
        """One experiment, from its start to its last state."""
        active = ActiveExperiment(experiment, experiment.start(), watcher=watcher)
        self.drive([active], dismiss=False)
        if active.failure:
            raise active.failure
        return active.state

    @property
    def _wants_more(self) -> bool:
        """The last few begin early. Their first batches are too short to fill the pool, and would
        otherwise be played when there is nothing else."""
        actors, overseer = self.executor.actors, self._overseer
        if not self._active or (overseer and overseer.waiting < actors):
            return True
        return self._has_room and len(self._active) < _EXPERIMENTS_PER_ACTOR * actors

    def _begin(self, active: ActiveExperiment[Any], writer: ThreadPoolExecutor) -> None:
        self._active.append(active)
        try:
            active.begin(self._tables, writer)
            self._has_room = active.is_done
        except Exception as failure:
            self._active.remove(active)
            self._fail(active, failure)

    def next_task(self, room: Room) -> Task | None:
        """First what others wait for, then games that are needed, then games that may be."""
        if self._unsent:
            return self._unsent.popleft()
        if task := self._next_stint(room):
            return task
        own = [active for active in self._active if not active.stint]
        jobs = [job for active in own for job in active.jobs]
        if task := next(filter(None, (job.next_calculation() for job in jobs)), None):
            return task
        # With many jobs, each keeps to a few actors. Those of one match share their leaves.
        apart = sum(job.batch.rival is None for job in jobs) or 1
        ways = min(self.executor.actors, math.ceil(_SHARING * self.executor.actors / apart))
        if task := next(filter(None, (job.next_shards(room, ways) for job in jobs)), None):
            return task
        if task := next(filter(None, (active.early_task() for active in own)), None):
            return task
        self._has_room = True
        brief, likely = replace(room, games=0), [job for one in own for job in one.likely]
        # With no other experiment to fill a pause, likely games wait behind those that are needed.
        wanted = [*likely, *jobs] if room.idle else [] if self._overseer else likely
        spare = (job.next_shards(brief, looks=_LOOKS_AHEAD) for job in wanted)
        return next(filter(None, spare), None)

    def _next_stint(self, room: Room) -> Task | None:
        """While there is an experiment for each actor, and the actors are not the driver."""
        actors, overseer = self.executor.actors, self._overseer
        if not (overseer and room.games) or len(self._active) + overseer.waiting < actors:
            return None
        if (work := _STINT_PART * self._left / actors) < _SHORTEST_STINT * room.games:
            return None
        resting = (active for active in self._active if active.is_at_rest and active.job)
        for active in sorted(resting, key=lambda one: one.new_games > 0):  # new ones first
            if (seconds := min(active.patience, self._deadline - time.monotonic())) > 0:
                terms = room.threads, min(work, _LONGEST_STINT * room.games), seconds
                return stint_of(active, *terms)
        return None

    def _show(self, overseer: Overseer | None) -> None:
        if not self.progress.is_due:
            return
        waiting = overseer.waiting_work() if overseer else 0
        self._left = waiting + sum(active.work_left for active in self._active)
        reading = Reading(
            self._games + sum(active.new_games for active in self._active),
            self._work + sum(active.new_work for active in self._active),
            self._left,
            self.executor.seconds,
            self.executor.cores,
        )
        if self._active and (job := (first := self._active[0]).job):
            note = "" if first.error is None else f"error {first.error:.2f}"
            self.progress.show(first.label, job.arrived, job.batch.games, reading, note)
        if overseer:
            overseer.note(self.progress)

    def _tend(self, writer: ThreadPoolExecutor, is_late: bool) -> None:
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
                self._work += active.new_work
            if active.is_done and not active.failure:
                self._closing[active] = active.closing_tasks(), []
        for active, (stages, tasks) in list(self._closing.items()):
            if all(task.is_settled for task in tasks):
                try:
                    self._close(active, stages, writer)
                except Exception as failure:
                    self._fail(active, failure)
        self._reap()

    def _close(
        self,
        active: ActiveExperiment[Any],
        stages: Iterator[list[Task]],
        writer: ThreadPoolExecutor,
    ) -> None:
        del self._closing[active]
        if self.executor.actors and (tasks := next(stages, None)):
            self._closing[active] = stages, tasks
            self._unsent += tasks
        else:
            self._finishing.append((active, writer.submit(active.finish)))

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
def _brief_collections() -> Iterator[None]:
    """The garbage collector takes a tenth of a second over the libraries' objects, and the whole
    pool would wait. So it leaves out all that there is so far."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


@contextlib.contextmanager
def driver_for(game: Game, placement: Placement) -> Iterator[Driver]:
    """On a new executor. The game's tables are built first, before Ray takes the cores."""
    with contextlib.ExitStack() as stack:
        if placement.workers != 0 and placement.address is None:
            stack.enter_context(precompiling())
        build_tables(game)
        yield Driver(stack.enter_context(placement.executor()), stack.enter_context(Progress()))


def conduct(
    experiment: Experiment[StateType], placement: Placement, watcher: Watcher | None = None
) -> StateType:
    """Get an executor, and complete the experiment on it."""
    with driver_for(experiment.game, placement) as driver:
        return driver.complete(experiment, watcher)
