"""One batch of games as tasks: build the players' tables, play the shards, fit the model."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from analysis.batches import Batch, Strategy
from cluster import actor
from cluster.actor import Shared
from cluster.tasks import Task
from sim.formats.leaves import LeaveTable
from sim.game import Game
from sim.leaves.classes import rack_classes
from sim.leaves.model import RackModel
from sim.lexicon.tables import lexicon_tables
from sim.selfplay.shard import Samples, Worths, no_worths
from sim.selfplay.tally import Tally

if TYPE_CHECKING:
    from cluster.pool import Pool

_SHARD_GAMES = (250, 4000)  # the least and the most
_SHARDS = 100  # between those limits, a shard takes this share of the games that are left


def game_tables(game: Game) -> Shared:
    """All that actors need to know of a game. They read no files."""
    tiles = game.rules.tiles
    tables = lexicon_tables(game.lexicon, tiles.blank)
    return Shared.of({**tables, "classes": rack_classes(game.lexicon, tiles)}, game.rules)


def shard_size(batch: Batch, start: int) -> int:
    """Shards shrink as a batch ends, so that actors finish together. Their size must not depend
    on the pool, and is even so that pairs stay together."""
    least, most = _SHARD_GAMES
    left = batch.games - start
    size = min(max(left // _SHARDS, least), most) // (1 + batch.conditions.endgame_depth) ** 3
    return min(left, 2 * max(1, size // 2))


@dataclass(frozen=True, eq=False)
class Played:
    """The sum of a batch's first shards. Adding them in order makes it the same on any pool."""

    tally: Tally
    samples: tuple[Samples, ...] = ()
    fitted: RackModel | None = None


class Job:
    """`setup` is the pool's reference to `game_tables`."""

    def __init__(
        self, pool: "Pool", game: Game, setup: Any, batch: Batch, played: Played | None = None
    ) -> None:
        self.pool, self.game, self.setup, self.batch = pool, game, setup, batch
        self.played = played or Played(Tally())
        self.failure: Exception | None = None
        self.arrived = self._issued = self.played.tally.games
        self._early: dict[int, tuple[Tally, Samples]] = {}  # by first game
        self._tasks: list[Task] = []
        self._tables: dict[RackModel, tuple[LeaveTable, Worths]] = {}
        self._players: Any = None
        self._is_fitting = False
        strategies = (batch.leaves, batch.model, batch.rival)
        self._unexpanded = list({s: None for s in strategies if isinstance(s, RackModel)})
        self._models = len(self._unexpanded)

    @property
    def is_done(self) -> bool:
        is_fitted = self.played.fitted is not None or not self.batch.sampled
        return self.played.tally.games == self.batch.games and is_fitted

    def withdraw(self) -> None:
        for task in self._tasks:
            task.is_settled = True

    def next_task(self) -> Task | None:
        batch, played = self.batch, self.played
        if self._unexpanded:
            model = self._unexpanded.pop()
            deliver = functools.partial(self._tables.__setitem__, model)
            return self._task(deliver, actor.expand, model)
        if len(self._tables) < self._models or self.failure:
            return None
        if 0 < batch.sampled <= played.tally.games and not (self._is_fitting or played.fitted):
            self._is_fitting = True
            samples = np.concatenate(played.samples)
            return self._task(self._keep_model, actor.fit, batch.model, samples, batch.forgetting)
        if self._issued == batch.games:
            return None
        self._players = self._players or self.pool.share(self._players_tables())
        games = range(self._issued, self._issued + shard_size(batch, self._issued))
        self._issued = games.stop
        args = self._players, batch.conditions, games, games.start < batch.sampled
        return self._task(functools.partial(self._add, games.start), actor.play, *args)

    def _task(self, deliver: Callable[[Any], None], function: Any, *args: Any) -> Task:
        task = Task(function, (self.setup, *args), deliver, self._fail)
        if len(self._tasks) % 4096 == 4095:
            self._tasks = [task for task in self._tasks if not task.is_settled]
        self._tasks.append(task)
        return task

    def _fail(self, error: Exception) -> None:
        self.failure = error

    def _keep_model(self, fitted: RackModel) -> None:
        self.played = replace(self.played, samples=(), fitted=fitted)

    def _add(self, first_game: int, result: tuple[Tally, Samples]) -> None:
        # A copy, since a large result lies in the object store.
        self._early[first_game] = result[0], result[1].copy()
        self.arrived += result[0].games
        while (played := self.played).tally.games in self._early:
            tally, samples = self._early.pop(played.tally.games)
            kept = (*played.samples, samples) if len(samples) else played.samples
            self.played = Played(played.tally + tally, kept, played.fitted)

    def _leaves(self, strategy: Strategy) -> LeaveTable:
        return self._tables[strategy][0] if isinstance(strategy, RackModel) else strategy

    def _players_tables(self) -> Shared:
        batch, rules = self.batch, self.game.rules
        worths = self._tables[batch.model][1] if batch.model else no_worths(rules.tiles.kinds)
        arrays: dict[str, Any] = {"leaves": self._leaves(batch.leaves), "worths": worths}
        if batch.rival is not None:
            arrays["rival"] = self._leaves(batch.rival)
        return Shared.of(arrays, rules)
