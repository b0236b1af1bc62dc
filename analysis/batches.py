"""Batches of games to be played, and the players who learn from one batch to the next."""

from dataclasses import dataclass, field, replace

from analysis.bids import Measurement
from sim.formats.leaves import LeaveTable
from sim.leaves.model import RackModel
from sim.rules.ruleset import Floats, Values
from sim.selfplay.shard import Conditions, Extras

LeaveSource = RackModel | LeaveTable  # a model stands for the table that it expands to

# Players change a little with every fit, so each fit lets at least this much doubt return.
_LEAST_FORGETTING = 0.02
_MOST_FORGETTING = 0.5  # the shift by the predicted bids leaves most of the model right
# A batch's first quarter is sampled, within these limits. The fit then ends before the batch does,
# and the samples, some 160 bytes a game, stay small enough to commit.
_LEAST_SAMPLED, MOST_SAMPLED = 12_000, 100_000


@dataclass(frozen=True, eq=False)
class Batch:
    """With a `rival`, a match. Otherwise `model` measures luck, and is fitted anew to the first
    `sampled` games, after `forgetting` some of what it knew."""

    label: str
    conditions: Conditions
    games: int
    leaves: LeaveSource
    model: RackModel | None = None
    rival: LeaveSource | None = None
    sampled: int = 0
    forgetting: float = 0.0
    extras: Extras = field(default_factory=Extras)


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
        wanted = batch.games if all_games else max(_LEAST_SAMPLED, batch.games // 4)
        sampled = min(batch.games, wanted, MOST_SAMPLED)
        return replace(batch, sampled=sampled, forgetting=self.forgetting)

    def taught(self, measured: Measurement, fitted: RackModel | None) -> "Learner":
        turn_score = measured.per_game("score") / measured.per_game("turns")
        if fitted is None:
            return replace(self, spread_sd=measured.spread_sd, turn_score=turn_score)
        return Learner(fitted, self.model, _LEAST_FORGETTING, measured.spread_sd, turn_score)

    def shifted(self, gains: Floats, shares: Floats) -> "Learner":
        """Ready for values under which each tile's bid is expected to change by `gains`."""
        # A typical change of a twentieth of the spread's deviation, 5 points, is a new game.
        size = float(shares @ gains**2) / (self.spread_sd / 20) ** 2
        forgetting = min(_MOST_FORGETTING, _LEAST_FORGETTING + size)
        return replace(self, model=self.model.shifted(gains), forgetting=forgetting)


def match_batch(
    label: str, values: Values, seed: int, games: int, first: LeaveSource, second: LeaveSource
) -> Batch:
    """Paired games: their number is rounded up to an even one."""
    conditions = Conditions(tuple(map(float, values)), seed, label)
    return Batch(label, conditions, games + games % 2, first, rival=second)
