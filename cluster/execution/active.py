"""An experiment under way: its state, and the job that plays its next batch."""

from typing import Any, Generic

from analysis.measure.bids import Measurement
from analysis.play.batches import Batch
from analysis.play.experiment import Experiment, StateType
from cluster.console.progress import Progress
from cluster.execution.jobs import Expanded, Job, Played, Watcher
from cluster.execution.tasks import Executor


class ActiveExperiment(Generic[StateType]):
    """What `driver.Driver` drives. It keeps nothing: `cluster.runs.committing` adds a directory.

    `name` tells it from the others that share its executor. `played` is the part of the state's
    batch that is already done.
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
        self.job: Job | None = None
        self.failure: Exception | None = None
        self.error: float | None = None  # of the latest bids, where they are followed
        self._played, self._watcher = played, watcher
        self._ended_games = -played.tally.games if played else 0
        self._games_left = 0
        self._last_tables: Expanded = {}  # of its last batch, once it is done

    @property
    def is_done(self) -> bool:
        return self.experiment.is_done(self.state)

    @property
    def new_games(self) -> int:
        """Those played since this object was made."""
        return self._ended_games + self._batch_games

    @property
    def _batch_games(self) -> int:
        return self.job.arrived if self.job else self._played.tally.games if self._played else 0

    @property
    def label(self) -> str:
        return f"{self.name} {self.job.batch.label if self.job else ''}".strip()

    def begin(self, executor: Executor, setup: Any) -> None:
        """`setup.reference` is what the executor gave for the game's tables, and `setup.of(game)`
        is the setup of another game."""
        self._executor, self._setup = executor, setup
        self._start_job()

    def move_to(self, state: StateType) -> None:
        self._ended_games += self._batch_games
        last, self.job, self._played = self.job, None, None
        if last:
            last.withdraw()
        self.state = state
        self._start_job(last)

    def _start_job(self, last: Job | None = None) -> None:
        if not self.is_done:
            game = self.experiment.game_of(self.state)
            batch = self.experiment.next_batch(self.state)
            if game is not self.experiment.game:
                self._setup = self._setup.of(game)
            setup = self._setup.reference
            tables = last.expanded if last and last.game is game else None
            self.job = Job(self._executor, game, setup, batch, self._played, self._watcher, tables)
            self._games_left = self.experiment.games_left(self.state)
        elif last:
            self._last_tables = last.expanded

    def tend(self, progress: Progress) -> None:
        """Move on if the batch is in."""
        job = self.job
        assert job is not None
        if job.failure:
            raise job.failure
        if job.is_done:
            played = job.played
            self.announce(job.batch, Measurement(played.tally, job.game.rules.tiles), progress)
            self.move_to(self.experiment.advance(self.state, played.tally, played.fitted))

    def announce(self, batch: Batch, measured: Measurement, progress: Progress) -> None:
        if batch.model is not None:  # a match and a benchmark measure no bids
            progress.finished(self.label, measured, self.error)

    def show(self, progress: Progress, total: int) -> None:
        if job := self.job:
            note = "" if self.error is None else f"error {self.error:.2f}"
            left = self._games_left - job.arrived
            progress.show(self.label, job.arrived, job.batch.games, total, left, note)

    def hurry(self) -> None:
        """The driver's time is up. An experiment with no quicker way to a result just goes on."""

    def finish(self) -> None:
        """Called once it is done, on a thread beside the loop."""

    def stop(self, failure: Exception | None) -> None:
        """It has failed, or with None, been interrupted."""
        self.failure = failure
        if self.job:
            self.job.withdraw()

    def leave(self) -> None:
        """The driver has no more use for it."""
