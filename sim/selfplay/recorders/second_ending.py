"""Playing a game's ending twice.

Much of the chance in who wins lies in the last draws, where no forecast is any good. So the
game branches there: it is first played out with the bag shuffled anew, and then taken back and
played out for real. Both branches are fair games, and the mean of their reduced series has the
same expectation as either. The second ending counts nowhere else.
"""

import numpy as np

from sim.constants import MAX_KINDS
from sim.jit import Record, inline, kernel, record_type
from sim.jit.scalar import copy_record, scramble
from sim.play.bag import bag_size, reshuffle
from sim.play.state import GAME_STATE
from sim.search import codes
from sim.search.state import LANES, SQUARES
from sim.selfplay.recorders.hooks import RECORDERS
from sim.selfplay.recorders.ledger import LEDGER
from sim.selfplay.tally import REDUCED_SPREAD, REDUCED_WIN

# The game branches at the first draw that leaves no more than these. With fewer than a rack in the
# bag no one can exchange, so the ending is a few turns: about a tenth of a game's time.
_LAST_TILES = 6
_STREAM = -2  # of the game's seed. The bag takes the positive ones, and the ghosts -1
_NOT_YET, _UNDER_WAY, _TAKEN_BACK = range(3)

BRANCH = record_type(
    # The point to return to, and the move that had been chosen there.
    squares=(SQUARES, LANES),
    recorders=RECORDERS,
    game=GAME_STATE,
    move=np.int64,
    score=np.int64,
    ledger=LEDGER,  # as the second ending left it
    stage=np.int64,
    is_wanted=np.int64,
)


@inline
def begin_if_due(
    branch: Record, engine: Record, game: Record, recorders: Record, move: int, score: int
) -> None:
    """Call this with a move that is chosen, but not yet made."""
    left = bag_size(game.bag) - codes.count_of(move)
    if 0 < left <= _LAST_TILES and branch.stage == _NOT_YET and branch.is_wanted:
        branch.stage, branch.move, branch.score = _UNDER_WAY, move, score
        copy_record(branch.game, game)
        copy_record(branch.recorders, recorders)
        for lane in range(LANES):
            copy_record(branch.squares[lane], engine.board.squares[lane])
        engine.board.touched = 0
        reshuffle(game.bag, scramble(game.bag.random.seed, _STREAM))


@kernel
def take_back(branch: Record, engine: Record, game: Record, recorders: Record) -> bool:
    """If the ending just played was the second, return to before `branch.move`, and say so."""
    if branch.stage != _UNDER_WAY:
        return False
    branch.stage = _TAKEN_BACK
    copy_record(branch.ledger, recorders.ledger)
    copy_record(recorders, branch.recorders)
    copy_record(game, branch.game)
    board = engine.board
    board.stale |= board.touched
    for lane in range(LANES):
        if board.stale >> lane & 1:
            copy_record(board.squares[lane], branch.squares[lane])
    return True


@kernel
def merge(branch: Record, ledger: Record) -> None:
    """Once the real ending is over too, take the mean of the two."""
    if branch.stage == _TAKEN_BACK:
        ledger.density = (ledger.density + branch.ledger.density) / 2
        for seat in range(2):
            for series in (REDUCED_WIN, REDUCED_SPREAD):
                real, second = (
                    ledger.seat_series[seat, series],
                    branch.ledger.seat_series[seat, series],
                )
                for tile in range(MAX_KINDS):
                    real[tile] = (real[tile] + second[tile]) / 2
    branch.stage = _NOT_YET
