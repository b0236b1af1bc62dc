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
from sim.selfplay.endings import BRANCH, play_static_game
from sim.selfplay.game import GAME, MAX_TURNS, SAMPLE, TURN, close_game, deal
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


class Table:
    """Where two players sit down to games under fixed conditions."""

    def __init__(self, engine: Engine, conditions: Conditions, players: Players) -> None:
        self.engine, self.conditions, self.players = engine, conditions, players
        tiles = engine.rules.tiles
        leave_ranks = table_size(tiles.kinds, LEAVE_SIZE)
        rival = players.leaves if players.rival is None else players.rival
        sizes = len(players.leaves), len(rival), len(players.worths) + leave_ranks
        if sizes != (leave_ranks, leave_ranks, table_size(tiles.kinds, RACK_SIZE)):
            raise ValueError("the players' tables were made for another tile set")
        engine.set_values(conditions.values)
        self.log = np.zeros(MAX_TURNS, dtype=TURN)
        self.game = game = new_record(GAME)
        game["seed"] = int(digest(str(conditions.seed), conditions.stream)[:15], 16)
        game["is_paired"] = players.rival is not None
        game["tables"] = address(players.leaves), address(rival)
        game["log"] = address(self.log)
        game["turn_score"], game["total_tiles"] = conditions.turn_score, tiles.total
        game["bag"]["full_counts"][: tiles.kinds] = tiles.counts
        game["ledger"]["spread_sd"], game["ledger"]["kinds"] = conditions.spread_sd, tiles.kinds
        game["ghosts"]["steps"] = rank_steps(tiles.kinds)
        game["ghosts"]["steps"][0] -= leave_ranks
        game["ghosts"]["worths"] = address(players.worths)

    def play(self, games: range, sampling: bool = False) -> tuple[Tally, Samples]:
        """With `sampling`, also each turn's rack and equity, from which leaves are learned.

        `log` and `game` are left as the last game ended.
        """
        game, tally = self.game, Tally()
        room = len(games) * self.engine.rules.tiles.total // 3 if sampling else 0
        samples = np.empty(room, dtype=SAMPLE)
        game["samples"], game["capacity"] = address(samples), room
        game["sampled"] = game["signature"] = 0
        if depth := self.conditions.endgame_depth:
            from sim.endgame.finish import play_searched_games  # compiled only if it is wanted

            play_searched_games(self.engine, game, tally.sums, games, depth)
        else:
            branch = new_record(BRANCH)
            _play_static_games(self.engine.state, game, branch, tally.sums, games.start, games.stop)
        return Tally(tally.flat, int(game["signature"])), samples[: game["sampled"]].copy()


@entry
def _play_static_games(
    engine: Record, game: Record, branch: Record, sums: Record, start: int, stop: int
) -> None:
    for number in range(start, stop):
        deal(engine, game, number)
        play_static_game(engine, game, branch)
        close_game(game, sums, number)
