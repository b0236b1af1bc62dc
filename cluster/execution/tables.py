"""The large tables of the games under way, as workers are given them. Workers read no files."""

from collections import deque
from collections.abc import Callable, Hashable
from typing import Any

from analysis.play.batches import LeaveSource
from cluster.execution.executor import Executor
from cluster.execution.worker import Shared
from sim.cache import Arrays
from sim.game import Game
from sim.leaves.classes import rack_classes
from sim.lexicon.tables import lexicon_tables
from sim.lexicon.words import Lexicon

_KEPT = 6  # beyond those in use, since a sweep's next cell mostly has those of the last
_KEPT_LEAVES = 3  # as many as the matches that close a run have between them


def build_tables(game: Game) -> None:
    """Into the cache, if they are not there yet."""
    lexicon_tables(game.words, game.rules.tiles.blank)
    rack_classes(game.words, game.rules.tiles)


class Tables:
    """Each method returns what to pass as a task's argument."""

    def __init__(self, executor: Executor) -> None:
        self.executor, self._shared = executor, dict[Hashable, Any]()
        self._leaves = deque[tuple[LeaveSource, Any]](maxlen=_KEPT_LEAVES)

    def words(self, words: Lexicon, letters: int) -> Any:
        return self._kept((words.digest, letters), lambda: lexicon_tables(words, letters))

    def classes(self, game: Game) -> Any:
        words, tiles = game.words, game.rules.tiles
        key = words.digest, tiles.counts
        return self._kept(key, lambda: {"classes": rack_classes(words, tiles)})

    def leaves(self, source: LeaveSource) -> Any:
        for known, shared in self._leaves:
            if known is source:
                return shared
        self._leaves.append((source, shared := self.executor.share(source)))
        return shared

    def _kept(self, key: Hashable, build: Callable[[], Arrays]) -> Any:
        shared = self._shared.pop(key, None) or self.executor.share(Shared(build()))
        self._shared = dict([*self._shared.items(), (key, shared)][-_KEPT:])
        return shared
