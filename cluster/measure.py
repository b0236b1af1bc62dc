"""Conducting the experiments under fixed values. They keep no run directory."""

import contextlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from analysis.batches import Batch
from analysis.experiments.fixed import Evaluation, FixedState, OneBatch
from analysis.experiments.warm_up import WarmUp
from analysis.game_data import FRAMES
from analysis.letters import Document
from cluster.execution.actor import engine_version
from cluster.execution.driver import Driver, conduct
from cluster.execution.local import LocalExecutor
from cluster.execution.placement import Placement
from cluster.progress import Progress
from cluster.store.game_data import saving_data
from cluster.store.outputs import write_new
from sim.cache import Arrays, cached, digest
from sim.formats.leaves import LeaveTable
from sim.game import Game
from sim.leaves.classes import rack_classes
from sim.leaves.model import expand
from sim.selfplay.shard import Conditions, Extras, ShardResult

log = logging.getLogger(__name__)


def evaluate(
    experiment: Evaluation, placement: Placement, records: Sequence[Path], data: Path | None
) -> FixedState:
    """The first games are also written to `records` as GCG, and all to `data` as Parquet."""
    extras = Extras(rows=data is not None, transcripts=len(records))
    tiles = experiment.game.rules.tiles
    with saving_data(data, tiles) if data else contextlib.nullcontext() as save_rows:

        def save(shard: ShardResult) -> None:
            for number, text in enumerate(shard.transcripts, shard.games.start):
                write_new(records[number], text.encode())
            if save_rows:
                save_rows(shard)

        return conduct(replace(experiment, extras=extras), placement, save)


def rows_again(experiment: Evaluation, state: FixedState, table: str) -> pl.DataFrame:
    """An evaluation's "games" or "draws". A game depends only on its number, so rows that were not
    saved are had by playing the same games again, here."""
    game, frames = experiment.game, []
    batch = replace(experiment.batches(state.warm_up.learner)[0], extras=Extras(rows=True))

    def keep(shard: ShardResult) -> None:
        assert shard.rows is not None
        frames.append(FRAMES[table](shard.rows, game.rules.tiles))

    conduct(OneBatch(game, batch), Placement(workers=0), keep)
    return pl.concat(frames)


def learn_leaves(game: Game, placement: Placement, games: int, seed: int) -> tuple[LeaveTable, int]:
    """The table, and how many games it took."""
    state, tiles = conduct(WarmUp(game, seed, games), placement), game.rules.tiles
    return expand(state.learner.model, rack_classes(game.lexicon, tiles), tiles)[0], state.games


def leaves_of(game: Game) -> LeaveTable:
    """The game's leave table. One that has to be learned is learned here, and kept in the cache."""
    if game.leaves is not None:
        return game.leaves

    def learn() -> Arrays:
        log.info("Learning leaves for this game (once)")
        return {"table": learn_leaves(game, Placement(workers=0), games=0, seed=0)[0]}

    key = digest(engine_version(), repr((game.rules, game.values)), game.lexicon.digest)
    return cached("learned", key, learn)["table"]


def benchmark(game: Game, games: int, seed: int = 0) -> Document:
    """What an actor does is on the clock: tallies, ghost draws, second endings and samples."""
    conditions, executor = Conditions(game.values, seed, "bench"), LocalExecutor()
    batch = Batch("bench", conditions, games, leaves_of(game), extras=Extras(samples=True))
    with Progress() as progress:
        driver = Driver(executor, progress)
        driver.complete(OneBatch(game, replace(batch, games=1)))  # compiles or loads the kernels
        executor.seconds = 0
        tally = driver.complete(OneBatch(game, batch))
    assert tally is not None
    rate = games / executor.seconds
    return {"games": games, "games_per_second": rate, "signature": f"{tally.signature:016x}"}
