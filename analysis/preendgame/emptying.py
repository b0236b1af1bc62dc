"""A move that empties the bag, and so leads to one endgame for each draw.

A play-out misjudges such a move in much the same way in every deal, since it misses the same block
or the same set-up. So the deals without a look are moved by the mean *surprise* of the looks,
shrunk toward that of the other moves (a hierarchical normal model). The surprise may yet belong to
just the deals that were looked at, so half of what it changes in the chance counts as an error.

Most looks go to the close deals, which tell who wins. They would mislead about the spread, which
in the end goes by a *sample* of deals from the whole range.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from analysis.preendgame.analyst import Finding, logistic
from analysis.preendgame.prospect import LEAST_LOOKS, Guess, Prospect
from sim.constants import POINT
from sim.rules.ruleset import Floats

# From English endgames: the usual surprise, the deviation of moves' means and that within a move,
# and the scale of the logistic error that is left in a play-out.
_USUAL, _BETWEEN_MOVES, _BETWEEN_DEALS, _BLUR = -4 * POINT, 7 * POINT, 11 * POINT, 6 * POINT
_LARGEST = 3 * _BETWEEN_DEALS  # a surprise that lies further from the median counts as this
_MOST_LOOKS = 50  # the deals that are looked at are the close ones, so more tell little of the rest
_QUANTILES = (np.arange(6) + 0.5) / 6  # of the play-outs, at which the sample is taken
_DOUBTFUL = 0.02  # the least chance of the other result, for a deal to be worth more work


class Emptying(Prospect):
    can_be_proven, most_error, least_error, shared_error = True, 0.03, 0.015, 2 * POINT
    # For the close deals and then for the sample: the mean surprise, and the weight of that.
    _means, _trusts = np.zeros(2), np.zeros(2)
    _has_sample = False
    _extra: Sequence[int] = ()  # the deals that were looked at only for the sample

    @cached_property
    def _is_sampled(self) -> NDArray[np.bool_]:
        order = np.argsort(self.played, kind="stable")
        places = np.searchsorted(self.draws.chances[order].cumsum(), _QUANTILES)
        return np.isin(np.arange(len(order)), order[places])

    def learn(self, deal: int, found: Finding) -> None:
        super().learn(deal, found)
        close, sample = ~self.is_unseen, ~self.is_unseen & self._is_sampled & self._has_sample
        close[list(self._extra)] = False
        parts = (_weighed((self.looked - self.played)[deals]) for deals in (close, sample))
        self._means, self._trusts = np.array(list(parts)).T

    @classmethod
    def usual(cls, prospects: Sequence[Self]) -> float:
        """That of other positions counts as one more move."""
        total = _USUAL + sum(one._trusts[0] * one._means[0] for one in prospects)
        return float(total / (1 + sum(one._trusts[0] for one in prospects)))

    def sample(self) -> list[int]:
        if self._has_sample:
            return []
        self._has_sample = True
        self._extra = np.flatnonzero(self._is_sampled & self.is_unseen).tolist()
        return list(self._extra)

    def guess(self, usual: float) -> Guess:
        close = self.played + usual + self._trusts[0] * (self._means[0] - usual)
        spreads = self.played + self._means[1] if self._trusts[1] else close
        doubt = _BETWEEN_MOVES * math.sqrt(1 - self._trusts[0])
        unseen, wins = self.draws.chances * self.is_unseen, logistic(close / _BLUR)
        swing = logistic((close + doubt) / _BLUR) - logistic((close - doubt) / _BLUR)
        shifted = float(unseen @ (wins - logistic(self.played / _BLUR)))
        error = math.hypot(float(unseen @ swing), shifted) / 2
        return Guess(wins, spreads, error, doubt * float(unseen.sum()) + POINT)

    def in_doubt(self, usual: float) -> list[int]:
        """A deal that is still close after its look is worth a first attempt at a proof."""
        wins = self.wins(self.guess(usual))
        doubts = np.minimum(wins, 1 - wins)
        is_due = (self.is_unseen | (self.is_open & (self.attempts == 0))) & (doubts > _DOUBTFUL)
        if self.looks < LEAST_LOOKS:
            is_due |= self.is_unseen
        order = np.argsort(-doubts * self.draws.chances, kind="stable")
        return list(order[is_due[order]].tolist())


def _weighed(surprises: Floats) -> tuple[float, float]:
    """Their mean, and its weight against the other moves'."""
    if not len(surprises):
        return 0.0, 0.0
    middle = np.median(surprises)
    mean = float(np.clip(surprises, middle - _LARGEST, middle + _LARGEST).mean())
    variance = _BETWEEN_DEALS**2 * (1 / len(surprises) + 1 / _MOST_LOOKS)
    return mean, _BETWEEN_MOVES**2 / (_BETWEEN_MOVES**2 + variance)
