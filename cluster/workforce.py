"""Getting a pool, and playing batches on it one after another."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from analysis.batches import Batch, Learner, warm_up_batch, warm_up_length
from analysis.bids import Measurement
from cluster.actor import Shared
from cluster.jobs import Job, Played
from cluster.progress import Progress
from cluster.runtime import ray_runtime, usable_cpus
from sim.game import Game

if TYPE_CHECKING:
    from cluster.pool import Pool


@dataclass(frozen=True)
class Workforce:
    """`address` None is an embedded Ray. `max_wait` is the seconds to wait with no actor."""

    workers: int | None = None
    address: str | None = None
    max_wait: float = 1800.0

    @contextlib.contextmanager
    def pool(self) -> Iterator["Pool"]:
        with ray_runtime(self.address, self.workers or usable_cpus()):
            from cluster.pool import Pool

            pool = Pool(self.workers, self.max_wait, autoscale=self.address is not None)
            with contextlib.closing(pool):
                yield pool


class Arena:
    """Plays the batches of one game, for commands that keep no run directory."""

    def __init__(self, pool: "Pool", game: Game, tables: Shared, progress: Progress) -> None:
        self.pool, self.game, self.progress = pool, game, progress
        self.setup: Any = pool.share(tables)
        self.total_games = 0

    def play(self, batch: Batch) -> Played:
        job = Job(self.pool, self.game, self.setup, batch)
        while not job.is_done:
            self.pool.step([job])
            if job.failure:
                raise job.failure
            left = batch.games - job.arrived
            self.progress.show(
                batch.label, job.arrived, batch.games, self.total_games + job.arrived, left
            )
        self.total_games += batch.games
        return job.played

    def warm_up(self, seed: int, games: int = 0) -> Learner:
        """Players who know their leaves and their luck, after at least `games` games."""
        game, step = self.game, 0
        learner = Learner.untrained(game.rules.tiles.kinds)
        while step < warm_up_length(game.leaves) or games > 0:
            batch = warm_up_batch(learner, step, game.values, seed, game.leaves, None)
            played = self.play(batch)
            measured = Measurement(played.tally, game.rules.tiles)
            self.progress.finished(batch.label, measured)
            learner = learner.taught(measured, played.fitted)
            step, games = step + 1, games - batch.games
        return learner
