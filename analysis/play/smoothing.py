"""Where, and how far, a narrow win counts only in part (docs/method.md).

That takes a third off the variance of a bid by wins, but moves it a little toward the bid by
spread. So it is kept to games in which the final spread varies smoothly across a tie.
"""

from dataclasses import replace

from analysis.play.batches import Batch
from sim.game import Game
from sim.players import stand_in

_WIDEST = 0.6  # bandwidth, in deviations of the spread. A bid then moves by a tenth of the way
# It is narrower for fewer tiles, whose spread is less nearly normal. It is also narrower for more
# games, so that the bias, which goes as its fourth power, falls with the standard error.
_TILES, _GAMES = 100, 100_000


def can_smooth(game: Game) -> bool:
    """Slow players go by the score, and so may one of the user's own. With more than two seats,
    the two kinds of bid lie too far apart."""
    return game.rules.seats == 2 and not game.program and stand_in(game.player) == game.player


def smoothed(batch: Batch, game: Game) -> Batch:
    """The same games."""
    if not can_smooth(game):
        return batch
    length = min(game.rules.tiles_in_play / _TILES, 1)
    bandwidth = _WIDEST * length**0.5 * min(_GAMES / batch.games, 1) ** (1 / 8)
    return replace(batch, conditions=replace(batch.conditions, smoothing=bandwidth))
