"""Batches of games to be played, and the players who learn from one batch to the next."""

from dataclasses import dataclass, replace

from analysis.bids import Measurement
from sim.formats.leaves import LeaveTable
from sim.leaves.model import RackModel
from sim.rules.ruleset import Floats, Values
from sim.selfplay.shard import Conditions

Strategy = RackModel | LeaveTable

# Generations of learning from nothing: their games, and how much each forgets of the last.
# Early players keep the wrong tiles, so what they teach soon goes stale.
_FROM_NOTHING = ((2000, 1), (2000, 1), (4000, 0.5), (4000, 0.5), (8000, 0.3), (16000, 0.1))
# With given leaves the model is learned only to measure the luck of draws.
_PILOT = ((1000, 1), (8000, 0.3))
_LEAST_FORGETTING = 0.02
_SAMPLED_GAMES = (12_000, 100_000)


@dataclass(frozen=True, eq=False)
class Batch:
    """With a `rival`, a match. Otherwise `model` measures luck, and is fitted anew to the first
    `sampled` games, after `forgetting` some of what it knew."""

    label: str
    conditions: Conditions
    games: int
    leaves: Strategy
    model: RackModel | None = None
    rival: Strategy | None = None
    sampled: int = 0
    forgetting: float = 0.0


@dataclass(frozen=True, eq=False)
class Learner:
    """What the players know. `earlier` is the model before the last fit."""

    model: RackModel
    earlier: RackModel
    forgetting: float = 1.0
    spread_sd: float = Conditions.spread_sd
    turn_score: float = Conditions.turn_score

    @staticmethod
    def untrained(kinds: int) -> "Learner":
        return Learner(RackModel.untrained(kinds), RackModel.untrained(kinds))

    def conditions(self, values: Values, seed: int, stream: str) -> Conditions:
        return Conditions(tuple(map(float, values)), seed, stream, self.spread_sd, self.turn_score)

    def batch(
        self, label: str, values: Values, seed: int, games: int, given: LeaveTable | None
    ) -> Batch:
        """Self-play with the `given` leaves, or else the model's. The label picks the games."""
        leaves = self.model if given is None else given
        return Batch(label, self.conditions(values, seed, label), games, leaves, self.model)

    def learning(self, batch: Batch, all_games: bool = False) -> Batch:
        """The same batch, learned from. Fitting overlaps with the games that are not sampled."""
        least, most = _SAMPLED_GAMES
        sampled = min(batch.games, most if all_games else max(least, min(batch.games // 4, most)))
        return replace(batch, sampled=sampled, forgetting=self.forgetting)

    def taught(self, measured: Measurement, fitted: RackModel | None) -> "Learner":
        turn_score = measured.per_game("score") / measured.per_game("turns")
        if fitted is None:
            return replace(self, spread_sd=measured.spread_sd, turn_score=turn_score)
        return Learner(fitted, self.model, _LEAST_FORGETTING, measured.spread_sd, turn_score)

    def shifted(self, gains: Floats, shares: Floats) -> "Learner":
        """Ready for values under which each tile's bid is expected to change by `gains`."""
        size = float(shares @ gains**2) / (self.spread_sd / 20) ** 2
        forgetting = min(0.5, _LEAST_FORGETTING + size)
        return replace(self, model=self.model.shifted(gains), forgetting=forgetting)


def warm_up_length(given: LeaveTable | None) -> int:
    return len(_FROM_NOTHING if given is None else _PILOT)


def warm_up_batch(
    learner: Learner,
    step: int,
    values: Values,
    seed: int,
    given: LeaveTable | None,
    most: int | None,
) -> Batch:
    """Generation `step`, from 0, of at most `most` games. Past the warm-up they keep doubling."""
    schedule = _FROM_NOTHING if given is None else _PILOT
    games, forgetting = schedule[min(step, len(schedule) - 1)]
    if step >= len(schedule):
        games, forgetting = min(games << (step + 1 - len(schedule)), _SAMPLED_GAMES[1]), 0.01
    batch = learner.batch(f"warm-up {step + 1}", values, seed, min(games, most or games), given)
    return replace(learner.learning(batch, all_games=True), forgetting=forgetting)


def match_batch(
    label: str, values: Values, seed: int, games: int, first: Strategy, second: Strategy
) -> Batch:
    """Paired games: their number is rounded up to an even one."""
    conditions = Conditions(tuple(map(float, values)), seed, label)
    return Batch(label, conditions, games + games % 2, first, rival=second)
