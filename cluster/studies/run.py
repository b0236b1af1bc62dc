"""A run: a study under way, which commits to its directory as results come in."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

from analysis.batches import Batch
from analysis.bids import Measurement, error
from analysis.experiments.study import State
from cluster import signals
from cluster.execution.active import ActiveExperiment
from cluster.execution.tasks import Executor
from cluster.progress import Progress
from cluster.store.checkpoint import Checkpoint
from cluster.store.directory import Document
from cluster.store.run import RunDirectory

# A crash loses at most this much work. A commit takes hundredths of a second.
_COMMIT_SECONDS = 10.0
_STATUS_SECONDS = 2.0  # as fresh as anyone who watches `simctl status` needs


class Run(ActiveExperiment[State]):
    """`name` tells it from a sweep's other cells, and `release` is called when its directory is
    no longer needed."""

    def __init__(
        self,
        directory: RunDirectory,
        name: str = "",
        max_time: float | None = None,
        release: Callable[[], None] = lambda: None,
    ) -> None:
        self.directory, self.release, self.study = directory, release, directory.study()
        saved = directory.last_commit() or Checkpoint(self.study.start())
        super().__init__(self.study, saved.state, saved.played, name)
        self.max_time = max_time or self.study.settings.max_time
        self.summary: Document | None = None
        self._is_hurried = False  # then the directory keeps the last state before the hurry
        self._began = self._committed = self._reported = 0.0
        self._hangups = signals.hangups()

    def extend(self, tolerance: float) -> None:
        """If the run has ended at a looser tolerance, keep that result and go on to this one."""
        if self.is_done and tolerance < self.study.tolerance(self.state):
            self.directory.keep_results(len(self.state.extensions) + 1)
            self.state = self.study.extended(self.state, tolerance)
            self.write_status("running")
            self.commit()

    @property
    def games(self) -> int:
        return self.state.total_games + self._batch_games

    def begin(self, executor: Executor, setup: Any) -> None:
        self._began = self._committed = time.monotonic()
        super().begin(executor, setup)

    def tend(self, progress: Progress) -> None:
        """Move on if the batch is in, and keep the directory up to date."""
        job, now = self.job, time.monotonic()
        super().tend(progress)
        if self.job is job and self.max_time and now - self._began > self.max_time:
            self.hurry()
        # Whatever closed the terminal may go on to end its processes.
        if now - self._committed > _COMMIT_SECONDS or self._hangups < signals.hangups():
            self._hangups = signals.hangups()
            self.commit()
        if now - self._reported > _STATUS_SECONDS and not self.is_done:
            self.write_status("running", games_per_second=round(progress.rate))

    def announce(self, batch: Batch, measured: Measurement, progress: Progress) -> None:
        if batch.rival is None:
            self.error = error(measured.bids(self.study.settings.objective).mean, measured.tiles)
        super().announce(batch, measured, progress)

    def hurry(self) -> None:
        """Out of time: save the work so that it can be resumed, and head for a result."""
        if self.job and not self._is_hurried:
            self.commit()
            self.job.withdraw()
            self._is_hurried = True
            self.move_to(self.study.hurried(self.state))

    def commit(self) -> None:
        if not self._is_hurried:
            played = self.job.played if self.job else self._played
            self.directory.commit(Checkpoint(self.state, played))
        self._committed = time.monotonic()

    def write_status(self, state: str, **details: Any) -> None:
        self._reported = time.monotonic()
        known = {
            "stage": self.job.batch.label if self.job else None,
            "player": self.study.game.player,
            "converged": False,
            "iterations": len(self.state.rounds),
            "total_games": self.games,
            "error": self.error,
        }
        self.directory.write_status(state, **known | details)

    def finish(self) -> None:
        self.commit()
        self.summary = self.directory.write_results(self.study, self.state)
        facts = {key: self.summary[key] for key in ("converged", "iterations", "error")}
        self.write_status("stopped" if self._is_hurried else "finished", **facts)

    def stop(self, failure: Exception | None) -> None:
        """Save what can be saved. The disk may be what failed."""
        super().stop(failure)
        with contextlib.suppress(OSError):
            self.commit()
        with contextlib.suppress(OSError):
            self.write_status(
                "failed" if failure else "interrupted", failure=str(failure or "") or None
            )

    def leave(self) -> None:
        self.release()
