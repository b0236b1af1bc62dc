"""What workers are asked to do. Each is the `function` of a `tasks.Task`."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cluster.execution.actor import Errand, Pieces, Shared, Worker
from cluster.execution.shard_groups import Shard, Sum, summed
from sim.leaves import fitting
from sim.leaves.model import RackModel
from sim.leaves.samples import Samples, joined, no_forecasts
from sim.multisets import LeaveTable
from sim.rules.position import Position
from sim.rules.ruleset import Rules
from sim.rules.tiles import TileSet
from sim.search.engine import Engine
from sim.selfplay.shard import Conditions, Extras, RackTables, SelfPlay

if TYPE_CHECKING:
    from analysis.review.bench import Bench
    from analysis.review.verdicts import JudgedTurn, Verdict

_no_forecasts = functools.lru_cache(1)(no_forecasts)


def play(
    worker: Worker,
    words: Shared,
    classes: Shared,
    leaves: RackModel | Shared,
    model: RackModel | None,
    rival: RackModel | Shared | None,
    rival_words: Shared | None,
    rules: Rules,
    conditions: Conditions,
    extras: Extras,
    shards: Sequence[Shard],
) -> Pieces:
    """Some shards of a batch, whose fields these are. The result is their `summed` results."""
    tiles = rules.tiles
    forecasts = worker.expanded(model, classes, tiles)[1] if model else _no_forecasts(tiles.kinds)
    rivals = leave_table(worker, rival, classes, tiles) if rival else None
    tables = RackTables(leave_table(worker, leaves, classes, tiles), forecasts, rivals)

    def play_shard(shard: Shard) -> Sum:
        other = Engine(rules, rival_words.arrays, conditions.values) if rival_words else None
        selfplay = SelfPlay(worker.engine(words, rules), conditions, tables, other)
        kept = replace(extras, samples=extras.samples or shard.is_sampled)
        return Sum(selfplay.play_shard(shard.games, kept), shard.place, shard.is_last)

    return Pieces(play_shard, shards, summed)


def leave_table(
    worker: Worker, source: RackModel | Shared, classes: Shared, tiles: TileSet
) -> LeaveTable:
    if isinstance(source, Shared):
        return source.arrays["leaves"]
    return worker.expanded(source, classes, tiles)[0]


def fit(
    worker: Worker,
    model: RackModel,
    classes: Shared,
    tiles: TileSet,
    samples: Sequence[Samples],
    forgetting: float,
) -> RackModel:
    terms = joined(samples), classes.arrays["classes"], tiles, forgetting
    return fitting.fit(model, *terms, worker.crew.each)


def fit_and_read(worker: Worker, read: Callable[[RackModel], Any], *terms: Any) -> Any:
    return read(fit(worker, *terms))


def calculate(worker: Worker, function: Callable[..., Any], *args: Any) -> Any:
    """Anything that needs none of the worker's tables."""
    return function(*args)


def interpret(worker: Worker, function: Callable[..., Any], *args: Any) -> Errand:
    """The same, for Python code that is slow and may wait for more of its kind. It takes no thread
    from the games."""
    return Errand(functools.partial(function, *args))


def endgame_outcome(
    worker: Worker,
    words: Shared,
    rules: Rules,
    values: tuple[float, ...],
    position: Position,
    seconds: float,
) -> int | None:
    return worker.solver(words, rules, values).outcome(position, seconds)


def game_verdicts(
    worker: Worker, words: Shared, leaves: Shared, bench: "Bench", turns: "list[JudgedTurn | None]"
) -> "list[Verdict]":
    return bench.verdicts(words.arrays, leaves.arrays["leaves"], turns, worker.crew.each)
