"""Horvitz-Thompson sampling, to measure a slow player with few of her games (docs/method.md).

A quick *stand-in* plays every deal. The slow player *replays* it with a chance p, which is highest
where that game was close. With A for a figure of the stand-in's game and B for hers, it counts as

    A                      if it is not replayed
    A + (B - A) / p        if it is

Whatever A is, the mean of that is B's. The better A predicts B, the less noise it has. The slow
players are for two seats alone.

Much of that noise falls on *spent* tiles: kinds that were all played before the two games diverged.
Who drew those hardly affects how the endings differ. So their part is also summed by itself, and
the search for values leaves it out. Reported bids always include it.
"""

import numpy as np
from numpy.typing import NDArray

from sim.constants import KINDS, POINT
from sim.jit import Struct, address, inline, kernel, struct_type
from sim.jit.floats import add_scaled
from sim.jit.scalar import scramble
from sim.play.bag import RANDOM, below
from sim.play.state import spread
from sim.play.win_model import win_chance
from sim.rules.ruleset import Rules
from sim.search.codes import EXCHANGE, tiles_of
from sim.selfplay.tally import REDUCED_WIN, SURPRISE, Tally

_STREAM = -3  # of the game's seed. The ghosts have another
_CHANCES = 1 << 15  # p is a whole number of these, so that its weight is exact
# In deviations of the spread. They affect precision alone, and were fitted to pairs of games.
_BLUR = 0.35  # how far a replay's spread lies from the first game's
_WIDTH = 0.6  # the spread at which p is half its peak
MEAN_SHARE = 0.49  # the mean of p over a normal spread, as a share of its peak

Flags = NDArray[np.bool_]
REPLAYS = struct_type(
    peak=np.float64,  # p for a tie; 0 where nothing is replayed
    spread_sd=np.float64,
    random=RANDOM,
    weight=np.float64,  # 1 / p, for the last game that was picked
    aside=np.int64,  # the address of the SUMS that take that game
)


def set_up(replays: Struct, share: float, spread_sd: float, aside: Tally) -> None:
    replays["peak"], replays["spread_sd"] = share / MEAN_SHARE, spread_sd
    replays["aside"] = address(aside.flat)


@inline
def reseed(replays: Struct, seed: int) -> None:
    replays.random.seed, replays.random.steps = scramble(seed, _STREAM), 0


@kernel
def pick(replays: Struct, ledger: Struct, game: Struct) -> bool:
    """Whether this game of the stand-in's is to be replayed. Either way, its win or loss in the
    ledger is replaced by the chance of winning given its spread, which predicts a replay better."""
    if not replays.peak:
        return False
    lead = spread(game) / POINT / replays.spread_sd
    change = win_chance(lead, _BLUR) - 0.5 - 0.5 * np.sign(lead)
    for seat in range(2):
        series = ledger.seat_series[seat]
        add_scaled(series[REDUCED_WIN], series[SURPRISE], change * (1 - 2 * seat))
    chances = min(1 + int(_CHANCES * replays.peak / (1 + (lead / _WIDTH) ** 2)), _CHANCES)
    if below(replays.random, _CHANCES) >= chances:
        return False
    replays.weight = _CHANCES / chances
    return True


def spent_tiles(rules: Rules, first: NDArray[np.void], again: NDArray[np.void]) -> Flags:
    """From the two games' turns: the kinds that were all on the board before the games parted."""
    moves = [log["move"][: min(len(first), len(again))] for log in (first, again)]
    shared = moves[0][np.logical_and.accumulate(moves[0] == moves[1])]
    plays, kinds = shared[shared < rules.shape.of(EXCHANGE)].tolist(), rules.shape.of(KINDS)
    placed = [tile for move in plays for tile in tiles_of(move, rules)]
    counts = np.pad(rules.tiles.counts, (0, kinds - rules.tiles.kinds))
    return np.asarray(np.bincount(placed, minlength=kinds) == counts)


def add_pair(total: Tally, first: Tally, again: Tally, weight: float, is_spent: Flags) -> None:
    """Add one deal, from the tallies of its two games."""
    change = Tally(again.flat - first.flat)
    change.sums["usage"] = 0  # the Jacobian is the stand-in's
    sums, moved = total.sums, change.sums
    total.flat[:] += first.flat + weight * change.flat
    sums["replays"] += 1
    # Standard errors need (A + w (B - A))^2. That is w (w - 1) (B - A)^2 more than was just added.
    more, series = weight * (weight - 1), moved["series"][:SURPRISE]
    sums["series_products"][:SURPRISE] += more * series[:, :, None] * series[:, None, :]
    sums["density_squared"] += more * moved["density"] ** 2
    sums["stage_spread_squared"] += more * moved["stage_spread"].sum(axis=0) ** 2
    spent = weight * moved["series"] * is_spent
    sums["spent"] += spent, spent * (spent + 2 * first.sums["series"])
