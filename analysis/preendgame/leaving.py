"""A move that leaves tiles in the bag, so that the opponent has a choice to make in the dark.

In a look she may choose another reply than in the play-out, and the deal can then end quite
otherwise. So the deals are split into those that the play-out won and those that it lost, and the
looks are a random sample of each (stratified sampling). In each, the share of deals that *flip* is
shrunk toward that of the other moves. Flips to a result are the more common, the more often the
play-outs have that result.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from analysis.preendgame.analyst import BLUR, Finding, logistic
from analysis.preendgame.prospect import LEAST_LOOKS, Guess, Prospect
from sim.constants import POINT
from sim.rules.ruleset import Floats

# All by hand. Pairs are for the won deals and then the lost.
_USUAL_RATES, _USUAL_WEIGHT = np.array([0.4, 0.15]), 4  # flips, as a share of the other result's
_LEAST_OTHER = np.array([0.2, 0.0])  # she may have a defence that no play-out has found
_PRIOR_LOOKS = 8  # for which the other moves count
_SURPRISE, _SURPRISE_SD = -8 * POINT, 30 * POINT  # in the spread of one deal
# From equilibria: by which her best reply beats those that a look tries, and the error in that.
_MISSED, _SHARED = 4.0 * POINT, 4.0 * POINT
_DOUBTFUL = 0.01  # the least error in the chance that is worth more looks


class Leaving(Prospect):
    can_be_proven, most_error, least_error = False, 0.09, 0.02
    shared_error, _missed = _SHARED, _MISSED

    def learn(self, deal: int, found: Finding) -> None:
        super().learn(deal, found)
        self.looked[deal] -= self._missed

    def allow_for(self, gap: float) -> None:
        """They go too far, since the opponent's best of several replies draws on the deal."""
        super().allow_for(gap)
        missed = (_MISSED + gap) / 2
        self.looked[~self.is_unseen] += self._missed - missed
        self._missed = missed

    @cached_property
    def _played_wins(self) -> Floats:
        return logistic(self.played / BLUR)

    @cached_property
    def _strata(self) -> NDArray[np.bool_]:
        return np.array([self.played > 0, self.played <= 0])

    @cached_property
    def _other_result(self) -> Floats:
        won = float(self.draws.chances @ self._played_wins)
        return np.asarray(np.maximum([1 - won, won], _LEAST_OTHER))

    def _flips(self) -> tuple[Floats, Floats]:
        """In each stratum, and its looks."""
        seen = self._strata & ~self.is_unseen
        return seen @ (self._played_wins - self.looked_wins) * [1, -1], seen.sum(axis=1)

    @classmethod
    def usual(cls, prospects: Sequence[Self]) -> Floats:
        flips, exposure = _USUAL_RATES * _USUAL_WEIGHT, np.full(2, float(_USUAL_WEIGHT))
        for one in prospects:
            own, looks = one._flips()
            flips, exposure = flips + own, exposure + looks * one._other_result
        return np.asarray(np.maximum(flips / exposure, 0))

    def _shares(self, usual: Floats) -> tuple[Floats, Floats]:
        """Of the deals that flip in each stratum, and the error that this makes in the chance."""
        flips, looks = self._flips()
        expected = np.minimum(usual * self._other_result, 1)
        shares = np.clip((flips + _PRIOR_LOOKS * expected) / (looks + _PRIOR_LOOKS), 0, 1)
        unseen = (self._strata & self.is_unseen) @ self.draws.chances
        return shares, unseen * np.sqrt(shares * (1 - shares) / (looks + _PRIOR_LOOKS))

    def guess(self, usual: Floats) -> Guess:
        (down, up), errors = self._shares(usual)
        wins = np.clip(self._played_wins + np.where(self._strata[0], -down, up), 0, 1)
        seen = self._strata & ~self.is_unseen
        looks = seen.sum(axis=1) + _PRIOR_LOOKS
        surprises = (seen @ (self.looked - self.played) + _PRIOR_LOOKS * _SURPRISE) / looks
        unseen = (self._strata & self.is_unseen) @ self.draws.chances
        spread_error = _SURPRISE_SD * math.hypot(*unseen / np.sqrt(looks)) + 3 * POINT
        return Guess(
            wins, self.played + surprises @ self._strata, math.hypot(*errors), spread_error
        )

    def in_doubt(self, usual: Floats) -> list[int]:
        """Each stratum gets looks in proportion to the error that it makes."""
        errors, turns = self._shares(usual)[1], np.zeros(len(self.played))
        if math.hypot(*errors) < _DOUBTFUL and self.looks >= LEAST_LOOKS:
            return []
        order = np.random.default_rng(0).permutation(len(self.played))
        order = order[self.is_unseen[order]]
        for stratum, error in zip(self._strata, errors, strict=True):
            deals = order[stratum[order]]
            turns[deals] = np.arange(1, len(deals) + 1) / (error + _DOUBTFUL)
        return list(order[np.argsort(turns[order], kind="stable")].tolist())
