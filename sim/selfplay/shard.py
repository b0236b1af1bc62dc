"""A shard: a range of games, and a pure function of its inputs and that range."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from sim.constants import RACK_SIZE
from sim.defaults import PLAYER
from sim.jit import address, new_struct
from sim.leaves.samples import Forecasts, Samples
from sim.multisets import LEAVE_SIZE, LeaveTable, table_size
from sim.play.bag import hashed_seed
from sim.play.win_model import WinModel
from sim.players import kind_of, stand_in
from sim.players.custom import CustomPlayer, WrongAnswerError
from sim.players.endgame import search_slowness, with_searched_endgames
from sim.players.own_words import WithOwnWords
from sim.players.player import Player
from sim.program import Program
from sim.search.engine import Engine
from sim.selfplay.loop import SELF_PLAY, play_games
from sim.selfplay.recorders import ghosts, horizon, ledger, replays, rows, samples
from sim.selfplay.recorders.rows import Rows
from sim.selfplay.recorders.second_ending import BRANCH
from sim.selfplay.recorders.transcript import TURN, gcg_events
from sim.selfplay.tally import Tally

# How the games' bids are measured. With "plain" no search is made but for the games' own moves, so
# they are noisier. With "none", as in every match, the draws are not recorded at all.
Bids = Literal["reduced", "plain", "none"]


@dataclass(frozen=True)
class Conditions:
    """What the games of one batch share, apart from the large tables.

    `stream` names the batch: with one seed, each name gives other games. The two guesses only
    steer variance reduction; they start near English Scrabble's figures, and are then measured.
    """

    values: tuple[float, ...]
    seed: int
    stream: str
    spread_sd: float = 95.0
    turn_score: float = 36.0
    endgame_depth: int = 0  # if not 0, both players search so many turns once the bag is empty
    players: tuple[str, str] = (PLAYER, PLAYER)  # see `sim.players.kind_of`
    win_model: WinModel = field(default_factory=WinModel)
    # If not 0, the players' stand-in plays every deal, and they replay about this share of them.
    replayed_share: float = 0.0
    bids: Bids = "reduced"
    smoothing: float = 0.0  # see `sim.selfplay.recorders.ledger`
    effort: float = 1.0  # see `Player.exert`
    programs: tuple[Program | None, ...] = (None, None)  # of players of the user's own
    repeats: int = 1  # so many successive games have the same deal

    @cached_property
    def search_slowness(self) -> int:
        own = (kind_of(name).slowness_at(self.effort) for name in self.players)
        return max(*own, search_slowness(self.endgame_depth))

    @cached_property
    def slowness(self) -> int:
        """About how many static games take as long as one of these."""
        slowest = max([self.search_slowness, *(one.slowness for one in self.programs if one)])
        return 1 + round(slowest * self.replayed_share) if self.replayed_share else slowest


@dataclass(frozen=True, eq=False)
class RackTables:
    """With a `rival`, the games are a match, and its second entrant has that leave table."""

    leaves: LeaveTable
    forecasts: Forecasts
    rival: LeaveTable | None = None


@dataclass(frozen=True)
class Extras:
    """What to keep of the games, besides their tally."""

    samples: bool = False  # each turn's rack and equity, from which leaves are learned
    rows: bool = False  # every game, move and draw
    transcripts: int = 0  # the games numbered below this, as GCG


@dataclass(frozen=True, eq=False)
class ShardResult:
    games: range
    tally: Tally
    samples: Samples
    rows: Rows | None
    transcripts: tuple[str, ...]  # of its first games


class SelfPlay:
    """Two players and the recorders, ready to play any games of one batch. The second player knows
    the words of `rival_engine`, if there is one."""

    def __init__(
        self,
        engine: Engine,
        conditions: Conditions,
        tables: RackTables,
        rival_engine: Engine | None = None,
    ) -> None:
        self.engine, self.conditions, self.tables = engine, conditions, tables
        self._engines = engine, rival_engine or engine
        tiles = engine.rules.tiles
        self._leaves = tables.leaves, tables.leaves if tables.rival is None else tables.rival
        leave_ranks = table_size(tiles.kinds, LEAVE_SIZE)
        sizes = *map(len, self._leaves), len(tables.forecasts) + leave_ranks
        if sizes != (leave_ranks, leave_ranks, table_size(tiles.kinds, RACK_SIZE)):
            raise ValueError("the players' tables were made for another tile set")
        for one in self._engines:
            one.set_values(conditions.values)
        self.state = state = new_struct(engine.shape.of(SELF_PLAY))
        state["seed"] = hashed_seed(conditions.seed, conditions.stream)
        state["is_match"] = tables.rival is not None
        state["per_deal"] = conditions.repeats if tables.rival is None else engine.rules.seats
        state["game"]["bag"]["full_counts"][: tiles.kinds] = tiles.bag
        state["game"]["dealt"] = tiles.dealt // engine.rules.seats
        state["game"]["starting_scores"] = engine.rules.starting_scores
        self.log = np.zeros(engine.rules.most_turns, dtype=TURN)
        recorders = state["recorders"]
        recorders["log"] = address(self.log)
        guesses = conditions.spread_sd, conditions.turn_score
        ledger.set_up(recorders["ledger"], engine.rules, *guesses, conditions.smoothing)
        horizon.set_up(recorders["ledger"]["horizon"], engine.rules, not conditions.replayed_share)
        ghosts.set_up(recorders["ghosts"], tiles, tables.forecasts)
        bids = conditions.bids if tables.rival is None else "none"
        recorders["has_bids"], self._is_reduced = bids != "none", bids == "reduced"
        sight = kind_of(conditions.players[0]).bingo_sight
        recorders["bingo_forecasts"]["trust"] = sight if self._is_reduced else 0

    def enter_players(self) -> list[Player]:
        """New ones, so that no shard depends on what a player learned in an earlier one."""
        names, depth = self.conditions.players, self.conditions.endgame_depth
        sides = zip(names, self._engines, self._leaves, strict=True)
        players = [kind_of(name)(engine, leaves) for name, engine, leaves in sides]
        self._custom = [player for player in players if isinstance(player, CustomPlayer)]
        for custom, program in zip(
            self._custom, filter(None, self.conditions.programs), strict=True
        ):
            custom.follow(program)
        for player in players:
            player.expect(self.conditions.win_model)
            player.exert(self.conditions.effort)
        players = with_searched_endgames(players, depth) if depth else players
        self.entrants = [p if p.engine is self.engine else WithOwnWords(p) for p in players]
        self.state["entrants"] = [player.struct for player in self.entrants]
        return self.entrants

    def play_shard(self, games: range, extras: Extras | None = None) -> ShardResult:
        """`state` and `log` are left as the last game ended."""
        extras, tally, recorders = extras or Extras(), self._tally(), self.state["recorders"]
        self.enter_players()
        tiles, conditions = self.engine.rules.tiles, self.conditions
        sampled = samples.set_up(recorders["samples"], tiles, len(games) if extras.samples else 0)
        listed = rows.set_up(recorders["rows"], len(games) if extras.rows else 0, self.engine.rules)
        # Slow players' time lies mostly in the ending.
        self._branch = new_struct(self.engine.shape.of(BRANCH))
        is_quick = conditions.search_slowness == 1 and not conditions.replayed_share
        self._branch["is_wanted"] = self._is_reduced and is_quick
        written, transcripts = range(games.start, min(games.stop, extras.transcripts)), []
        recorders["totals"]["signature"] = 0
        for number in written:
            self._play(self._tally() if conditions.replayed_share else tally, number, number + 1)
            transcripts.append(self.transcript())
        if conditions.replayed_share:
            recorders["totals"]["signature"] = 0
            self._play_and_replay(tally, games)
        else:
            self._play(tally, games.start + len(written), games.stop)
        return ShardResult(
            games,
            Tally(tally.flat, int(recorders["totals"]["signature"])),
            sampled[: recorders["samples"]["count"]].copy(),
            rows.filled(recorders["rows"], listed) if extras.rows else None,
            tuple(transcripts),
        )

    def _tally(self) -> Tally:
        return Tally.empty(self.engine.shape)

    def _play(self, tally: Tally, start: int, stop: int) -> int:
        structs = address(self.engine.state), address(self.state), address(self._branch)
        try:
            return self.engine.shape.of(play_games)((*structs, address(tally.flat)), start, stop)
        except WrongAnswerError:
            for player in self._custom:
                player.explain()
            raise

    def _play_and_replay(self, tally: Tally, games: range) -> None:
        state, conditions, start = self.state, self.conditions, games.start
        rules = self.engine.rules
        quick = kind_of(stand_in(conditions.players[0]))(self.engine, self.tables.leaves)
        while start < games.stop:
            first, again = self._tally(), self._tally()
            state["entrants"] = quick.struct
            replays.set_up(state["replays"], conditions.replayed_share, conditions.spread_sd, first)
            picked = self._play(tally, start, games.stop)
            state["entrants"] = [player.struct for player in self.entrants]
            state["replays"]["peak"] = 0
            if picked < games.stop:
                turns = self.log[: state["game"]["turns"]].copy()
                self._play(again, picked, picked + 1)
                spent = replays.spent_tiles(rules, turns, self.log[: state["game"]["turns"]])
                replays.add_pair(tally, first, again, float(state["replays"]["weight"]), spent)
            start = picked + 1

    def transcript(self) -> str:
        """The last game played, as the events of a GCG record."""
        return gcg_events(self.engine, self.state["game"], self.log)
