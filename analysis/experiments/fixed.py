"""Experiments under fixed values: a warm-up if one is needed, then batches known in advance."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace

from analysis import defaults
from analysis.batches import Batch, Learner, match_batch
from analysis.bids import Measurement, Objective, match_result
from analysis.experiments.experiment import Experiment
from analysis.experiments.warm_up import WarmUp, WarmUpState
from analysis.letters import Document, evaluation
from sim.formats.leaves import LeaveTable, no_leaves
from sim.game import Game
from sim.leaves.model import RackModel
from sim.selfplay.shard import Extras
from sim.selfplay.tally import Tally

_SKILL_GAMES = 20_000  # enough for a win rate to within about 0.3%


@dataclass(frozen=True, eq=False)
class FixedState:
    warm_up: WarmUpState
    tallies: tuple[Tally, ...] = ()  # of the batches played since


@dataclass(eq=False)
class FixedExperiment(Experiment[FixedState]):
    game: Game
    games: int
    seed: int

    @abstractmethod
    def batches(self, learner: Learner) -> list[Batch]: ...

    @property
    def needs_warm_up(self) -> bool:
        return True

    @property
    def _warm_up(self) -> WarmUp:
        return WarmUp(self.game, self.seed)

    def _is_warming_up(self, state: FixedState) -> bool:
        return self.needs_warm_up and not self._warm_up.is_done(state.warm_up)

    def _ahead(self, state: FixedState) -> list[Batch]:
        return self.batches(state.warm_up.learner)[len(state.tallies) :]

    def start(self) -> FixedState:
        return FixedState(self._warm_up.start())

    def is_done(self, state: FixedState) -> bool:
        return not self._ahead(state)

    def next_batch(self, state: FixedState) -> Batch:
        if self._is_warming_up(state):
            return self._warm_up.next_batch(state.warm_up)
        return self._ahead(state)[0]

    def advance(self, state: FixedState, tally: Tally, fitted: RackModel | None) -> FixedState:
        if self._is_warming_up(state):
            return FixedState(self._warm_up.advance(state.warm_up, tally, fitted))
        return replace(state, tallies=(*state.tallies, tally))

    def games_left(self, state: FixedState) -> int:
        warming = self._warm_up.games_left(state.warm_up) if self.needs_warm_up else 0
        return warming + sum(batch.games for batch in self._ahead(state))


@dataclass(eq=False)
class Evaluation(FixedExperiment):
    """Each tile's bid, and then a match of the players' leaves against none."""

    objective: Objective = defaults.OBJECTIVE
    endgame_depth: int = 0
    extras: Extras = field(default_factory=Extras)

    def batches(self, learner: Learner) -> list[Batch]:
        game, seed = self.game, self.seed
        batch = learner.batch("evaluation", game.values, seed, self.games, game.leaves)
        conditions = replace(batch.conditions, endgame_depth=self.endgame_depth)
        games, rival = min(self.games, _SKILL_GAMES), no_leaves(game.rules.tiles)
        return [
            replace(batch, conditions=conditions, extras=self.extras),
            match_batch("skill", game.values, seed, games, batch.leaves, rival),
        ]

    def measured(self, state: FixedState) -> Measurement:
        return Measurement(state.tallies[0], self.game.rules.tiles)

    def document(self, state: FixedState) -> Document:
        skill = match_result(state.tallies[1])
        figures = {"skill_win_rate": skill["win_rate"], "skill_win_rate_se": skill["win_rate_se"]}
        return figures | evaluation(self.measured(state), self.game.values, self.objective)


@dataclass(eq=False)
class Match(FixedExperiment):
    """Paired games between two leave tables. One that is None is learned first."""

    tables: tuple[LeaveTable | None, LeaveTable | None]

    @property
    def needs_warm_up(self) -> bool:
        return any(table is None for table in self.tables)

    def batches(self, learner: Learner) -> list[Batch]:
        first, second = (learner.model if table is None else table for table in self.tables)
        return [match_batch("match", self.game.values, self.seed, self.games, first, second)]

    def document(self, state: FixedState) -> Document:
        return match_result(state.tallies[0])


@dataclass(eq=False)
class OneBatch(Experiment[Tally | None]):
    """Just this batch. The state is its tally, once it has been played."""

    game: Game
    batch: Batch

    def start(self) -> Tally | None:
        return None

    def is_done(self, state: Tally | None) -> bool:
        return state is not None

    def next_batch(self, state: Tally | None) -> Batch:
        return self.batch

    def advance(self, state: Tally | None, tally: Tally, fitted: RackModel | None) -> Tally:
        return tally

    def games_left(self, state: Tally | None) -> int:
        return self.batch.games
