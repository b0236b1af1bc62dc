"""What an actor does. It holds no state but caches, so any actor can take any task."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.cache import Arrays, digest, source_digest
from sim.endgame.solver import Solver
from sim.leaves import model as rack_model
from sim.leaves.model import RackModel
from sim.leaves.samples import Samples
from sim.rules.position import Position
from sim.rules.ruleset import Rules
from sim.search.engine import Engine
from sim.selfplay.shard import Conditions, Extras, RackTables, SelfPlay, ShardResult

_REMEMBERED = 8  # shared tables whose hashes are known to be right: two for each of four runs
_BLOCK = 4096  # bytes


def engine_version() -> str:
    """A hash of all the code that decides what a task returns."""
    return digest(source_digest(), Path(__file__).read_text("utf-8"))[:16]


@dataclass(frozen=True, eq=False)
class Shared:
    """Tables that travel through the object store, with the hash that the driver saw."""

    arrays: Arrays
    rules: Rules
    key: str

    @staticmethod
    def of(arrays: Arrays, rules: Rules) -> "Shared":
        return Shared(arrays, rules, digest(repr(rules), *arrays, *map(_summed, arrays.values())))


def _summed(table: NDArray[Any]) -> bytes:
    """Its bytes, with each whole block added up. Every actor hashes every batch's tables, and this
    is ten times as quick."""
    data = table.reshape(-1).view(np.uint8)
    blocks, rest = np.split(data, [len(data) // _BLOCK * _BLOCK])
    return bytes(blocks.view(np.uint64).reshape(-1, _BLOCK // 8).sum(axis=1).data) + rest.tobytes()


@dataclass(frozen=True)
class Held:
    """Stands for a shared value that the actor has been given."""

    number: int


class Worker:
    def __init__(self) -> None:
        self._verified: dict[str, None] = {}
        self._held: dict[int, Any] = {}
        self._engine: tuple[str, Engine] | None = None
        self._solver: tuple[Any, Solver] | None = None

    def version(self) -> str:
        return engine_version()

    def serve(self, call: bytes, *given: Any) -> Any:
        """`call` is a pickled function, its arguments, the numbers of the values to go on holding,
        and those of the ones now `given`. Each crosses Ray once, and not with every task.
        Shared tables must first prove to be the driver's."""
        function, args, kept, new = pickle.loads(call)
        self._held = {n: self._held[n] for n in kept} | dict(zip(new, given, strict=True))
        args = [self._held[arg.number] if isinstance(arg, Held) else arg for arg in args]
        for shared in args:
            if isinstance(shared, Shared) and shared.key not in self._verified:
                if Shared.of(shared.arrays, shared.rules).key != shared.key:
                    raise ValueError("an actor's tables do not match the driver's hash of them")
                self._verified = dict.fromkeys([*self._verified, shared.key][-_REMEMBERED:])
        return function(self, *args)

    def engine(self, setup: Shared) -> Engine:
        if self._engine is None or self._engine[0] != setup.key:
            tables = {name: table for name, table in setup.arrays.items() if name != "classes"}
            self._engine = setup.key, Engine(setup.rules, tables, [0.0] * setup.rules.tiles.kinds)
        return self._engine[1]

    def solver(self, setup: Shared, values: tuple[float, ...]) -> Solver:
        if self._solver is None or self._solver[0] != (setup.key, values):
            self._solver = (setup.key, values), Solver(self.engine(setup))
        self._solver[1].engine.set_values(values)
        return self._solver[1]


def play_shard(
    worker: Worker,
    setup: Shared,
    tables: Shared,
    conditions: Conditions,
    games: range,
    extras: Extras,
    rival_setup: Shared | None = None,
) -> ShardResult:
    rival = Engine(setup.rules, rival_setup.arrays, conditions.values) if rival_setup else None
    selfplay = SelfPlay(worker.engine(setup), conditions, RackTables(**tables.arrays), rival)
    return selfplay.play_shard(games, extras)


def fit(
    worker: Worker, setup: Shared, model: RackModel, samples: Samples, forgetting: float
) -> RackModel:
    return rack_model.fit(model, samples, setup.arrays["classes"], setup.rules.tiles, forgetting)


def expand(worker: Worker, setup: Shared, model: RackModel) -> tuple[Any, Any]:
    return rack_model.expand(model, setup.arrays["classes"], setup.rules.tiles)


def endgame_outcome(
    worker: Worker, setup: Shared, values: tuple[float, ...], position: Position, seconds: float
) -> int | None:
    return worker.solver(setup, values).outcome(position, seconds)
