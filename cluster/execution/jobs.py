"""One batch of games as tasks: its shards are played, and its model is fitted."""

import functools
from collections import deque
from concurrent.futures import Future
from typing import Any

from analysis.play.batches import Batch
from cluster.execution import tasks
from cluster.execution.collector import Collector
from cluster.execution.executor import DEPTH
from cluster.execution.shards import Shard, Sum, shards_of
from cluster.execution.tables import Tables
from sim.game import Game
from sim.leaves.model import RackModel

_GAMES_PER_THREAD = 8000  # in one task: a second, which is all that a lost task costs


class Job:
    def __init__(self, tables: Tables, game: Game, batch: Batch, results: Collector) -> None:
        self._tables, self._executor = tables, tables.executor
        self.batch, self.results = batch, results
        self._game = batch.game or game
        self.rules = batch.rules or self._game.rules
        self._shards, self._submitted = shards_of(batch, results.games), results.games
        self._playing: deque[Future[list[Sum]]] = deque()  # in the order of their games
        self._fitting: Future[RackModel] | None = None

    @property
    def is_done(self) -> bool:
        return self.results.games == self.results.end and not self._lacks_fit

    @property
    def _lacks_fit(self) -> bool:
        return self.batch.sampled > 0 and self.results.fitted is None

    @property
    def has_games_to_submit(self) -> bool:
        return self._submitted < self._limit

    @property
    def _limit(self) -> int:
        """No game is played past a look until that has been taken."""
        return min(self.batch.next_look(self.results.games), self.results.end)

    def submit_fit(self) -> None:
        """If that is due. It runs beside the games that are not sampled."""
        batch = self.batch
        if self._lacks_fit and not self._fitting and self.results.games >= batch.sampled:
            assert batch.model is not None
            shared = self._tables.leaves(batch.model), self._tables.classes(self._game)
            terms = self.rules.tiles, tuple(self.results.samples), batch.forgetting
            self._fitting = self._executor.submit(tasks.fit, *shared, *terms)

    def submit_games(self, actors: int) -> None:
        """The batch is cut for about so many `actors`. Each of them has to expand its leaves."""
        limit = self._limit
        threads = max(self._executor.cores // self._executor.actors, 1)
        wanted = self._submitted + self._task_games(threads, actors, limit - self._submitted)
        shards: list[Shard] = []
        while self._submitted < limit:
            shards.append(next(self._shards))
            self._submitted = shards[-1].games.stop
            if len(shards) % threads == 0 and self._submitted >= wanted:
                break
        self._playing.append(self._executor.submit(tasks.play, *self._terms, shards))

    def collect(self) -> None:
        """Take the results that are in. Raises if a task has failed for good."""
        while self._playing and self._playing[0].done():
            for part in self._playing.popleft().result():
                self.results.add(part)
        if self._fitting and self._fitting.done():
            self.results.keep_fit(self._fitting.result())

    def cancel(self) -> None:
        for future in filter(None, [*self._playing, self._fitting]):
            future.cancel()

    def _task_games(self, threads: int, actors: int, left: int) -> float:
        """Tasks that go to several actors get ever smaller, so that those end together (guided
        self-scheduling). Games with rows are large, so a thread gets only one shard of them."""
        if self.batch.extras.rows:
            return 0
        most = threads * _GAMES_PER_THREAD / self.batch.conditions.slowness
        return most if actors == 1 else min(most, left / (DEPTH * actors))

    @functools.cached_property
    def _terms(self) -> tuple[Any, ...]:
        """The arguments of `tasks.play`, but for the shards."""
        batch, tables, letters = self.batch, self._tables, self.rules.tiles.blank
        words = tables.words(batch.words or self._game.words, letters)
        rival_words = tables.words(batch.rival_words, letters) if batch.rival_words else None
        sources = batch.leaves, batch.model, batch.rival
        leaves = [None if source is None else tables.leaves(source) for source in sources]
        settings = self.rules, batch.conditions, batch.extras
        return words, tables.classes(self._game), *leaves, rival_words, *settings
