"""Driving runs on a pool: play what each study asks for, and commit as results come in."""

import contextlib
import logging
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from analysis.bids import error
from analysis.study import State
from cluster.jobs import Job, Played, game_tables
from cluster.progress import Progress
from cluster.store.checkpoint import Checkpoint
from cluster.store.directory import Document
from cluster.store.run import RunDirectory
from sim.errors import InputError, RunError
from sim.game import Game

if TYPE_CHECKING:
    from cluster.pool import Pool

_COMMIT_SECONDS, _STATUS_SECONDS = 10.0, 2.0
_ACTORS_PER_RUN = 16  # a larger pool takes on more runs at once, to fill each one's pauses

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Setup:
    reference: Any


class Run:
    """A study under way. `name` tells it from a sweep's other cells, and `release` is called
    when its directory is no longer needed."""

    def __init__(
        self,
        directory: RunDirectory,
        name: str = "",
        max_time: float | None = None,
        release: Callable[[], None] = lambda: None,
    ) -> None:
        self.directory, self.name, self.release = directory, name, release
        self.study = directory.study()
        self.max_time = max_time or self.study.settings.max_time
        saved = directory.last_commit() or Checkpoint(self.study.start())
        self.state: State = saved.state
        self.job: Job | None = None
        self.failure: Exception | None = None
        self.summary: Document | None = None
        self._played = saved.played
        self._is_hurried = False  # then the directory keeps the last state before the hurry
        self._began = self._committed = self._reported = 0.0
        self._games_before = self.games
        self._error: float | None = None
        self._games_left = 0

    @property
    def is_done(self) -> bool:
        return self.state.phase == "done"

    @property
    def games(self) -> int:
        unbooked = self._played.tally.games if self._played else 0
        return self.state.total_games + (self.job.arrived if self.job else unbooked)

    @property
    def new_games(self) -> int:
        return self.games - self._games_before

    def begin(self, pool: "Pool", setup: _Setup) -> None:
        self._pool, self._setup = pool, setup
        self._began = self._committed = time.monotonic()
        self._start_job(self._played)

    def _start_job(self, played: Played | None = None) -> None:
        self.job = self._played = None
        if not self.is_done:
            batch = self.study.next_batch(self.state)
            self.job = Job(self._pool, self.study.game, self._setup.reference, batch, played)
            self._games_left = self.study.games_left(self.state)

    def tend(self, progress: Progress) -> None:
        """Move on if the batch is in, and keep the directory up to date."""
        job, now = self.job, time.monotonic()
        assert job is not None
        if job.failure:
            raise job.failure
        if job.is_done:
            self._advance(job, progress)
        elif self.max_time and now - self._began > self.max_time:
            self.hurry()
        if now - self._committed > _COMMIT_SECONDS:
            self.commit()
        if now - self._reported > _STATUS_SECONDS and not self.is_done:
            self.write_status("running", games_per_second=round(progress.rate))

    def _advance(self, job: Job, progress: Progress) -> None:
        tally = job.played.tally
        self.state = self.study.advance(self.state, tally, job.played.fitted)
        if job.batch.rival is None:
            measured = self.study.measure(tally)
            self._error = error(measured.bids(self.study.settings.objective).mean, measured.tiles)
            progress.finished(self.label, measured, self._error)
        self._start_job()

    def hurry(self) -> None:
        """Out of time: save the work so that it can be resumed, and head for a result."""
        if self.job and not self._is_hurried:
            self.commit()
            self.job.withdraw()
            self._is_hurried, self.state = True, self.study.hurried(self.state)
            self._start_job()

    def commit(self) -> None:
        if not self._is_hurried:
            played = self.job.played if self.job else self._played
            self.directory.commit(Checkpoint(self.state, played))
        self._committed = time.monotonic()

    @property
    def label(self) -> str:
        return f"{self.name} {self.job.batch.label if self.job else ''}".strip()

    def show(self, progress: Progress, total: int) -> None:
        if job := self.job:
            note = "" if self._error is None else f"error {self._error:.2f}"
            left = self._games_left - job.arrived
            progress.show(self.label, job.arrived, job.batch.games, total, left, note)

    def write_status(self, state: str, **details: Any) -> None:
        self._reported = time.monotonic()
        self.directory.write_status(
            state,
            stage=self.job.batch.label if self.job else None,
            **{
                "converged": False,
                "iterations": len(self.state.rounds),
                "total_games": self.games,
                "error": self._error,
                **details,
            },
        )

    def finish(self) -> None:
        self.commit()
        self.summary = self.directory.write_results(self.study, self.state)
        facts = {key: self.summary[key] for key in ("converged", "iterations", "error")}
        self.write_status("stopped" if self._is_hurried else "finished", **facts)

    def stop(self, failure: Exception | None) -> None:
        """Save what can be saved. The disk may be what failed."""
        self.failure = failure
        if self.job:
            self.job.withdraw()
        with contextlib.suppress(OSError):
            self.commit()
        with contextlib.suppress(OSError):
            self.write_status(
                "failed" if failure else "interrupted", failure=str(failure or "") or None
            )


class Driver:
    """Keeps one pool busy with several runs, earlier ones first. A run's failure is its own."""

    def __init__(self, pool: "Pool", progress: Progress) -> None:
        self.pool, self.progress = pool, progress
        self._active: list[Run] = []
        self._setups: weakref.WeakValueDictionary[Any, _Setup] = weakref.WeakValueDictionary()
        self._finishing: deque[tuple[Run, Future[None]]] = deque()
        self._games = 0  # of runs that have left the pool

    def drive(self, runs: Iterable[Run], max_time: float | None = None) -> None:
        """Runs are taken from `runs` only as they are needed, and not once time is up."""
        waiting, began = iter(runs), time.monotonic()
        # Results are written beside the loop, so that actors are fed meanwhile.
        with ThreadPoolExecutor(1) as writer:
            try:
                while True:
                    is_late = max_time is not None and time.monotonic() - began > max_time
                    room = 0 if is_late else 2 + self.pool.ready // _ACTORS_PER_RUN
                    while len(self._active) < room and (run := next(waiting, None)):
                        self._active.append(run)
                        run.begin(self.pool, self._setup(run.study.game))
                    if not self._active:
                        break
                    self._step(writer, is_late)
                self.pool.dismiss()
            except BaseException as cause:
                for run in self._active:
                    run.stop(cause if isinstance(cause, Exception) else None)
                raise
        self._reap()

    def _setup(self, game: Game) -> _Setup:
        key = game.rules, game.lexicon.digest
        return self._setups.get(key) or self._setups.setdefault(
            key, _Setup(self.pool.share(game_tables(game)))
        )

    def _step(self, writer: ThreadPoolExecutor, is_late: bool) -> None:
        self.pool.step([run.job for run in self._active if run.job])
        self._active[0].show(self.progress, self._games + sum(r.new_games for r in self._active))
        for run in list(self._active):
            try:
                if is_late:
                    run.hurry()
                if not run.is_done:
                    run.tend(self.progress)
            except Exception as failure:
                self._fail(run, failure)
            if run.failure or run.is_done:
                self._active.remove(run)
                self._games += run.new_games
            if run.is_done and not run.failure:
                self._finishing.append((run, writer.submit(run.finish)))
        self._reap()

    def _reap(self) -> None:
        while self._finishing and self._finishing[0][1].done():
            run, written = self._finishing.popleft()
            if isinstance(failure := written.exception(), Exception):
                self._fail(run, failure)
            run.release()

    def _fail(self, run: Run, failure: Exception) -> None:
        run.stop(failure)
        run.release()
        if run.name:
            known = isinstance(failure, RunError | InputError | OSError)
            log.warning(f"{run.name} failed: {failure if known else repr(failure)}")
