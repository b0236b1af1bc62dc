"""Where, and how far, a narrow win counts only in part (docs/method.md).

That takes a third off the variance of a bid by wins, and leaves its mean as it is if the final
spread is normal. So it is kept to games in which that nearly holds, and a tie is near the middle.
"""

from dataclasses import replace

import numpy as np

from analysis.play.batches import Batch
from sim.game import Game
from sim.players import stand_in

_WIDEST = 1.0  # bandwidth, in deviations of the spread. A wider one gains only 2% more
# It is narrower for fewer tiles, whose spread is less nearly normal. It is also narrower for more
# games, so that any bias, which goes as its fourth power, falls with the standard error.
_TILES, _GAMES = 100, 100_000
# In mean tile values, so 75 and 37 points in English. With a larger bonus the spreads come in
# lumps, a bingo apart: at 150, smoothing would move the Q's bid by 0.6.
_MOST_BONUS, _MOST_KOMI = 40.5, 20


def can_smooth(game: Game) -> bool:
    """Slow players go by the score, and so may one of the user's own. With more than two seats,
    the two kinds of bid lie too far apart."""
    rules = game.rules
    if rules.seats > 2 or game.program or stand_in(game.player) != game.player:
        return False
    value = float(np.average(np.abs(game.values), weights=rules.tiles.counts))
    is_even = 0 <= sum(rules.komi) <= _MOST_KOMI * value
    return is_even and abs(rules.bingo_bonus) <= _MOST_BONUS * value


def smoothed(batch: Batch, game: Game) -> Batch:
    """The same games."""
    if not can_smooth(game):
        return batch
    length = min(game.rules.tiles_in_play / _TILES, 1)
    bandwidth = _WIDEST * length * min(_GAMES / batch.games, 1) ** (1 / 8)
    return replace(batch, conditions=replace(batch.conditions, smoothing=bandwidth))
