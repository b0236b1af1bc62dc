"""Futility pruning with exact bounds: a *ceiling* on a move's value, found without making the move.

Ceilings rule out most moves. An *out-play* is one that uses up its player's rack.
"""

from sim.constants import BOARD_SIZE
from sim.endgame.moves import list_plays, take_hand
from sim.endgame.state import INFINITE, NO_PLAY, POOLED, THREATS
from sim.jit import Struct, inline, kernel
from sim.jit.scalar import at, each_bit, highest_bit, lowest_bit
from sim.jit.vector import largest, load16, store, where
from sim.search import codes
from sim.search.board import block_start, crossing, next_empty
from sim.search.state import LANES


@inline
def covered(engine: Struct, move: int) -> int:
    """The mask of the squares in its lane that a play puts tiles on."""
    first = codes.square_of(move)
    empty = beyond = ~engine.board.squares[codes.lane_of(move)].occupied >> first << first
    for _ in range(codes.count_of(move)):
        beyond &= beyond - 1
    squares: int = empty ^ beyond
    return squares


@kernel
def find_outs(engine: Struct, solver: Struct, hand: Struct, scratch: int) -> None:
    """Fill `solver.outs` with this hand's best out-plays, one for each place."""
    outs = solver.outs
    take_hand(engine, hand)
    stop = list_plays(engine, solver, scratch, hand.size, hand.size)
    store(outs.scores, 0, load16(outs.scores, 0) * 0 + NO_PLAY)
    kept = 0
    for index in range(scratch, stop):
        play, place = at(solver.pool, index, POOLED), 0
        for other in range(min(kept + 1, THREATS)):
            if other == kept or (outs.moves[other] ^ play.move) >> codes.COUNT_SHIFT == 0:
                place = other
                break
            if outs.scores[other] < outs.scores[place]:
                place = other
        if play.score > outs.scores[place]:
            outs.scores[place], outs.moves[place] = play.score, play.move
            kept = max(kept, place + 1)
    for lane in range(LANES if kept else 0):
        store(outs.spoilers, lane * THREATS, load16(outs.scores, 0) * 0)
    for place in range(kept):
        _mark_spoilers(engine, solver, place)


@inline
def _list_ends(engine: Struct, solver: Struct, move: int) -> int:
    """Put the empty squares at the ends of the play's words in `solver.ends`. Returns how many."""
    lane, squares = codes.lane_of(move), covered(engine, move)
    count = _add_ends(engine, solver, 0, lane, lowest_bit(squares), highest_bit(squares))
    for square in each_bit(squares):
        other, across = crossing(lane, square)
        count = _add_ends(engine, solver, count, other, across, across)
    return count


@inline
def _add_ends(engine: Struct, solver: Struct, count: int, lane: int, first: int, last: int) -> int:
    occupied = engine.board.squares[lane].occupied
    for square in (block_start(occupied, first) - 1, next_empty(occupied, last + 1)):
        solver.ends[count].lane, solver.ends[count].square = lane, square
        count += 0 <= square < BOARD_SIZE
    return count


@inline
def _mark(outs: Struct, place: int, lane: int, square: int) -> None:
    other, across = crossing(lane, square)
    outs.spoilers[lane, place] |= 1 << square
    outs.spoilers[other, place] |= 1 << across


@inline
def _mark_spoilers(engine: Struct, solver: Struct, place: int) -> None:
    """A play stays as it is unless a tile lands on it, or at an end of one of its words."""
    move = solver.outs.moves[place]
    for index in range(_list_ends(engine, solver, move)):
        _mark(solver.outs, place, solver.ends[index].lane, solver.ends[index].square)
    for square in each_bit(covered(engine, move)):
        _mark(solver.outs, place, codes.lane_of(move), square)


@inline
def out_ceiling(engine: Struct, solver: Struct, move: int, score: int, kept: int) -> int:
    """If the opponent goes out with the best of `solver.outs` that the move does not spoil."""
    outs = solver.outs
    spoiled = load16(outs.spoilers, codes.lane_of(move) * THREATS) & covered(engine, move) != 0
    reply = largest(where(spoiled, NO_PLAY, load16(outs.scores, 0)))
    ceiling: int = score - reply - 2 * solver.kept_values[kept]
    return INFINITE if reply == NO_PLAY else ceiling


@inline
def pass_ceiling(engine: Struct, solver: Struct, node: Struct, play: Struct, kept: int) -> int:
    """If the opponent just passes. Known after a pass, and after a play that keeps one tile.

    That tile scores what it could before, or else stands at an end of one of the play's words.
    With no negative values, such a word's tiles are worth no more than the play scored.
    """
    if play.move == codes.PASS:
        level: int = node.other.value - node.mover.value
        return level
    if kept & (kept - 1) or solver.has_negatives:
        return INFINITE
    board, last = engine.board, max(0, solver.best_scores[kept])
    for index in range(_list_ends(engine, solver, play.move)):
        lane, square = solver.ends[index].lane, solver.ends[index].square
        other, across = crossing(lane, square)
        around = board.squares[lane].cross_sum[square] + board.squares[other].cross_sum[across]
        own = 2 * board.letter_multiplier[lane, square] * solver.kept_values[kept]
        last = max(last, board.word_multiplier[lane, square] * (play.score + around + own))
    ceiling: int = play.score + last + 2 * node.other.value
    return ceiling
