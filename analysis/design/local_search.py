"""The search for a design: which trial is best so far, and which comes next.

    values only -> each blank rule -> one change at a time -> values again -> anything goes

Each change is made to the *leader*, the trial with the least cost. A leader may miss a limit, so
that the search can pass through such sets. The *winner* may not.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from analysis.design import trials as trial_steps
from analysis.design.changes import RETUNE, Change, blank_rules, changes, nearest
from analysis.design.limits import Limit
from analysis.design.space import Space
from analysis.design.trials import Trial

# What a change must buy, as a share of luck, so that the set stays as like itself as it can: for
# each tile swapped, for each new rule, for a game without blanks, and for values that are higher or
# lower by a factor of e. All are set by hand.
_SWAP_COST, _RULE_COST, _NO_BLANKS_COST, _TOTAL_COST = 0.001, 0.001, 0.005, 0.01
_MISS_COST = 0.5  # missing 1% of the bingos is as bad as 0.5% of luck
MARGIN = 0.015  # inside each limit, so that fresh games do not fall outside it
_WILD_SHARE, _FEWEST_WITH_WILD = 1 / 8, 4  # of the trials
_AFTER_FAILURE, _AFTER_SUCCESS = 0.25, 1.5  # what a change's promise is multiplied by
_PATIENCE = 10  # changes in a row that fail, before the search gives up
_KEPT = 3  # of the best trials keep their leaves


@dataclass(frozen=True, eq=False)
class LocalSearch:
    """`trials` have all ended. They go by their place there, and `root` is -1."""

    space: Space
    limits: list[Limit]
    root: Trial
    trials: tuple[Trial, ...]

    def at(self, number: int) -> Trial:
        return self.root if number < 0 else self.trials[number]

    def luck(self, number: int) -> float:
        return self.at(number).measured["luck_share"]

    def miss(self, number: int, margin: float = MARGIN) -> float:
        return sum(limit.miss(self.at(number).measured, margin) for limit in self.limits)

    def cost(self, number: int) -> float:
        plan, start = self.at(number).plan, self.space.start
        scale = abs(math.log(max(plan.total, 1) / max(start.total, 1)))
        rules = plan.is_dealt + (plan.penalty > 0)
        changed = _SWAP_COST * self.space.swaps(plan.counts) + _RULE_COST * rules
        changed += _NO_BLANKS_COST * (plan.counts[-1] == 0 < start.counts[-1])
        return self.luck(number) + changed + _TOTAL_COST * scale + _MISS_COST * self.miss(number)

    @property
    def standing(self) -> list[int]:
        """All but those whose values were tuned again, which also measured them again."""
        retuned = {trial.parent for trial in self.trials if trial.change == RETUNE}
        return [number for number in range(len(self.trials)) if number not in retuned]

    def allowed(self) -> list[int]:
        tame = (number for number in self.standing if not self.trials[number].is_wild)
        return [number for number in tame if self.space.allows(self.trials[number].plan)]

    @property
    def wild(self) -> list[int]:
        """The trials of "anything goes", the least lucky first."""
        return sorted((n for n, trial in enumerate(self.trials) if trial.is_wild), key=self.luck)

    def ranking(self, margin: float = MARGIN) -> list[int]:
        """The allowed trials: those within the limits first, the winner ahead."""
        return sorted(self.allowed(), key=lambda n: (self.miss(n, margin), self.cost(n)))

    def _parents(self, numbers: Iterable[int]) -> list[int]:
        return [number for number in numbers if self.trials[number].learner]

    def following(self) -> Trial | None:
        """The next trial, begun. None if the search is over."""
        budget = self.space.settings.trials
        wild = max(int(budget * _WILD_SHARE), budget >= _FEWEST_WITH_WILD)
        if not self.wild and (trial := self._tame(budget - wild)):
            return trial
        if len(self.wild) >= wild:
            return None
        if not self.wild:
            winner = self._parents(self.ranking())[0]
            return self._begun(winner, Change("any values", self.trials[winner].plan), is_wild=True)
        change = self._best(self.wild[0], is_wild=True)
        return self._begun(self.wild[0], change, is_wild=True) if change else None

    def _tame(self, budget: int) -> Trial | None:
        done = len(self.trials)
        if not done and budget > 1:
            return self._begun(-1, Change("start", self.space.start))
        if not self.allowed():
            return self.nearest()
        if done < budget - 1:
            if rule := self._best(self._first, is_opening=True):
                return self._begun(self._first, rule)
            leader = min(self._parents(self.allowed()), key=self.cost)
            if done - leader <= _PATIENCE and (change := self._best(leader)):
                return self._begun(leader, change)
        winner = self._parents(self.ranking())[0]
        if done < budget and self.trials[winner].change != RETUNE:
            return self._begun(winner, Change(RETUNE, self.trials[winner].plan))
        return None

    @property
    def _first(self) -> int:
        """The first trial that the designer allows: that of the values alone, or the next."""
        return 0 if self.space.allows(self.space.start) or len(self.trials) == 1 else 1

    def nearest(self) -> Trial:
        """A trial, begun, of the allowed plan that is nearest to the last one."""
        last = len(self.trials) - 1
        return self._begun(last, Change("allowed", nearest(self.space, self.at(last))))

    def _begun(self, parent: int, change: Change, is_wild: bool = False) -> Trial:
        terms = parent, change.plan, change.name, is_wild
        return trial_steps.begin(self.space, self.at(parent), *terms)

    def _best(self, parent: int, is_wild: bool = False, is_opening: bool = False) -> Change | None:
        """The most promising change that is allowed and has not been tried."""
        trial, tried = self.trials[parent], {trial.plan for trial in self.trials}
        shortfall = 0.0 if is_wild else _MISS_COST * self.miss(parent)
        offered = (
            blank_rules(self.space, trial)
            if is_opening
            else changes(self.space, trial, shortfall, is_wild)
        )
        fresh = [
            change
            for change in offered
            if self.space.allows(change.plan, is_wild)
            and (change.plan not in tried or RETUNE == change.name != trial.change)
            and not (is_wild and change.name == RETUNE)
        ]
        return max(fresh, key=lambda c: c.promise * self._record(c.name), default=None)

    def _record(self, name: str) -> float:
        """How well changes of this name have done."""
        record = 1.0
        for number, trial in enumerate(self.trials):
            if trial.change == name:
                judge = self.luck if trial.is_wild else self.cost
                is_success = name != RETUNE and judge(number) < judge(trial.parent)
                record = _AFTER_SUCCESS if is_success else record * _AFTER_FAILURE
        return record

    def pruned(self) -> tuple[Trial, ...]:
        """The trials, without the leaves of those from which no other will start."""
        kept = {
            *sorted(self.allowed(), key=self.cost)[:_KEPT],
            *self.ranking()[:1],
            *self.wild[:1],
            self._first,
            len(self.trials) - 1,
        }
        return tuple(
            t if n in kept else replace(t, learner=None) for n, t in enumerate(self.trials)
        )
