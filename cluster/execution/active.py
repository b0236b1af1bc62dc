"""An experiment under way: its state, and the jobs that play its next batches."""

from concurrent.futures import ThreadPoolExecutor
from typing import Generic

from analysis.measure.bids import Measurement
from analysis.play.batches import Batch
from analysis.play.experiment import Experiment, StateType
from cluster.console.progress import Progress
from cluster.execution.jobs import Job, Played, Watcher
from cluster.execution.tables import Tables
from cluster.execution.tasks import Task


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
        self.failure: Exception | None = None
        self.error: float | None = None  # of the latest bids, where they are followed
        self._played, self._watcher = played, watcher
        self._ended_games = self._ended_work = self._work_left = 0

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
    def work_left(self) -> int:
        return max(0, self._work_left - sum(map(_work, self.jobs)))

    @property
    def label(self) -> str:
        return f"{self.name} {self.job.batch.label if self.job else ''}".strip()

    def begin(self, tables: Tables, writer: ThreadPoolExecutor) -> None:
        """`writer` is one thread, for whatever waits for the disk."""
        self._tables, self._writer = tables, writer
        self.move_to(self.state)
        self._ended_games, self._ended_work = -self.new_games, -self.new_work

    def move_to(self, state: StateType) -> None:
        """Jobs that the new state wants as well go on."""
        experiment, earlier = self.experiment, [*self.jobs, *self.likely]
        counted, self.state, self.jobs, self.likely = self.jobs, state, [], []
        if not self.is_done:
            self.jobs = [self._job(batch, earlier) for batch in experiment.batches(state)]
            self.likely = [self._job(batch, earlier) for batch in experiment.likely_batches(state)]
            self._work_left = experiment.work_left(state)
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
        """Move on, for as long as there is a batch that is in."""
        for job in self.jobs:
            if job.failure:
                raise job.failure
        while ended := [j for j in self.jobs if j.is_done and (j is self.job or j.batch.read)]:
            if (job := ended[0]).batch.read:
                self.move_to(self.experiment.informed(self.state, job.reading))
            else:
                played = job.played
                self.announce(job.batch, Measurement(played.tally, job.rules.tiles), progress)
                self.move_to(self.experiment.advance(self.state, played.tally, played.fitted))

    def announce(self, batch: Batch, measured: Measurement, progress: Progress) -> None:
        if batch.model is not None:  # a match and a benchmark measure no bids
            progress.finished(self.label, measured, self.error)

    def hurry(self) -> None:
        """The driver's time is up. An experiment with no quicker way to a result just goes on."""

    def closing_task(self) -> Task | None:
        """Once it is done: what a worker should do toward `finish`."""
        return None

    def finish(self) -> None:
        """Called last, on the writer's thread."""

    def stop(self, failure: Exception | None) -> None:
        """It has failed, or with None, been interrupted."""
        self.failure = failure
        for job in (*self.jobs, *self.likely):
            job.withdraw()

    def leave(self) -> None:
        """The driver has no more use for it."""


def _work(job: Job) -> int:
    return job.arrived * job.batch.conditions.slowness
