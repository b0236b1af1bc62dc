"""A static game, with its ending played twice.

Much of the chance in who wins lies in the last draws, where no forecast is any good. So the
game branches there, once with the bag shuffled anew. Both branches are fair games, and the mean
of their reduced series has the same expectation as either. The second ending counts nowhere else.
"""

import numpy as np

from sim.constants import MAX_KINDS
from sim.jit import Record, kernel, record_type
from sim.jit.scalar import copy_record, scramble
from sim.search import codes
from sim.search.state import LANES, SQUARES
from sim.selfplay.bag import bag_size, reshuffle
from sim.selfplay.game import GAME, choose_move, make_move
from sim.selfplay.tally import REDUCED_SPREAD, REDUCED_WIN

_LAST_TILES = 6  # the game branches at the first draw that leaves no more than these

BRANCH = record_type(
    squares=(SQUARES, LANES),
    game=GAME,
    reduced=(np.float64, 2, MAX_KINDS),  # the second ending's series
    density=np.float64,
)


@kernel
def play_static_game(engine: Record, game: Record, branch: Record) -> None:
    has_branched = False
    while not game.is_over:
        move, score = choose_move(engine, game)
        left = bag_size(game.bag) - codes.count_of(move)
        if 0 < left <= _LAST_TILES and not has_branched and not game.is_paired:
            _play_second_ending(engine, game, branch, move, score)
            has_branched = True
        make_move(engine, game, move, score)
    series = game.ledger.series
    if has_branched:
        game.ledger.density = (game.ledger.density + branch.density) / 2
    for tile in range(MAX_KINDS if has_branched else 0):
        series[REDUCED_WIN, tile] = (series[REDUCED_WIN, tile] + branch.reduced[0, tile]) / 2
        series[REDUCED_SPREAD, tile] = (series[REDUCED_SPREAD, tile] + branch.reduced[1, tile]) / 2


@kernel
def _play_second_ending(
    engine: Record, game: Record, branch: Record, move: int, score: int
) -> None:
    """Play the game out from this move, and then take it all back."""
    board = engine.board
    copy_record(branch.game, game)
    for lane in range(LANES):
        copy_record(branch.squares[lane], board.squares[lane])
    board.touched = 0
    reshuffle(game.bag, scramble(game.bag.random.seed, -2))
    make_move(engine, game, move, score)
    while not game.is_over:
        move, score = choose_move(engine, game)
        make_move(engine, game, move, score)
    for tile in range(MAX_KINDS):
        branch.reduced[0, tile] = game.ledger.series[REDUCED_WIN, tile]
        branch.reduced[1, tile] = game.ledger.series[REDUCED_SPREAD, tile]
    branch.density = game.ledger.density
    copy_record(game, branch.game)
    board.stale |= board.touched
    for lane in range(LANES):
        if board.stale >> lane & 1:
            copy_record(board.squares[lane], branch.squares[lane])
