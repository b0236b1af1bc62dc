"""An experiment under way: its state, and the jobs that play its next batches."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic

from analysis.measure.bids import Measurement
from analysis.play.batches import Batch
from analysis.play.experiment import Experiment, StateType
from cluster.console.progress import Progress, batch_line
from cluster.execution.jobs import Job, Played, Watcher
from cluster.execution.tables import Tables
from cluster.execution.tasks import Task


@dataclass(frozen=True, eq=False)
class Carried(Generic[StateType]):
    """Where a stint has taken an experiment (`stints`), and what it played on the way."""

    state: StateType
    played: Played | None
    games: int
    work: int
    error: float | None
    lines: list[str]
    state_work: int | None = None  # `ActiveExperiment.state_work`, so that the driver is spared it


class ActiveExperiment(Generic[StateType]):
    """What `driver.Driver` drives. It keeps nothing: `cluster.runs.committing` adds a directory.

    `name` tells it from the others that share its executor. `played` is the part of the state's
    first batch that is already done, and `watcher` is shown the games of its first batches.
    """

    def __init__(
        self,
        experiment: Experiment[StateType],
        state: StateType,
        played: Played | None = None,
        name: str = "",
        watcher: Watcher | None = None,
    ) -> None:
        self.experiment, self.state, self.name = experiment, state, name
        self.jobs: list[Job] = []
        self.likely: list[Job] = []  # for workers who would otherwise be idle
        self.stint: Task | None = None  # while there is one, its jobs only mark where that began
        self.carried: Carried[StateType] | Exception | None = None  # what came of it
        self.failure: Exception | None = None
        self.error: float | None = None  # of the latest bids, where they are followed
        self._played, self._watcher = played, watcher
        self._ended_games = self._ended_work = 0
        self._state_work: int | None = None  # once someone has asked

    @property
    def is_done(self) -> bool:
        return self.experiment.is_done(self.state)

    @property
    def job(self) -> Job | None:
        return self.jobs[0] if self.jobs else None

    @property
    def new_games(self) -> int:
        """Those played since it began here."""
        return self._ended_games + sum(job.arrived for job in self.jobs)

    @property
    def new_work(self) -> int:
        """The same, in static games that would take as long."""
        return self._ended_work + sum(map(_work, self.jobs))

    @property
    def state_work(self) -> int:
        """What is left from the beginning of its state's batches."""
        if self._state_work is None:
            self._state_work = 0 if self.is_done else self.experiment.work_left(self.state)
        return self._state_work

    @property
    def work_left(self) -> int:
        return max(0, self.state_work - sum(map(_work, self.jobs)))

    @property
    def label(self) -> str:
        return f"{self.name} {self.job.batch.label if self.job else ''}".strip()

    @property
    def is_at_rest(self) -> bool:
        """Whether its state and its first job's `played` hold all that workers were asked for."""
        if self.stint or any(job.arrived for job in self.jobs[1:]):
            return False
        return all(job.is_at_rest for job in self.jobs)

    @property
    def patience(self) -> float:
        """The seconds until it may have to `hurry`."""
        return math.inf

    @cached_property
    def shared(self) -> Any:
        """The experiment, as a task's argument."""
        return self._tables.share(self.experiment)

    def begin(self, tables: Tables, writer: ThreadPoolExecutor | None = None) -> None:
        """`writer` is one thread, for whatever waits for the disk."""
        self._tables = tables
        self._start_from(self.state, 0, 0)

    def _start_from(self, state: StateType, games: int, work: int) -> None:
        """With `_played`, when so much is new."""
        self._withdraw()
        self.jobs, self.likely, self.stint, self.carried = [], [], None, None
        self.move_to(state)
        self._ended_games += games - self.new_games
        self._ended_work += work - self.new_work

    def move_to(self, state: StateType) -> None:
        """Jobs that the new state wants as well go on."""
        experiment, earlier = self.experiment, [*self.jobs, *self.likely]
        counted, self.state, self.jobs, self.likely = self.jobs, state, [], []
        if not self.is_done:
            self.jobs = [self._job(batch, earlier) for batch in experiment.batches(state)]
            self.likely = [self._job(batch, earlier) for batch in experiment.likely_batches(state)]
        self._state_work = None
        for job in earlier:
            job.withdraw()
            if job in counted:
                self._ended_games += job.arrived
                self._ended_work += _work(job)

    def _job(self, batch: Batch, earlier: list[Job]) -> Job:
        for job in earlier:
            is_alike = (job.batch.conditions, job.batch.games) == (batch.conditions, batch.games)
            if is_alike and job.batch.leaves is batch.leaves:
                earlier.remove(job)
                return job
        played, self._played = self._played, None
        return Job(self._tables, self.experiment.game_of(self.state), batch, played, self._watcher)

    def tend(self, progress: Progress) -> None:
        for line in self._after_stint() if self.stint else self.move_on():
            progress.finished(line)

    def move_on(self) -> list[str]:
        """For as long as there is a batch that is in. Returns a line about each."""
        lines = []
        for job in self.jobs:
            if job.failure:
                raise job.failure
        while ended := [j for j in self.jobs if j.is_done and (j is self.job or j.batch.read)]:
            if (job := ended[0]).batch.read:
                self.move_to(self.experiment.informed(self.state, job.reading))
                continue
            if job.batch.model is not None:  # a match and a benchmark measure no bids
                self.error = self.experiment.error_of(job.tally)
                lines += [
                    batch_line(self.label, Measurement(job.tally, job.rules.tiles), self.error)
                ]
            self.move_to(self.experiment.advance(self.state, job.tally, job.played.fitted))
        if self.job and self.job.awaits_only_fit:
            self.experiment.foresee(self.state, self.job.tally)
        return lines

    def _after_stint(self) -> list[str]:
        if isinstance(carried := self.carried, Exception):
            raise carried
        if carried is None:
            return []
        self._played, self.error = carried.played, carried.error
        self._start_from(
            carried.state, self.new_games + carried.games, self.new_work + carried.work
        )
        self._state_work = carried.state_work
        return [f"{self.name} {line}" for line in carried.lines]

    def hurry(self) -> None:
        """The driver's time is up. An experiment with no quicker way to a result just goes on."""

    def early_task(self) -> Task | None:
        """What a worker can do toward `finish` while its last games are played."""

    def closing_tasks(self) -> Iterator[list[Task]]:
        """Once it is done: what workers should do toward `finish`, in stages."""
        return iter(())

    def finish(self) -> None:
        """Called last, on the writer's thread."""

    def stop(self, failure: Exception | None) -> None:
        """It has failed, or with None, been interrupted."""
        self.failure = failure
        self._withdraw()

    def _withdraw(self) -> None:
        if self.stint:
            self.stint.is_settled = True
        for job in (*self.jobs, *self.likely):
            job.withdraw()

    def leave(self) -> None:
        """The driver has no more use for it."""


def _work(job: Job) -> int:
    return job.arrived * job.batch.conditions.slowness
