"""Antithetic variates: a close game's ending is played twice, once with the bag in reverse.

Much of the chance in who wins lies in the last draws, where no forecast is any good. So a close
game branches there: it is first played out with the bag in reverse, and then taken back and played
out for real. Two seats draw from opposite ends, so each gets the tiles that the other really does.

A shuffled bag in reverse is just as well shuffled, and whether to branch is settled before either
ending is seen. So the mean of the two endings' reduced series has the same expectation as the real
one's. The second ending counts nowhere else.
"""

import numpy as np

from sim.constants import KINDS, SEATS
from sim.jit import Array, Struct, inline, kernel, struct_type
from sim.jit.scalar import copy_struct, scramble
from sim.play.bag import bag_size
from sim.play.state import GAME_STATE
from sim.search import codes
from sim.search.state import FOUND, LANES, SQUARES
from sim.selfplay.recorders.hooks import RECORDERS
from sim.selfplay.recorders.ledger import LEDGER, foreseen_gap
from sim.selfplay.tally import REDUCED_SPREAD, REDUCED_WIN

# The game branches at the first draw that leaves no more than so many tiles, if its forecast is
# then within so many of the spread's deviations of a tie. They give the least error in a given
# time. With 7 and 0.5, games are 6% quicker, but the variance of a bid is 15% higher.
_LAST_TILES, _CLOSE = 14, 0.7
_STREAM = -2  # of the ghosts' seed, so that the two endings have different ghosts
_NOT_YET, _UNDER_WAY, _TAKEN_BACK, _DECIDED = range(4)

BRANCH = struct_type(
    # The point to return to, and the move that had just been made.
    squares=(SQUARES, LANES),
    recorders=RECORDERS,
    game=GAME_STATE,
    move=np.int64,
    reply=FOUND,  # the next move, which is the same in both: its player cannot see the draw
    ledger=LEDGER,  # as the second ending left it
    stage=np.int64,
    is_wanted=np.int64,
)


@inline
def begin_if_due(
    branch: Struct, engine: Struct, game: Struct, recorders: Struct, move: int
) -> None:
    """Call this between a move and its draw. The ledger's last forecast then knows the racks."""
    left, draw = bag_size(game.bag) - codes.count_of(move), recorders.ledger.draw
    if not (0 < left <= _LAST_TILES and branch.stage == _NOT_YET and branch.is_wanted):
        return
    if foreseen_gap(draw) > _CLOSE * recorders.ledger.spread_sd:
        branch.stage = _DECIDED
        return
    branch.stage, branch.move = _UNDER_WAY, move
    copy_struct(branch.game, game)
    copy_struct(branch.recorders, recorders)
    for lane in range(LANES):
        copy_struct(branch.squares[lane], engine.board.squares[lane])
    engine.board.touched = 0
    bag = game.bag
    for place in range(bag.front, bag.back):
        bag.tiles[place] = branch.game.bag.tiles[bag.front + bag.back - 1 - place]
    recorders.ghosts.random.seed = scramble(recorders.ghosts.random.seed, _STREAM)


@inline
def keep_reply(branch: Struct, game: Struct, chosen: Struct) -> None:
    if branch.stage == _UNDER_WAY and game.turns == branch.game.turns:
        copy_struct(branch.reply, chosen)


@inline
def recall_reply(branch: Struct, game: Struct, chosen: Struct) -> bool:
    """Whether the move to choose is known from the second ending. If so, it is put in `chosen`."""
    is_known: bool = branch.stage == _TAKEN_BACK and game.turns == branch.game.turns
    if is_known:
        copy_struct(chosen, branch.reply)
    return is_known


@kernel
def take_back(branch: Struct, engine: Struct, game: Struct, recorders: Struct) -> bool:
    """If the ending just played was the second, return to before the first draw, and say so."""
    if branch.stage != _UNDER_WAY:
        return False
    branch.stage = _TAKEN_BACK
    copy_struct(branch.ledger, recorders.ledger)
    copy_struct(recorders, branch.recorders)
    copy_struct(game, branch.game)
    board = engine.board
    board.stale |= board.touched
    for lane in range(LANES):
        if board.stale >> lane & 1:
            copy_struct(board.squares[lane], branch.squares[lane])
    return True


@kernel
def merge(branch: Struct, ledger: Struct) -> None:
    """Once the real ending is over too, take the mean of the two."""
    if branch.stage == _TAKEN_BACK:
        ledger.density = (ledger.density + branch.ledger.density) / 2
        ledger.slope = (ledger.slope + branch.ledger.slope) / 2
        _average(ledger.horizon.beyond, branch.ledger.horizon.beyond)
        for seat in range(SEATS):
            for series in (REDUCED_WIN, REDUCED_SPREAD):
                _average(ledger.seat_series[seat, series], branch.ledger.seat_series[seat, series])
    branch.stage = _NOT_YET


@inline
def _average(real: Array, second: Array) -> None:
    for tile in range(KINDS):
        real[tile] = (real[tile] + second[tile]) / 2
