"""The evaluation of one set of values, and the experiments of a single batch."""

from dataclasses import dataclass, field, replace
from typing import cast

from analysis.measure.bids import Measurement
from analysis.measure.blocks import Blocks
from analysis.measure.formulas import bag_share
from analysis.measure.health import usual_turns
from analysis.measure.results import Evaluated, evaluated, has_no_leaves
from analysis.measure.shards import BatchTally
from analysis.measure.skill import PAIRS, even_pair, pair_result
from analysis.options.run import Objective
from analysis.play.batches import Batch, Learner, match_batch, unequal_match
from analysis.play.experiment import Experiment
from analysis.play.smoothing import smoothed
from analysis.play.warm_up import WarmUp, WarmUpState, warm_up_for
from sim.formats.leaves import no_leaves
from sim.game import Game
from sim.leaves.model import RackModel
from sim.multisets import LeaveTable
from sim.players import kind_of, stand_in
from sim.selfplay.shard import Conditions, Extras

# Enough for a win rate to within about 0.3%, and 0.4%.
_SKILL_GAMES, _UNEQUAL_GAMES = 20_000, 10_000
_MATCHES = "leaves", "finding", "words", "board"  # in the order of their tallies
# Who plays the repeated deals for each player. Those who overlook things vary by themselves.
REPEATERS = {"casual": "casual", "club": "club", "static": "wavering"}
_LEAST_DEALS = 100  # that are repeated. With fewer, the variance between them says too little
_WIN_MODEL_GAMES = 2000  # its deviations to about 2%
_PATIENCE = 10  # by default a slow player's games take at most so many times as long as static ones


def fewer_if_slow(games: int, *sides: Game) -> int:
    slowness = max((side.program or kind_of(side.player)).slowness for side in sides)
    return games * _PATIENCE // max(slowness, _PATIENCE)


@dataclass(frozen=True, eq=False)
class EvaluationState:
    warm_up: WarmUpState
    tallies: tuple[BatchTally, ...] = ()  # of the batches played since
    is_hurried: bool = False  # then a slow player's stand-in plays all her games

    @property
    def total_games(self) -> int:
        return self.warm_up.games + sum(tally.games for tally in self.tallies)


@dataclass(eq=False)
class Evaluation(Experiment[EvaluationState]):
    """A warm-up; each tile's bid; a match for each pair of the panel; and with `repeats`, as many
    games again, in which each deal is played so many times."""

    game: Game
    games: int
    seed: int
    objective: Objective = "win"
    endgame_depth: int = 0
    extras: Extras = field(default_factory=Extras)
    most_warm_up: int | None = None  # games in a generation
    match_games: int | None = None  # of each pair of the panel
    repeats: int | None = None
    warmed: WarmUpState | None = None  # if the warm-up has been played already

    def _after_warm_up(self, learner: Learner) -> list[Batch]:
        game, seed, games, quick = self.game, self.seed, self.games, stand_in(self.game.player)
        terms = "evaluation", game.values, seed, games, game.leaves
        batch = smoothed(learner.batch(*terms, game.player, game.effort), game)
        conditions = replace(batch.conditions, endgame_depth=self.endgame_depth)
        if self.extras.rows:  # the rows are the games behind the bids, and all the player's own
            conditions = replace(conditions, replayed_share=0.0)
        skill = "skill", game.values, seed, self.match_games or min(games, _SKILL_GAMES)
        size, seats = self.match_games or min(games, _UNEQUAL_GAMES), game.rules.seats
        labels = {"finding": "better player", "words": "words pair", "board": "board pair"}
        return [
            replace(batch, conditions=conditions, extras=self.extras),
            match_batch(*skill, seats, batch.leaves, no_leaves(game.rules.tiles), (quick, quick)),
            *(
                unequal_match(labels[pair], game.values, seed, size, seats, batch.leaves, pair)
                for pair in _MATCHES[1:]
            ),
            *([self._repeated(batch, self.repeats)] if self.repeats else []),
        ]

    def _repeated(self, batch: Batch, repeats: int) -> Batch:
        players = (REPEATERS[self.game.player],) * 2
        games = max(self.games // repeats, _LEAST_DEALS) * repeats
        terms = batch.conditions.values, self.seed, "repeats"
        conditions = Conditions(*terms, players=players, bids="none", repeats=repeats)
        return Batch("repeated deals", conditions, games, batch.leaves)

    @property
    def _warm_up(self) -> Experiment[WarmUpState]:
        if self.most_warm_up:
            return WarmUp(self.game, self.seed, most_games=self.most_warm_up)
        return warm_up_for(self.game, self.seed)

    def _ahead(self, state: EvaluationState) -> list[Batch]:
        player = stand_in(self.game.player) if state.is_hurried else self.game.player
        played = replace(self, game=replace(self.game, player=player))
        return played._after_warm_up(state.warm_up.learner)[len(state.tallies) :]

    def start(self) -> EvaluationState:
        return EvaluationState(self.warmed or self._warm_up.start())

    def is_done(self, state: EvaluationState) -> bool:
        return not self._ahead(state)

    def batches(self, state: EvaluationState) -> list[Batch]:
        if not self._warm_up.is_done(state.warm_up):
            return self._warm_up.batches(state.warm_up)
        return self._ahead(state)

    def advance(
        self, state: EvaluationState, tally: BatchTally, fitted: RackModel | None
    ) -> EvaluationState:
        if not self._warm_up.is_done(state.warm_up):
            return EvaluationState(self._warm_up.advance(state.warm_up, tally, fitted))
        return replace(state, tallies=(*state.tallies, tally))

    def work_left(self, state: EvaluationState) -> int:
        ahead = sum(batch.work for batch in self._ahead(state))
        return self._warm_up.work_left(state.warm_up) + ahead

    def measured(self, state: EvaluationState) -> Measurement:
        return Measurement(state.tallies[0], self.game.rules.tiles)

    def result(self, state: EvaluationState, turns_before: float | None = None) -> Evaluated:
        usual, matches = turns_before or usual_turns(self.game), matches_of(state)
        terms = self.objective, usual, (matches.get("leaves"), matches.get("finding"))
        result = evaluated(self.game, self.measured(state), *terms)
        if state.is_hurried and stand_in(self.game.player) != self.game.player:
            result["player_games"] = 0
        skill = {pair: pair_result(matches[pair]) if pair in matches else None for pair in PAIRS}
        if skill["leaves"] and has_no_leaves(self.game):
            skill["leaves"] = even_pair(self.game.rules.seats)
        whole = cast(Evaluated, {**result, "skill": skill})
        if self.repeats:
            shares = bag_share(Blocks(state.tallies[-1]), self.repeats)
            whole["bag_share"], whole["bag_share_se"] = shares
        return whole


def matches_of(state: EvaluationState) -> dict[str, BatchTally]:
    """Those that have been played, by their pair."""
    return dict(zip(_MATCHES, state.tallies[1:], strict=False))


@dataclass(eq=False)
class OneBatch(Experiment[BatchTally]):
    """Just this batch. The state is its tally, which is empty until it has been played."""

    game: Game
    batch: Batch

    @property
    def has_program(self) -> bool:
        return super().has_program or any(self.batch.conditions.programs)

    def start(self) -> BatchTally:
        return BatchTally.empty()

    def is_done(self, state: BatchTally) -> bool:
        return state.games > 0

    def batches(self, state: BatchTally) -> list[Batch]:
        return [self.batch]

    def advance(self, state: BatchTally, tally: BatchTally, fitted: RackModel | None) -> BatchTally:
        return tally

    def work_left(self, state: BatchTally) -> int:
        return self.batch.work


class WinModelGames(OneBatch):
    """Static games, from which the chance of winning is learned where no run has done that."""

    def __init__(self, game: Game, leaves: LeaveTable) -> None:
        conditions = Conditions(game.values, 0, "outlook", bids="none")  # this name picks the games
        super().__init__(game, Batch("chance of winning", conditions, _WIN_MODEL_GAMES, leaves))

    def measured(self, state: BatchTally) -> Measurement:
        return Measurement(state, self.game.rules.tiles)
