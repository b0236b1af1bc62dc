"""What took a `pool` or a `workforce`, which are now an executor and a placement."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from analysis.batches import Batch, Learner
from analysis.experiments.warm_up import WarmUp
from cluster.execution import driver, endgames, jobs
from cluster.execution.actor import Shared
from cluster.execution.placement import Placement
from cluster.execution.tasks import Executor
from cluster.progress import Progress
from cluster.studies import launch as launching
from cluster.studies import run, sweep
from sim.game import Game

_FORMERLY = {"executor": "pool", "placement": "workforce"}


def _as_before(function: Callable[..., Any]) -> Any:
    current = {old: new for new, old in _FORMERLY.items()}

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **{current.get(name, name): v for name, v in kwargs.items()})

    parameters = inspect.signature(function).parameters.values()
    named = [p.replace(name=_FORMERLY.get(p.name, p.name)) for p in parameters]
    call.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    return call


launch, resume_run = _as_before(launching.launch), _as_before(launching.resume_run)
start_sweep, resume_sweep = _as_before(sweep.start_sweep), _as_before(sweep.resume_sweep)
solve_preendgame = _as_before(endgames.solve_preendgame)


class Workforce(Placement):
    pool = Placement.executor


class Job(jobs.Job):
    __init__ = _as_before(jobs.Job.__init__)
    pool = property(lambda self: self.executor)


class Driver(driver.Driver):
    __init__ = _as_before(driver.Driver.__init__)
    pool = property(lambda self: self.executor)


class Run(run.Run):
    begin = _as_before(run.Run.begin)


class Arena:
    def __init__(self, pool: Executor, game: Game, tables: Shared, progress: Progress) -> None:
        self.pool, self.game, self.progress = pool, game, progress
        self.setup, self.total_games = pool.share(tables), 0

    def play(self, batch: Batch) -> jobs.Played:
        job = jobs.Job(self.pool, self.game, self.setup, batch)
        while not job.is_done:
            self.pool.step([job])
            if job.failure:
                raise job.failure
        self.total_games += batch.games
        return job.played

    def warm_up(self, seed: int, games: int = 0) -> Learner:
        state = driver.Driver(self.pool, self.progress).complete(WarmUp(self.game, seed, games))
        self.total_games += state.games
        return state.learner
