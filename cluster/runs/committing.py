"""An experiment under way that commits to its directory as results come in."""

import contextlib
import logging
import time
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

from analysis.design.experiment import DesignState
from analysis.fair.search import State
from cluster.console import signals
from cluster.console.progress import Progress
from cluster.execution.active import ActiveExperiment
from cluster.execution.actor import engine_version
from cluster.execution.driver import driver_for
from cluster.execution.placement import Placement
from cluster.execution.tasks import Executor
from cluster.store.checkpoint import Checkpoint, commit, last_commit
from cluster.store.directory import Directory, Status

# A crash loses at most this much work. A commit takes hundredths of a second.
_COMMIT_SECONDS = 10.0
_STATUS_SECONDS = 2.0  # as fresh as anyone who watches `simctl status` needs
_State = TypeVar("_State", bound=State | DesignState)
_Summary = TypeVar("_Summary")

log = logging.getLogger(__name__)


class CommittingExperiment(ActiveExperiment[_State], ABC, Generic[_State, _Summary]):
    def __init__(
        self, directory: Directory, experiment: Any, max_time: float | None, name: str = ""
    ) -> None:
        saved = last_commit(directory) or Checkpoint(experiment.start())
        super().__init__(experiment, saved.state, saved.played, name)
        self.directory, self.max_time = directory, max_time
        self.held = contextlib.ExitStack()  # until its directory is no longer needed
        self.summary: _Summary | None = None
        self._is_hurried = False  # then the directory keeps the last state before the hurry
        self._began = self._committed = self._reported = 0.0
        self._hangups = signals.hangups()

    @abstractmethod
    def _standing(self) -> Status:
        """What its status says of its progress, or of its summary once it has one."""

    @abstractmethod
    def _write_results(self) -> _Summary: ...

    def drive(self, placement: Placement) -> _Summary:
        """By itself, to its end or that of its time."""
        if self.is_done:
            self.finish()
        else:
            if self.directory.manifest().get("engine") != engine_version():
                log.warning("this began under another version of simctl; it goes on under this one")
            self.write_status({"state": "running"})
            with driver_for(self.experiment.game, placement) as driver:
                driver.drive([self])
        if self.failure:
            raise self.failure
        assert self.summary is not None
        return self.summary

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
            self.write_status({"state": "running", "games_per_second": round(progress.rate)})

    def hurry(self) -> None:
        """Out of time: save the work so that it can be resumed, and head for a result."""
        if self.job and not self._is_hurried:
            self.commit()
            self._is_hurried = True
            self.move_to(self.experiment.hurried(self.state))

    def commit(self) -> None:
        if not self._is_hurried:
            played = self.job.played if self.job else self._played
            commit(self.directory, Checkpoint(self.state, played))
        self._committed = time.monotonic()

    def write_status(self, status: Status) -> None:
        self._reported, stage = time.monotonic(), self.job.batch.label if self.job else None
        games, player = self.state.total_games + self._batch_games, self.experiment.game.player
        known: Status = {"stage": stage, "player": player, "total_games": games}
        self.directory.write_status(status | known | self._standing())

    def finish(self) -> None:
        self.commit()
        self.summary = self._write_results()
        self.write_status({"state": "stopped" if self._is_hurried else "finished"})

    def stop(self, failure: Exception | None) -> None:
        """Save what can be saved. The disk may be what failed."""
        super().stop(failure)
        with contextlib.suppress(OSError):
            self.commit()
        with contextlib.suppress(OSError):
            cause = str(failure or "") or None
            self.write_status({"state": "failed" if failure else "interrupted", "failure": cause})

    def leave(self) -> None:
        self.held.close()
