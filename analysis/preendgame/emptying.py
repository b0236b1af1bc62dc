"""A move that empties the bag, and so leads to one endgame for each draw.

A play-out misjudges such a move in much the same way in every deal, since it misses the same block
or the same set-up. So the deals without a look are moved by the mean *surprise* of the looks,
shrunk toward that of the other moves (a hierarchical normal model). The surprise may yet belong to
just the deals that were looked at, so half of what it changes counts as an error.
"""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from analysis.preendgame.analyst import Finding, logistic
from analysis.preendgame.prospect import LEAST_LOOKS, Guess, Prospect
from sim.constants import POINT

# From English endgames: the usual surprise, the deviation of moves' means and that within a move,
# and the scale of the logistic error that is left in a play-out.
_USUAL, _BETWEEN_MOVES, _BETWEEN_DEALS, _BLUR = -4 * POINT, 7 * POINT, 11 * POINT, 6 * POINT
_LARGEST = 3 * _BETWEEN_DEALS  # a surprise that lies further from the median counts as this
_MOST_LOOKS = 50  # the deals that are looked at are the close ones, so more tell little of the rest
_DOUBTFUL = 0.02  # the least chance of the other result, for a deal to be worth more work


class Emptying(Prospect):
    can_be_proven, most_error, least_error, shared_error = True, 0.03, 0.015, 2 * POINT
    _mean = _trust = 0.0  # the mean surprise of its looks, and the weight of that

    def learn(self, deal: int, found: Finding) -> None:
        super().learn(deal, found)
        if len(surprises := (self.looked - self.played)[~self.is_unseen]):
            middle = np.median(surprises)
            self._mean = float(np.clip(surprises, middle - _LARGEST, middle + _LARGEST).mean())
            variance = _BETWEEN_DEALS**2 * (1 / len(surprises) + 1 / _MOST_LOOKS)
            self._trust = _BETWEEN_MOVES**2 / (_BETWEEN_MOVES**2 + variance)

    @classmethod
    def usual(cls, prospects: Sequence[Self]) -> float:
        """That of other positions counts as one more move."""
        total = _USUAL + sum(one._trust * one._mean for one in prospects)
        return total / (1 + sum(one._trust for one in prospects))

    def guess(self, usual: float) -> Guess:
        spreads = self.played + usual + self._trust * (self._mean - usual)
        doubt = _BETWEEN_MOVES * math.sqrt(1 - self._trust)
        unseen = self.draws.chances * self.is_unseen
        swing = logistic((spreads + doubt) / _BLUR) - logistic((spreads - doubt) / _BLUR)
        wins = logistic(spreads / _BLUR)
        shifted = abs(float(unseen @ (wins - logistic(self.played / _BLUR))))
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
