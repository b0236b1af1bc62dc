"""Conducting the experiments under fixed values. They keep no run directory."""

import contextlib
import logging
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import polars as pl

from analysis.batches import Batch, match_batch
from analysis.bids import Measurement, match_result
from analysis.experiments.fixed import Evaluation, FixedState, OneBatch
from analysis.experiments.warm_up import WarmUp, WarmUpState
from analysis.game_data import FRAMES
from analysis.letters import Document
from analysis.outlook import outlook_of
from analysis.review.games import Reviewer
from analysis.review.judge import Judge
from cluster.execution.actor import engine_version
from cluster.execution.driver import Driver, conduct, driver_for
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
from sim.leaves.samples import Forecasts
from sim.play.outlook import Outlook
from sim.players import PLAYERS, stand_in
from sim.selfplay.shard import Conditions, Extras, ShardResult
from sim.selfplay.tally import Tally

_OUTLOOK_GAMES = 2000  # where no run has learned one: its deviations to about 2%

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
    batch = replace(experiment, extras=Extras(rows=True)).batches(state.warm_up.learner)[0]

    def keep(shard: ShardResult) -> None:
        assert shard.rows is not None
        frames.append(FRAMES[table](shard.rows, game.rules.tiles))

    conduct(OneBatch(game, batch), Placement(workers=0), keep)
    return pl.concat(frames)


def learn_leaves(game: Game, placement: Placement, games: int, seed: int) -> tuple[LeaveTable, int]:
    """The table, and how many games it took."""
    state = conduct(WarmUp(game, seed, games), placement)
    return _tables(game, state)[0], state.games


def _tables(game: Game, warmed: WarmUpState) -> tuple[LeaveTable, Forecasts]:
    tiles = game.rules.tiles
    return expand(warmed.learner.model, rack_classes(game.words, tiles), tiles)


def leaves_of(game: Game) -> LeaveTable:
    """The game's leave table. One that has to be learned is learned here, and kept in the cache."""
    return _learned_tables(game, seed=0)[0] if game.leaves is None else game.leaves


def _learned_tables(game: Game, seed: int) -> tuple[LeaveTable, Forecasts]:
    """By the warm-up that `evaluate` plays with this seed."""

    def learn() -> Arrays:
        log.info("Learning what racks are worth in this game (once)")
        leaves, forecasts = _tables(game, conduct(WarmUp(game, seed), Placement(workers=0)))
        return {"leaves": leaves if game.leaves is None else game.leaves, "forecasts": forecasts}

    given = () if game.leaves is None else (game.leaves,)
    arrays = cached("learned", digest(_learning_key(game), str(seed), *given), learn)
    return arrays["leaves"], arrays["forecasts"]


def reviewer_for(game: Game, seed: int, endgame_seconds: float) -> Reviewer:
    leaves, forecasts = _learned_tables(game, seed)
    outlook = learned_outlook(game, leaves) if _needs_outlook(game) else Outlook()
    return Reviewer(game, Judge(game, leaves, outlook, seed), forecasts, endgame_seconds)


def _learning_key(game: Game) -> str:
    terms = game.rules, game.values, stand_in(game.player)
    return digest(engine_version(), repr(terms), game.words.digest)


def _outlook_games(game: Game, leaves: LeaveTable) -> OneBatch:
    conditions = Conditions(game.values, 0, "outlook")
    return OneBatch(game, Batch("outlook", conditions, _OUTLOOK_GAMES, leaves))


def _outlook(game: Game, tally: Tally | None) -> Outlook:
    assert tally is not None
    return outlook_of(Measurement(tally, game.rules.tiles))


def learned_outlook(game: Game, leaves: LeaveTable) -> Outlook:
    """From static games that are played here. It is kept in the cache."""

    def learn() -> Arrays:
        tally = conduct(_outlook_games(game, leaves), Placement(workers=0))
        return {"outlook": np.array(astuple(_outlook(game, tally)))}

    return Outlook(
        *cached("outlook", digest(_learning_key(game), leaves), learn)["outlook"].tolist()
    )


def match(sides: tuple[Game, Game], games: int, seed: int, placement: Placement) -> Document:
    """Paired games. The sides may differ in their players, their vocabularies and their leaves,
    which each learns from her own games if she has none."""
    first, second = sides
    with driver_for(first, placement) as driver:
        tables = []
        learned: dict[str, LeaveTable] = {}
        for side in sides:
            if side.leaves is None and (key := _learning_key(side)) not in learned:
                learned[key] = _tables(side, driver.complete(WarmUp(side, seed)))[0]
            tables.append(learned[_learning_key(side)] if side.leaves is None else side.leaves)
        players = first.player, second.player
        batch = match_batch("match", first.values, seed, games, tables[0], tables[1], players)
        if second.words.digest != first.words.digest:
            batch = replace(batch, rival_words=second.words)
        looking = [pair for pair in zip(sides, tables, strict=True) if _needs_outlook(pair[0])]
        if looking:
            outlook = _outlook(first, driver.complete(_outlook_games(*looking[0])))
            batch = replace(batch, conditions=replace(batch.conditions, outlook=outlook))
        tally = driver.complete(OneBatch(first, batch))
    assert tally is not None
    return match_result(tally)


def _needs_outlook(game: Game) -> bool:
    return PLAYERS[game.player].has_outlook


def benchmark(game: Game, games: int, seed: int = 0, plain: bool = False) -> Document:
    """What an actor does is on the clock: tallies, ghost draws and samples, and unless `plain`,
    the ghosts' bingos and second endings."""
    leaves, executor = leaves_of(game), LocalExecutor()
    conditions = Conditions(game.values, seed, "bench", players=(game.player,) * 2, is_plain=plain)
    if _needs_outlook(game):
        conditions = replace(conditions, outlook=learned_outlook(game, leaves))
    batch = Batch("bench", conditions, games, leaves, extras=Extras(samples=True))
    with Progress() as progress:
        driver = Driver(executor, progress)
        driver.complete(OneBatch(game, replace(batch, games=1)))  # compiles or loads the kernels
        executor.seconds = 0
        tally = driver.complete(OneBatch(game, batch))
    assert tally is not None
    rate = games / executor.seconds
    return {"games": games, "games_per_second": rate, "signature": f"{tally.signature:016x}"}
