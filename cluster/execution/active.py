"""An experiment under way: its state, and the jobs that play its next batches."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic

from analysis.measure.bids import Measurement
from analysis.play.batches import Batch
from analysis.play.experiment import Experiment, StateType
from cluster.console.progress import Progress, batch_line
from cluster.execution.collector import Collector, Played, Watcher
from cluster.execution.jobs import Job
from cluster.execution.tables import Tables


class ActiveExperiment(Generic[StateType]):
    """What `driver.Driver` drives. It keeps nothing: `cluster.runs.committing` adds a directory.

    `name` tells it from the others that share its executor. `played` is the part of the state's
    first batch that is already done, and `watcher` is shown the games of every batch.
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
        self.failure: Exception | None = None
        self.error: float | None = None  # of the latest bids, where they are followed
        self._played, self._watcher = played, watcher
        self._ended_games = self._ended_work = 0  # of jobs that it no longer has
        self._work_ahead: int | None = None  # of its state, once someone has asked

    @property
    def is_done(self) -> bool:
        return self.experiment.is_done(self.state)

    @property
    def job(self) -> Job | None:
        return self.jobs[0] if self.jobs else None

    @property
    def label(self) -> str:
        return f"{self.name} {self.job.batch.label if self.job else ''}".strip()

    @property
    def new_games(self) -> int:
        """Those played since it began here."""
        return self._ended_games + sum(job.results.arrived for job in self.jobs)

    @property
    def new_work(self) -> int:
        """The same, in static games that would take as long."""
        return self._ended_work + sum(map(_work, self.jobs))

    @property
    def work_left(self) -> int:
        if self._work_ahead is None:
            self._work_ahead = 0 if self.is_done else self.experiment.work_left(self.state)
        return max(0, self._work_ahead - sum(map(_work, self.jobs)))

    def begin(self, tables: Tables, writer: ThreadPoolExecutor) -> None:
        """`writer` is one thread, for whatever waits for the disk."""
        self._tables, self._writer = tables, writer
        self.move_to(self.state)
        self._ended_games, self._ended_work = -self.new_games, -self.new_work

    def tend(self, progress: Progress) -> None:
        """Take the results that are in, and give the experiment each batch that is whole."""
        for job in self.jobs:
            job.collect()
        while (first := self.job) and first.is_done:
            played = first.results.played
            if first.batch.is_logged and first.batch.model:  # without one, it is no self-play
                measured = Measurement(played.tally, first.rules.tiles)
                has_bids = first.batch.conditions.bids != "none"
                self.error = self.error_of(played) if has_bids else None
                progress.finished(
                    batch_line(self.label, measured, sum(first.rules.komi), self.error)
                )
            self.move_to(self.experiment.advance(self.state, played.tally, played.fitted))

    def move_to(self, state: StateType) -> None:
        """Jobs that the new state wants as well go on."""
        earlier, self.state = list(self.jobs), state
        batches = [] if self.is_done else self.experiment.batches(state)
        self.jobs = [self._job(batch.seating(self.experiment.game), earlier) for batch in batches]
        self._work_ahead = None
        for job in earlier:
            job.cancel()
            self._ended_games += job.results.arrived
            self._ended_work += _work(job)

    def _job(self, batch: Batch, earlier: list[Job]) -> Job:
        for job in earlier:
            is_alike = (job.batch.conditions, job.batch.games) == (batch.conditions, batch.games)
            if is_alike and job.batch.leaves is batch.leaves:
                earlier.remove(job)
                return job
        results, self._played = Collector(batch, self._played, self._watcher), None
        return Job(self._tables, self.experiment.game, batch, results)

    def error_of(self, played: Played) -> float | None:
        """For the line about a batch, where its bids are followed."""
        return None

    def hurry(self) -> None:
        """The driver's time is up. An experiment with no quicker way to a result just goes on."""

    def submit_files(self) -> Future[Any] | None:
        """Once it is done: any task in which an actor makes files for `finish`."""
        return None

    def finish(self, made: Any = None) -> None:
        """Called last, on the writer's thread, with what that task made if it succeeded."""

    def stop(self, failure: Exception | None) -> None:
        """It has failed, or with None, been interrupted."""
        self.failure = failure
        for job in self.jobs:
            job.cancel()

    def leave(self) -> None:
        """The driver has no more use for it."""


def _work(job: Job) -> int:
    return job.results.arrived * job.batch.conditions.slowness
