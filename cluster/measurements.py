"""Measurements under fixed values. They keep no run directory."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from analysis.batches import Batch, Strategy, match_batch
from analysis.bids import Measurement, Objective, match_result
from analysis.letters import Document, evaluation
from cluster import actor
from cluster.actor import Shared, Worker
from cluster.jobs import game_tables
from cluster.progress import Progress
from cluster.workforce import Arena, Workforce
from sim.cache import write_atomically
from sim.formats.leaves import LeaveTable, no_leaves
from sim.game import Game
from sim.leaves.model import RackModel
from sim.selfplay.shard import Players, Table, no_worths

_SKILL_GAMES = 20_000


@contextlib.contextmanager
def _arena(game: Game, workforce: Workforce) -> Iterator[tuple[Arena, Shared]]:
    tables = game_tables(game)
    with workforce.pool() as pool, Progress() as progress:
        yield Arena(pool, game, tables, progress), tables


def _table_of(strategy: Strategy, tables: Shared) -> LeaveTable:
    if not isinstance(strategy, RackModel):
        return strategy
    leaves: LeaveTable = actor.expand(Worker(), tables, strategy)[0]
    return leaves


def evaluate(
    game: Game,
    workforce: Workforce,
    games: int,
    seed: int = 0,
    objective: Objective = "win",
    endgame_depth: int = 0,
    records: Sequence[Path] = (),
) -> Document:
    """The first games are also written to `records`, as GCG."""
    tiles = game.rules.tiles
    with _arena(game, workforce) as (arena, tables):
        batch = arena.warm_up(seed).batch("evaluation", game.values, seed, games, game.leaves)
        batch = replace(batch, conditions=replace(batch.conditions, endgame_depth=endgame_depth))
        measured = Measurement(arena.play(batch).tally, tiles)
        size = min(games, _SKILL_GAMES)
        duel = match_batch("skill", game.values, seed, size, batch.leaves, no_leaves(tiles))
        skill = match_result(arena.play(duel).tally)
    if records:
        _save_games(batch, tables, records)
    extras = {"skill_win_rate": skill["win_rate"], "skill_win_rate_se": skill["win_rate_se"]}
    return extras | evaluation(measured, game.values, objective)


def _save_games(batch: Batch, tables: Shared, paths: Sequence[Path]) -> None:
    """A game depends only on its number, so it is simply played again."""
    from sim.selfplay.records import game_record

    players = Players(_table_of(batch.leaves, tables), no_worths(tables.rules.tiles.kinds))
    table = Table(Worker().engine(tables), batch.conditions, players)
    for number, path in enumerate(paths):
        write_atomically(path, game_record(table, number).encode())


def learn_leaves(game: Game, workforce: Workforce, games: int, seed: int) -> tuple[LeaveTable, int]:
    """The table, and how many games it took."""
    with _arena(game, workforce) as (arena, tables):
        return _table_of(arena.warm_up(seed, games).model, tables), arena.total_games


def match(
    game: Game,
    workforce: Workforce,
    first: LeaveTable | None,
    second: LeaveTable | None,
    games: int,
    seed: int = 0,
) -> Document:
    """A table that is None is learned first."""
    with _arena(game, workforce) as (arena, _):
        sides: list[Strategy] = [table for table in (first, second) if table is not None]
        if len(sides) < 2:
            learned = arena.warm_up(seed).model
            sides = [learned if table is None else table for table in (first, second)]
        batch = match_batch("match", game.values, seed, games, sides[0], sides[1])
        return match_result(arena.play(batch).tally)
