"""A shard: a range of games, and a pure function of its inputs and that range."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.cache import digest
from sim.constants import RACK_SIZE
from sim.formats.leaves import LeaveTable
from sim.jit import Record, address, entry, new_record
from sim.multisets import LEAVE_SIZE, rank_steps, table_size
from sim.search.engine import Engine
from sim.selfplay.game import GAME, SAMPLE, close_game, deal, play_static_turn
from sim.selfplay.tally import Tally

Samples = NDArray[np.void]  # of SAMPLE
Worths = NDArray[np.int16]  # by the rank of a full rack, in `ghosts.WORTH_UNIT`s


@dataclass(frozen=True)
class Conditions:
    """What the games of one batch share, apart from the large tables.

    `stream` names the batch: with one seed, each name gives other games. The two guesses only
    steer variance reduction. `endgame_depth` 0 is the static rule.
    """

    values: tuple[float, ...]
    seed: int
    stream: str
    spread_sd: float = 95.0
    turn_score: float = 36.0
    endgame_depth: int = 0


@dataclass(frozen=True, eq=False)
class Players:
    """With a `rival` table the games are a match: games 2n and 2n + 1 are a pair."""

    leaves: LeaveTable
    worths: Worths
    rival: LeaveTable | None = None


def no_worths(kinds: int) -> Worths:
    return np.full(table_size(kinds, RACK_SIZE) - table_size(kinds, LEAVE_SIZE), 0, dtype=np.int16)


def new_game(engine: Engine, conditions: Conditions, players: Players) -> Record:
    """A GAME record, valid for as long as `players` lives."""
    tiles = engine.rules.tiles
    leave_ranks = table_size(tiles.kinds, LEAVE_SIZE)
    rival = players.leaves if players.rival is None else players.rival
    sizes = len(players.leaves), len(rival), len(players.worths) + leave_ranks
    if sizes != (leave_ranks, leave_ranks, table_size(tiles.kinds, RACK_SIZE)):
        raise ValueError("the players' tables were made for another tile set")
    engine.set_values(conditions.values)
    game = new_record(GAME)
    game["seed"] = int(digest(str(conditions.seed), conditions.stream)[:15], 16)
    game["is_paired"] = players.rival is not None
    game["tables"] = address(players.leaves), address(rival)
    game["turn_score"], game["total_tiles"] = conditions.turn_score, tiles.total
    game["bag"]["full_counts"][: tiles.kinds] = tiles.counts
    game["ledger"]["spread_sd"], game["ledger"]["kinds"] = conditions.spread_sd, tiles.kinds
    game["ghosts"]["steps"] = rank_steps(tiles.kinds)
    game["ghosts"]["steps"][0] -= leave_ranks
    game["ghosts"]["worths"] = address(players.worths)
    return game


def play_shard(
    engine: Engine, conditions: Conditions, players: Players, games: range, sampling: bool = False
) -> tuple[Tally, Samples]:
    """With `sampling`, also each turn's rack and equity, from which leaves are learned."""
    game, tally = new_game(engine, conditions, players), Tally()
    room = len(games) * engine.rules.tiles.total // 3 if sampling else 0
    samples = np.empty(room, dtype=SAMPLE)
    game["samples"], game["capacity"] = address(samples), room
    play_games(engine, game, tally, games, conditions.endgame_depth)
    return Tally(tally.flat, int(game["signature"])), samples[: game["sampled"]].copy()


def play_games(engine: Engine, game: Record, tally: Tally, games: range, depth: int) -> None:
    if depth:
        from sim.endgame.finish import play_searched_games  # compiled only where it is wanted

        play_searched_games(engine, game, tally.sums, games, depth)
    else:
        _play_static_games(engine.state, game, tally.sums, games.start, games.stop)


@entry
def _play_static_games(engine: Record, game: Record, sums: Record, start: int, stop: int) -> None:
    for number in range(start, stop):
        deal(engine, game, number)
        while not game.is_over:
            play_static_turn(engine, game, sums)
        close_game(game, sums, number)
