"""One batch of games as tasks: build the players' tables, play the shards, fit the model."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analysis.measure.shards import ShardTable
from analysis.play.batches import Batch, LeaveSource
from cluster.execution import actor
from cluster.execution.actor import Shared
from cluster.execution.tasks import Executor, Task
from sim.game import Game
from sim.leaves.classes import rack_classes
from sim.leaves.model import RackModel
from sim.leaves.samples import Forecasts, Samples, no_forecasts
from sim.lexicon.tables import lexicon_tables
from sim.multisets import LeaveTable
from sim.selfplay.shard import Conditions, ShardResult
from sim.selfplay.tally import Tally

# A shard of 100 games takes some 15 times what the driver spends on it. One of 4,000 takes about a
# second, which is all that a lost actor or a last straggler then costs.
_LEAST_GAMES, _USUAL_GAMES, _MOST_GAMES = 100, 1200, 4000
_SHARDS = 100  # in a long batch, a shard takes this share of the games that are left
_WAVE = 64  # a short one is cut into a multiple of so many, which the usual sizes of pool divide
_MOST_GAMES_WITH_ROWS = 1000  # their draws are some 400,000 rows, which the driver holds at once
_TASKS_KEPT = 4096  # settled tasks are let go of at every so many

Watcher = Callable[[ShardResult], None]
Expanded = dict[RackModel, tuple[LeaveTable, Forecasts]]


def game_tables(game: Game) -> Shared:
    """All that actors need to know of a game. They read no files."""
    tiles = game.rules.tiles
    tables = lexicon_tables(game.words, tiles.blank)
    return Shared.of({**tables, "classes": rack_classes(game.words, tiles)}, game.rules)


def shard_size(batch: Batch, start: int) -> int:
    """A short batch has equal shards, and a long one's shrink, so that actors end together.
    Their size must not depend on the pool, and is even so that pairs stay together."""
    first = batch.next_look(0)
    shards = _WAVE * math.ceil(first / (_WAVE * _USUAL_GAMES))
    least = max(2 * math.ceil(first / (2 * shards)), _LEAST_GAMES)
    left = batch.next_look(start) - start
    most = _MOST_GAMES_WITH_ROWS if batch.extras.rows else _MOST_GAMES
    size = min(max(left // _SHARDS, least), most) // batch.conditions.slowness
    return min(left, 2 * max(1, size // 2))


@dataclass(frozen=True, eq=False)
class Played:
    """The sum of a batch's first shards. Adding them in order makes it the same on any pool."""

    tally: Tally
    samples: tuple[Samples, ...] = ()
    fitted: RackModel | None = None


class Job:
    """`setup` is what the executor gave for `game_tables`. The job goes on after the shards of
    `played`, and shows `watcher` each further one, in order. `expanded` may hold some of the
    tables that it needs."""

    def __init__(
        self,
        executor: Executor,
        game: Game,
        setup: Any,
        batch: Batch,
        played: Played | None = None,
        watcher: Watcher | None = None,
        expanded: Expanded | None = None,
    ) -> None:
        self.executor, self.game, self.setup, self.batch = executor, game, setup, batch
        played = played or Played(Tally())
        self._table = ShardTable(game.rules.tiles, played.tally)
        self._samples, self._fitted, self._watcher = list(played.samples), played.fitted, watcher
        self.failure: Exception | None = None
        self.arrived = self._issued = played.tally.games
        self._early: dict[int, ShardResult] = {}  # by first game, until those before it are in
        self._tasks: list[Task] = []
        self._rack_tables: Any = None
        self._is_fitting = False
        sources = (batch.leaves, batch.model, batch.rival)
        models, known = {s: None for s in sources if isinstance(s, RackModel)}, expanded or {}
        self.expanded = {model: known[model] for model in models if model in known}
        self._unexpanded, self._models = [m for m in models if m not in known], len(models)
        self._end = batch.games
        self._look()

    @property
    def played(self) -> Played:
        return Played(self._table.total(), tuple(self._samples), self._fitted)

    @property
    def is_done(self) -> bool:
        is_fitted = self._fitted is not None or not self.batch.sampled
        return self._table.games == self._end and is_fitted

    def withdraw(self) -> None:
        for task in self._tasks:
            task.is_settled = True
        self._tasks = []  # they refer to the job, whose tables would wait for the cycle collector

    def next_task(self) -> Task | None:
        batch = self.batch
        if self._unexpanded:
            model = self._unexpanded.pop()
            deliver = functools.partial(self.expanded.__setitem__, model)
            return self._task(deliver, actor.expand, model)
        if len(self.expanded) < self._models or self.failure:
            return None
        if 0 < batch.sampled <= self._table.games and not (self._is_fitting or self._fitted):
            self._is_fitting = True
            samples = np.concatenate(self._samples)
            return self._task(self._keep_model, actor.fit, batch.model, samples, batch.forgetting)
        if self._issued >= self._end:
            return None
        self._rack_tables = self._rack_tables or self.executor.share(self._gather_rack_tables())
        games = range(self._issued, self._issued + shard_size(batch, self._issued))
        self._issued = games.stop
        extras = replace(batch.extras, samples=batch.extras.samples or games.start < batch.sampled)
        args = self._rack_tables, self._conditions, games, extras, self._rival_setup
        task = self._task(self._add, actor.play_shard, *args)
        task.pace = batch.conditions.players, batch.conditions.slowness
        task.may_lapse = games.start >= batch.next_look(self._table.games)
        return task

    @functools.cached_property
    def _conditions(self) -> Conditions:
        conditions = self.batch.conditions
        names = {self.game.player: self.game.played_as}
        first, second = (names.get(name) or name for name in conditions.players)
        return replace(conditions, players=(first, second))

    @functools.cached_property
    def _rival_setup(self) -> Any:
        words, rules = self.batch.rival_words, self.game.rules
        tables = words and lexicon_tables(words, rules.tiles.blank)
        return self.executor.share(Shared.of(tables, rules)) if tables else None

    def _task(self, deliver: Callable[[Any], None], function: Any, *args: Any) -> Task:
        task = Task(function, (self.setup, *args), deliver, self._fail)
        if len(self._tasks) % _TASKS_KEPT == _TASKS_KEPT - 1:
            self._tasks = [task for task in self._tasks if not task.is_settled]
        self._tasks.append(task)
        return task

    def _fail(self, error: Exception) -> None:
        self.failure = error

    def _keep_model(self, fitted: RackModel) -> None:
        self._fitted, self._samples = fitted, []

    def _add(self, arrived: ShardResult) -> None:
        self._early[arrived.games.start] = arrived
        self.arrived = min(self.arrived + len(arrived.games), self._end)
        while self._table.games < self._end and (shard := self._early.pop(self._table.games, None)):
            self._table.add(shard.tally)
            if shard.games.start < self.batch.sampled:
                self._samples.append(shard.samples.copy())  # frees the object store
            if self._watcher:
                self._watcher(shard)
            self._look()

    def _look(self) -> None:
        """End here if the batch may. Later shards that are already under way count for nothing."""
        batch, games = self.batch, self._table.games
        if games in batch.looks and batch.is_settled and batch.is_settled(self._table.total()):
            self._end = self.arrived = games

    def _leaves(self, source: LeaveSource) -> LeaveTable:
        return self.expanded[source][0] if isinstance(source, RackModel) else source

    def _gather_rack_tables(self) -> Shared:
        """The fields of `sim.selfplay.shard.RackTables`."""
        batch, rules = self.batch, self.game.rules
        model, kinds = batch.model, rules.tiles.kinds
        forecasts = self.expanded[model][1] if model else no_forecasts(kinds)
        arrays: dict[str, Any] = {"leaves": self._leaves(batch.leaves), "forecasts": forecasts}
        if batch.rival is not None:
            arrays["rival"] = self._leaves(batch.rival)
        return Shared.of(arrays, rules)
