"""An actor: one process, with a thread for each of its cores and one copy of every table.

It holds no state but caches, so any actor can take any task.
"""

import functools
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import analysis
import cluster
from cluster.execution.crew import Crew
from sim.cache import Arrays, digest, source_digest
from sim.endgame.solver import Solver
from sim.leaves.model import RackModel, expand
from sim.leaves.samples import Forecasts
from sim.multisets import LeaveTable
from sim.rules.ruleset import Rules
from sim.rules.tiles import TileSet
from sim.search.engine import Engine

MOST_THREADS = 8  # with more, they would wait for the interpreter's lock between their shards
SWITCH_SECONDS = 0.00005  # for which a thread that draws a chart may keep that lock from them
_VERIFIED = 64  # shared tables whose hashes are known to be right
_EXPANDED = 3  # a run's last leaves and those before, and one more. Each takes 13 MB in English
_BLOCK = 4096  # bytes


def engine_version() -> str:
    """A hash of all the code that decides what a task returns."""
    return source_digest(*(Path(one.__file__ or "").parent for one in (analysis, cluster)))[:16]


@dataclass(frozen=True, eq=False)
class Shared:
    """Tables that travel through the object store, with the hash that the driver saw."""

    arrays: Arrays
    key: str

    @staticmethod
    def of(**arrays: NDArray[Any]) -> "Shared":
        return Shared(arrays, digest(*arrays, *map(_summed, arrays.values())))


def _summed(table: NDArray[Any]) -> bytes:
    """Its bytes, with each whole block added up, which is ten times as quick to hash."""
    data = table.reshape(-1).view(np.uint8)
    blocks, rest = np.split(data, [len(data) // _BLOCK * _BLOCK])
    return bytes(blocks.view(np.uint64).reshape(-1, _BLOCK // 8).sum(axis=1).data) + rest.tobytes()


@dataclass(frozen=True)
class Pieces:
    """A task may return this, to have all the threads work on it. Its result is then
    `gather(map(function, items))`."""

    function: Callable[[Any], Any]
    items: Sequence[Any]
    gather: Callable[[Iterator[Any]], Any]


@dataclass(frozen=True)
class Errand:
    """A task may return this, to give the threads tasks of its own (`Worker.work`) without being
    one of them. Its result is then `function()`."""

    function: Callable[[], Any]


class _Latest:
    """The last few values that were asked for. Of several threads, just one makes each."""

    def __init__(self, most: int) -> None:
        self._slot = functools.lru_cache(most)(lambda key: (threading.Lock(), list[Any]()))
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Any]) -> Any:
        with self._lock:
            lock, made = self._slot(key)
        with lock:
            if not made:
                made.append(make())
        return made[0]


class _Own(threading.local):
    """What each thread has for itself."""

    def __init__(self) -> None:
        self.engine, self.solver = _Latest(1), _Latest(1)


class Worker:
    def __init__(self) -> None:
        self.crew, self._own = Crew(), _Own()
        self._verified, self._expanded = _Latest(_VERIFIED), _Latest(_EXPANDED)

    def version(self) -> str:
        return engine_version()

    def serve(self, threads: int, function: Callable[..., Any], *args: Any) -> tuple[Any, float]:
        """Returns the task's result, and the seconds that the threads have worked so far. Several
        calls may run at once."""
        self.crew.resize(threads)
        return self.work(function, *args), self.crew.seconds

    def work(self, function: Callable[..., Any], *args: Any) -> Any:
        ticket = self.crew.ticket()  # a later call may be quicker to get its tables
        result = self.crew.run(functools.partial(self._begin, function, args))
        if isinstance(result, Pieces):
            return result.gather(self.crew.map(result.function, result.items, ticket))
        return result.function() if isinstance(result, Errand) else result

    def _begin(self, function: Callable[..., Any], args: Sequence[Any]) -> Any:
        for shared in args:
            if isinstance(shared, Shared):
                self._verified.get(shared.key, functools.partial(_verify, shared))
        return function(self, *args)

    def engine(self, words: Shared, rules: Rules) -> Engine:
        """The calling thread's."""
        make = functools.partial(Engine, rules, words.arrays, [0.0] * rules.tiles.kinds)
        engine: Engine = self._own.engine.get((words.key, rules), make)
        return engine

    def solver(self, words: Shared, rules: Rules, values: tuple[float, ...]) -> Solver:
        make = functools.partial(Solver, self.engine(words, rules))
        solver: Solver = self._own.solver.get((words.key, rules, values), make)
        solver.engine.set_values(values)
        return solver

    def expanded(
        self, model: RackModel, classes: Shared, tiles: TileSet
    ) -> tuple[LeaveTable, Forecasts]:
        """Each actor works these out for itself, since they are forty times the model's size."""
        make = functools.partial(expand, model, classes.arrays["classes"], tiles, self.crew.each)
        key = model.key, classes.key, tiles.counts, tiles.dealt
        tables: tuple[LeaveTable, Forecasts] = self._expanded.get(key, make)
        return tables


def _verify(shared: Shared) -> None:
    if Shared.of(**shared.arrays).key != shared.key:
        raise ValueError("an actor's tables do not match the driver's hash of them")
