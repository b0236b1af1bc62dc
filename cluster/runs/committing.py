"""An experiment under way that commits to its directory as results come in."""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from analysis.play.experiment import Experiment, StateType
from cluster.console import signals
from cluster.execution.active import ActiveExperiment
from cluster.execution.tasks import Executor
from cluster.console.progress import Progress
from cluster.store.checkpoint import Checkpoint
from cluster.store.directory import Document
from cluster.store.inputs import KeptDirectory

# A crash loses at most this much work. A commit takes hundredths of a second.
_COMMIT_SECONDS = 10.0
_STATUS_SECONDS = 2.0  # as fresh as anyone who watches `simctl status` needs


class KeptExperiment(ActiveExperiment[StateType], ABC):
    """`release` is called when its directory is no longer needed."""

    def __init__(
        self,
        directory: KeptDirectory,
        experiment: Experiment[StateType],
        name: str,
        max_time: float | None,
        release: Callable[[], None] = lambda: None,
    ) -> None:
        saved = directory.last_commit() or Checkpoint(experiment.start())
        super().__init__(experiment, saved.state, saved.played, name)
        self.directory, self.release, self.max_time = directory, release, max_time
        self.summary: Document | None = None
        self._is_hurried = False  # then the directory keeps the last state before the hurry
        self._began = self._committed = self._reported = 0.0
        self._hangups = signals.hangups()

    @abstractmethod
    def _hurried(self) -> StateType:
        """The state that leads to a result soonest."""

    @abstractmethod
    def _standing(self) -> Document:
        """What its status says of its progress."""

    @abstractmethod
    def _write_results(self) -> tuple[Document, Document]:
        """Returns its summary, and what its last status says of that."""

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

    def hurry(self) -> None:
        """Out of time: save the work so that it can be resumed, and head for a result."""
        if self.job and not self._is_hurried:
            self.commit()
            self._is_hurried = True
            self.move_to(self._hurried())

    def commit(self) -> None:
        if not self._is_hurried:
            played = self.job.played if self.job else self._played
            self.directory.commit(Checkpoint(self.state, played))
        self._committed = time.monotonic()

    def write_status(self, state: str, **details: Any) -> None:
        self._reported = time.monotonic()
        stage = self.job.batch.label if self.job else None
        known = {"stage": stage, "player": self.experiment.game.player, **self._standing()}
        self.directory.write_status(state, **known | details)

    def finish(self) -> None:
        self.commit()
        self.summary, facts = self._write_results()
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
