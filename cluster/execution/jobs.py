"""One batch of games as tasks: play its shards, fit the model, and read the result."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from analysis.measure.shards import ShardTable
from analysis.play.batches import Batch, LeaveSource
from cluster.execution import task_functions
from cluster.execution.actor import Shared
from cluster.execution.shard_groups import (
    Shard,
    Sum,
    is_short,
    sampled_games,
    shards_of,
    summed,
    waves_of,
)
from cluster.execution.tables import Tables
from cluster.execution.tasks import Room, Task
from sim.game import Game
from sim.leaves.model import RackModel
from sim.leaves.samples import Samples
from sim.selfplay.shard import ShardResult
from sim.selfplay.tally import Tally

Watcher = Callable[[ShardResult], None]
_CARRIED_BYTES = 2_000_000  # of samples that go with a fit's task. More are quicker to share


@dataclass(frozen=True, eq=False)
class Played:
    """The sum of a batch's first groups of shards, which is the same on any pool."""

    tally: Tally
    samples: tuple[Samples, ...] = ()
    fitted: RackModel | None = None


class Job:
    """It goes on after the games of `played`, and shows `watcher` all further ones, in order."""

    def __init__(
        self,
        tables: Tables,
        game: Game,
        batch: Batch,
        played: Played | None = None,
        watcher: Watcher | None = None,
    ) -> None:
        played = played or Played(Tally())
        if played.tally.games > batch.games:  # another release began it, and asked for more
            batch = replace(batch, games=played.tally.games)
        self.game, self.batch, self.rules = game, batch, batch.rules or game.rules
        self._tables, self._watcher = tables, watcher
        self.words = tables.words(batch.words or game.words, self.rules.tiles.blank)
        self.classes = tables.classes(game)
        self._table = ShardTable(self.rules.tiles, played.tally)
        self._samples, self._fitted = list(played.samples), played.fitted
        self.failure: Exception | None = None
        self.reading: Any = None  # what `batch.read` returned
        self.arrived = self._issued = self._taken = played.tally.games
        self._shards = shards_of(batch, self._issued)
        self._early: dict[int, Sum] = {}  # by first game, until those before it are in
        self._group: list[Sum] = []  # until its last shard is in
        self._tasks: list[Task] = []
        self._is_fitting = self._is_reading = self._is_amid_group = False
        self._total: Tally | None = None
        self._shared: dict[int, Any] = {}
        self._end, self._waves, self._sampled = batch.games, waves_of(batch), sampled_games(batch)
        self._look()

    @property
    def played(self) -> Played:
        return Played(self.tally, tuple(self._samples), self._fitted)

    @property
    def tally(self) -> Tally:
        """The same object until more is in, since what is worked out from one is kept with it."""
        if self._total is None or self._total.games != self._table.games:
            self._total = self._table.total()
        return self._total

    @property
    def awaits_only_fit(self) -> bool:
        return self._table.games == self._end and self._is_fitting and self._fitted is None

    @property
    def has_many_samples(self) -> bool:
        """That still wait to be fitted."""
        return sum(part.nbytes for part in self._samples) > _CARRIED_BYTES

    @property
    def is_at_rest(self) -> bool:
        """Whether `played` holds all that has been asked of workers."""
        return self._issued == self._table.games and all(t.is_settled for t in self._tasks)

    @property
    def _is_played(self) -> bool:
        is_fitted = self._fitted is not None or not self.batch.sampled
        return self._table.games == self._end and is_fitted

    @property
    def is_done(self) -> bool:
        return self.reading is not None if self.batch.read else self._is_played

    def withdraw(self) -> None:
        for task in self._tasks:
            task.is_settled = True
        self._tasks = []  # they refer to the job, whose tables would wait for the cycle collector

    def next_calculation(self) -> Task | None:
        """What follows its games. All else that its experiment does waits for these."""
        batch, keep = self.batch, functools.partial(setattr, self, "reading")
        is_in = self._table.games == self._end
        is_due = 0 < self._sampled <= self._table.games and not (self._is_fitting or self._fitted)
        if is_due and (is_in or not batch.read or self._sampled in self._waves):
            self._is_fitting, samples = True, tuple(self._samples)
            if self.has_many_samples:
                samples = self._tables.share(samples)
            args = batch.model, self.classes, self.rules.tiles, samples, batch.forgetting
            if batch.read and is_in:
                self._is_reading, read = True, functools.partial(batch.read, self.tally)
                task = self._task(keep, task_functions.fit_and_read, read, *args)
            else:
                task = self._task(self._keep_model, task_functions.fit, *args)
            task.width, task.size = 2, batch.sampled  # so that its actor is the last to get games
            return task
        if batch.read and self._is_played and not self._is_reading:
            self._is_reading, terms = True, (batch.read, self.tally, self._fitted)
            return self._task(keep, task_functions.calculate, *terms)
        return None

    def next_shards(self, room: Room, ways: int = 1, looks: int = 1) -> Task | None:
        """Up to so many `looks` ahead. Games past the first may turn out to be needless. The batch
        is cut for about so many actors, since each of them has to expand its leaves."""
        batch, limit = self.batch, self._table.games
        for _ in range(looks):
            limit = min(batch.next_look(limit), self._end)
        start = max(end for end in (self._table.games, *self._waves) if end <= self._issued)
        limit = min([limit, *(end for end in self._waves if end > self._issued)])
        if self._issued >= limit or self.failure:
            return None
        wanted, first, shards = (
            self._task_games(room, ways, start, limit),
            self._issued,
            list[Shard](),
        )
        while self._issued < limit:  # the same number of shards for each thread
            shards.append(self._issue())
            if len(shards) % room.threads == 0 and self._issued - first >= wanted:
                break
        return self._playing(shards)

    def last_shards(self) -> Task | None:
        """The fewest after which it comes to rest."""
        shards = []
        while self._is_amid_group:
            shards.append(self._issue())
        return self._playing(shards) if shards else None

    def _issue(self) -> Shard:
        shard = next(self._shards)
        self._issued, self._is_amid_group = shard.games.stop, not shard.is_last
        return shard

    def _playing(self, shards: list[Shard]) -> Task:
        task = self._task(self._add, task_functions.play, *self._terms, shards)
        task.width, task.size = len(shards), self._issued - shards[0].games.start
        task.pace = self.batch.conditions.players, self.batch.conditions.slowness
        return task

    def _task_games(self, room: Room, ways: int, start: int, limit: int) -> float:
        """A short batch is dealt out at once, to all who are idle if they are more.
        A long one goes in ever smaller parts, so that its
        actors end together, and its sampled games come back in time for the fit (guided
        self-scheduling). The more actors share it, the finer it is cut."""
        batch, most = self.batch, room.games / self.batch.conditions.slowness
        if batch.extras.rows:
            return 0
        if is_short(batch) and (share := (limit - start) / ways) <= most:
            return min(share, (limit - self._issued) / max(room.idle, 1)) if room.games else share
        return min(most, (limit - self._issued) / ways**2)

    @functools.cached_property
    def _terms(self) -> tuple[Any, ...]:
        batch, names = self.batch, {self.game.player: self.game.played_as}
        first, second = (names.get(name) or name for name in batch.conditions.players)
        conditions = replace(batch.conditions, players=(first, second))
        others = batch.rival_words and self._tables.words(batch.rival_words, self.rules.tiles.blank)
        sources = map(self._share, (batch.leaves, batch.model, batch.rival))
        return self.words, self.classes, *sources, others, self.rules, conditions, batch.extras

    def _share(self, source: LeaveSource | None) -> Any:
        """A model goes with each task, and without its doubts, which only a fit needs."""
        if source is not None and id(source) not in self._shared:
            self._shared[id(source)] = (
                RackModel(source.weights, source.doubts[:0])
                if isinstance(source, RackModel)
                else self._tables.share(Shared.of(leaves=source))
            )
        return self._shared.get(id(source))

    def _task(self, deliver: Callable[[Any], None], function: Any, *args: Any) -> Task:
        task = Task(function, args, deliver, self._fail)
        self._tasks = [*(earlier for earlier in self._tasks if not earlier.is_settled), task]
        return task

    def _fail(self, error: Exception) -> None:
        self.failure = error

    def _keep_model(self, fitted: RackModel) -> None:
        self._fitted, self._samples = fitted, []

    def _add(self, parts: list[Sum]) -> None:
        self._early |= {part.result.games.start: part for part in parts}
        self.arrived = min(self.arrived + sum(len(part.result.games) for part in parts), self._end)
        while self._taken < self._end and (part := self._early.pop(self._taken, None)):
            if self._watcher:
                self._watcher(part.result)
            part = replace(part, result=replace(part.result, rows=None, transcripts=()))
            self._taken, self._group = part.result.games.stop, summed([*self._group, part])
            if part.is_last:
                group, self._group = self._group, []
                for branch in group:
                    self._take(branch.result)
                self._look()

    def _take(self, result: ShardResult) -> None:
        self._table.add(result.tally)
        if result.games.start < self._sampled:
            self._samples.append(result.samples)

    def _look(self) -> None:
        """End here if the batch may. Later shards that are already under way count for nothing."""
        batch, games = self.batch, self._table.games
        if games in batch.looks and batch.is_settled and batch.is_settled(self.tally):
            self._end = self.arrived = games
        if games == self._end and not batch.sampled:  # added up while it waits for its turn
            self._total = self.tally
