"""The warm-up: generations of self-play, in which the players learn their leaves and their luck."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.measure.bids import Measurement, shares
from analysis.measure.shards import BatchTally
from analysis.play.batches import MOST_SAMPLED, Batch, Learner
from analysis.play.experiment import Experiment
from sim.game import Game
from sim.leaves.classes import rack_classes
from sim.leaves.model import RackModel, expand
from sim.leaves.samples import Forecasts
from sim.multisets import LeaveTable
from sim.players import stand_in
from sim.rules.ruleset import Floats

# Generations of learning from nothing: their games, and how much each forgets of the last. Early
# players keep the wrong tiles, so what they teach soon goes stale. The schedule is set by hand.
# Its test is that learned leaves play as well as published ones (docs/results.md).
_FROM_NOTHING = ((2000, 1), (2000, 1), (4000, 0.5), (4000, 0.5), (8000, 0.3), (16000, 0.1))
BRIEF_WARM_UP = 3  # generations, after which players are within two points a game of their best
# With given leaves the model is learned only to forecast racks, and the first measures the spread.
_PILOT = ((1000, 1), (8000, 0.3))
_SETTLED_FORGETTING = 0.01  # past the schedule, where the players hardly change any more
# Values are *near* the tiles' own if all the changes add up to no more than this share of the
# set's points: 9 of English's 187.
_NEAR = 0.05
_ADAPTING = 1000, 4000  # games that measure the gains, and that are then learned from


@dataclass(frozen=True, eq=False)
class WarmUpState:
    learner: Learner
    generations: int = 0
    games: int = 0


@dataclass(eq=False)
class WarmUp(Experiment[WarmUpState]):
    """It goes on past its schedule until it has played `least_games`. `most_games` caps each
    generation."""

    game: Game
    seed: int
    least_games: int = 0
    most_games: int | None = None

    def start(self) -> WarmUpState:
        return WarmUpState(Learner.untrained(self.game.rules.tiles.kinds))

    def is_done(self, state: WarmUpState) -> bool:
        is_through = state.generations >= warm_up_length(self.game.leaves)
        return is_through and state.games >= self.least_games

    def batches(self, state: WarmUpState) -> list[Batch]:
        return [self.next_batch(state)]

    def next_batch(self, state: WarmUpState) -> Batch:
        """Past the schedule, generations keep doubling."""
        game, step = self.game, state.generations
        schedule = _FROM_NOTHING if game.leaves is None else _PILOT
        games, forgetting = schedule[min(step, len(schedule) - 1)]
        if step >= len(schedule):
            games = min(games << (step + 1 - len(schedule)), MOST_SAMPLED)
            forgetting = _SETTLED_FORGETTING
        terms = game.values, self.seed, min(games, self.most_games or games), game.leaves
        batch = state.learner.batch(f"warm-up {step + 1}", *terms, stand_in(game.player))
        batch = batch.with_bids("none")
        return replace(state.learner.learning(batch, all_games=True), forgetting=forgetting)

    def advance(
        self, state: WarmUpState, tally: BatchTally, fitted: RackModel | None
    ) -> WarmUpState:
        learner = state.learner.taught(Measurement(tally, self.game.rules.tiles), fitted)
        return WarmUpState(learner, state.generations + 1, state.games + tally.games)

    def tables(self, state: WarmUpState) -> tuple[LeaveTable, Forecasts]:
        """What has been learned: the value of every leave, and the forecast of every rack."""
        tiles = self.game.rules.tiles
        return expand(state.learner.model, rack_classes(self.game.words, tiles), tiles)

    def work_left(self, state: WarmUpState) -> int:
        ahead = state
        while not self.is_done(ahead):
            games = ahead.games + self.next_batch(ahead).games
            ahead = replace(ahead, generations=ahead.generations + 1, games=games)
        return ahead.games - state.games


@dataclass(eq=False)
class Adaptation(Experiment[WarmUpState]):
    """A warm-up under the tiles' face values, and from there to other values that are near.

    A few games say how much each changed tile gains, and so how its weight must shift. They are
    played halfway, since a tile that is worth more also gets better squares (the midpoint rule).
    The rest is then learned."""

    game: Game
    seed: int
    warmed: WarmUpState | None = None  # the first part, if that has been played already

    @staticmethod
    def suits(game: Game) -> bool:
        """The blank must keep its value, since under some rules few draws would measure it."""
        tiles, changes = game.rules.tiles, np.abs(_changes(game))
        if game.leaves is not None or game.program or changes[tiles.blank]:
            return False
        return bool(0 < changes @ tiles.counts <= _NEAR * np.abs(tiles.face_values) @ tiles.counts)

    @property
    def usual(self) -> WarmUp:
        return WarmUp(replace(self.game, values=self.game.rules.tiles.face_values), self.seed)

    def start(self) -> WarmUpState:
        return self.warmed or self.usual.start()

    def _step(self, state: WarmUpState) -> int:
        """Negative in the first part."""
        return state.generations - len(_FROM_NOTHING)

    def is_done(self, state: WarmUpState) -> bool:
        return self._step(state) == len(_ADAPTING)

    def batches(self, state: WarmUpState) -> list[Batch]:
        game, step, learner = self.game, self._step(state), state.learner
        if step < 0:
            return self.usual.batches(state)
        values = game.values if step else tuple(game.values - _changes(game) / 2)
        terms = values, self.seed, _ADAPTING[step], None, stand_in(game.player)
        batch = learner.batch(f"warm-up {state.generations + 1}", *terms).with_bids("plain")
        return [learner.learning(batch, all_games=True) if step else batch]

    def advance(
        self, state: WarmUpState, tally: BatchTally, fitted: RackModel | None
    ) -> WarmUpState:
        measured = Measurement(tally, self.game.rules.tiles)
        learner = state.learner.taught(measured, fitted)
        if self._step(state) == 0:
            gains = np.diag(measured.jacobian) * _changes(self.game)
            learner = learner.shifted(gains, shares(measured.tiles))
        return WarmUpState(learner, state.generations + 1, state.games + tally.games)

    def work_left(self, state: WarmUpState) -> int:
        return self.usual.work_left(state) + sum(_ADAPTING[max(self._step(state), 0) :])


def warm_up_for(game: Game, seed: int) -> WarmUp | Adaptation:
    """That of a question about fixed values."""
    return Adaptation(game, seed) if Adaptation.suits(game) else WarmUp(game, seed)


def _changes(game: Game) -> Floats:
    return np.subtract(game.values, game.rules.tiles.face_values)


def warm_up_length(given: LeaveTable | None) -> int:
    return len(_FROM_NOTHING if given is None else _PILOT)
