"""Conducting the experiments under fixed values. They keep no run directory."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from analysis.measure.bids import match_result
from analysis.measure.figures import Document
from analysis.measure.game_rows import FRAMES
from analysis.play.batches import Batch, match_batch
from analysis.play.evaluation import Evaluation, FixedState, OneBatch, OutlookGames
from analysis.play.warm_up import WarmUp
from analysis.review.games import Reviewer
from analysis.review.judge import Judge
from cluster.console.progress import Progress
from cluster.execution.driver import Driver, conduct, driver_for
from cluster.execution.local import LocalExecutor
from cluster.execution.placement import Placement
from cluster.queries.learned import learned_outlook, learned_tables, learning_key, leaves_of
from cluster.store.outputs import write_new
from cluster.store.parquet import saving_data
from sim.formats.gcg_header import gcg_header
from sim.game import Game
from sim.multisets import LeaveTable
from sim.play.outlook import Outlook
from sim.players import PLAYERS
from sim.selfplay.shard import Conditions, Extras, ShardResult


def evaluate(
    experiment: Evaluation, placement: Placement, records: Sequence[Path], data: Path | None
) -> FixedState:
    """The first games are also written to `records` as GCG, and all to `data` as Parquet."""
    extras = Extras(rows=data is not None, transcripts=len(records))
    game, tiles = experiment.game, experiment.game.rules.tiles
    header = gcg_header(game.rules, game.values, game.lexicon.name, game.lexicon.digest)
    with saving_data(data, tiles) if data else contextlib.nullcontext() as save_rows:

        def save(shard: ShardResult) -> None:
            for number, text in enumerate(shard.transcripts, shard.games.start):
                write_new(records[number], (header + text).encode())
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
    state = conduct(warm_up := WarmUp(game, seed, games), placement)
    return warm_up.tables(state)[0], state.games


def reviewer_for(game: Game, seed: int, endgame_seconds: float, hidden_racks: bool) -> Reviewer:
    leaves, forecasts = learned_tables(game, seed)
    outlook = learned_outlook(game, leaves) if _needs_outlook(game) else Outlook()
    judge = Judge(game, leaves, outlook, seed)
    return Reviewer(game, judge, forecasts, endgame_seconds, hidden_racks)


def match(sides: tuple[Game, Game], games: int, seed: int, placement: Placement) -> Document:
    """Paired games. The sides may differ in their players, their vocabularies and their leaves,
    which each learns from her own games if she has none."""
    first, second = sides
    with driver_for(first, placement) as driver:
        tables = []
        learned: dict[str, LeaveTable] = {}
        for side in sides:
            if side.leaves is None and (key := learning_key(side)) not in learned:
                warm_up = WarmUp(side, seed)
                learned[key] = warm_up.tables(driver.complete(warm_up))[0]
            tables.append(learned[learning_key(side)] if side.leaves is None else side.leaves)
        players = first.player, second.player
        batch = match_batch("match", first.values, seed, games, tables[0], tables[1], players)
        if second.words.digest != first.words.digest:
            batch = replace(batch, rival_words=second.words)
        looking = [pair for pair in zip(sides, tables, strict=True) if _needs_outlook(pair[0])]
        if looking:
            sample = OutlookGames(*looking[0])
            outlook = sample.outlook(driver.complete(sample))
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
