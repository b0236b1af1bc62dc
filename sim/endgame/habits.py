"""The play that last served a hand. A player far ahead tries it again before listing any.

Answering alike also lets the other side's plays transpose.
"""

from sim.constants import BOARD_SIZE
from sim.endgame.ceilings import covered
from sim.endgame.state import HABITS, NO_MOVE
from sim.endgame.table import hand_hash
from sim.jit import Record, inline, kernel
from sim.jit.scalar import highest_bit, lowest_bit, scramble
from sim.search import codes
from sim.search.board import block_start, next_empty


@inline
def habit_of(solver: Record, hand: Record) -> Record:
    return solver.habits[hand_hash(0, hand) & (HABITS - 1)]


@kernel
def _setting(engine: Record, hand: Record, move: int) -> int:
    """A hash of all that makes the play legal and decides its score."""
    squares, tiles = engine.board.squares[codes.lane_of(move)], covered(engine, move)
    key = hand_hash(tiles, hand)
    start = block_start(squares.occupied, lowest_bit(tiles))
    for square in range(
        start, min(next_empty(squares.occupied, highest_bit(tiles) + 1), BOARD_SIZE)
    ):
        if tiles >> square & 1:
            across = squares.cross_sum[square] << 1 | squares.crossed >> square & 1
            key = scramble(key, across << 32 ^ squares.pattern[square])
        else:
            key = scramble(key, squares.cells[square])
    return key


@inline
def forget(solver: Record) -> None:
    for habit in solver.habits:
        habit.move = NO_MOVE


@inline
def learn(engine: Record, solver: Record, node: Record) -> None:
    """From a node that is done, while the engine still has its board."""
    is_success = node.best >= node.target and node.best_move != codes.PASS
    if is_success and node.is_listed and not node.is_stored:
        habit = habit_of(solver, node.mover)
        habit.move, habit.score = node.best_move, node.best_score
        habit.setting = _setting(engine, node.mover, node.best_move)


@inline
def applies(engine: Record, hand: Record, habit: Record) -> bool:
    """Whether this hand can make the same play here, for the same score."""
    return bool(habit.move != NO_MOVE and habit.setting == _setting(engine, hand, habit.move))
