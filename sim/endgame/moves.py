"""A node's moves: listing them, ruling out those that lose to an out-play, and rating the rest."""

import numpy as np

from sim.constants import BOARD_SIZE, POINT
from sim.endgame.state import INFINITE, NO_MOVE, THREATS
from sim.jit import Record, inline, kernel
from sim.jit.scalar import at, highest_bit, lowest_bit
from sim.jit.vector import largest, load16, store, to_bits, where
from sim.search import codes, subracks
from sim.search.board import block_start, crossing, next_empty
from sim.search.bounds import fit_rack
from sim.search.pairs import open_span
from sim.search.plays import empty_queues
from sim.search.spans import refresh_spans
from sim.search.state import FOUND, LANES, LOWEST, SEVERAL, WIDTH, pack_span
from sim.search.subracks import CHOOSE, GROUP_START, MASK_OF, SLOT_OF

_NO_PLAY = -INFINITE // 2
_TURN = 14 * POINT  # about what an opponent makes of a turn, beyond her tiles' value
_SLOW = 10 * POINT  # the cost of needing a further turn to go out


@kernel
def take_hand(engine: Record, hand: Record) -> None:
    """Ready the engine for this rack. Each subrack's leave is set to the mask of the tiles kept,
    so that a listed play's equity less its score names them."""
    rack = engine.rack
    subracks.list_subracks(engine, hand.tiles, hand.size, engine.lexicon.rack_completions)
    refresh_spans(engine)
    subracks.look_up_words(engine)
    whole = (1 << hand.size) - 1
    for count in range(1, hand.size + 1):
        words = completions = 0
        for index in range(CHOOSE[hand.size, count]):
            slot = np.uint8(GROUP_START[count] + index)
            rack.leave[slot] = whole ^ MASK_OF[slot]
            words |= (rack.is_word[slot] != 0) << index
            completions |= rack.completions[slot]
        rack.words[count], rack.any_completion[count] = words, completions
    lanes = engine.board.active
    while lanes:
        fit_rack(engine, lowest_bit(lanes))
        lanes &= lanes - 1


@kernel
def list_plays(engine: Record, solver: Record, start: int, least: int, most: int) -> int:
    """Put every play of `least` to `most` tiles in the pool from `start`. Returns their end."""
    rack, search, lanes = engine.rack, engine.search, engine.board.active
    search.listing, search.listed, search.capacity = solver.pool, start, solver.pool_size
    search.floor = LOWEST
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= lanes - 1
        spans = engine.board.spans[lane]
        fitting = alive = to_bits(load16(search.fits[lane].tiles, 0) != 0)
        for last in range(most):
            alive &= fitting >> last
            if last + 1 < least:
                continue
            through = load16(spans.through, last * WIDTH)
            alone = to_bits(through == 0) if rack.words[last + 1] else 0
            joined = to_bits((through == SEVERAL) | (through & rack.any_completion[last + 1] != 0))
            openings = alive & spans.legal[last] & (alone | joined)
            while openings:
                open_span(engine, pack_span(lane, last + 1, lowest_bit(openings)))
                openings &= openings - 1
    empty_queues(engine)
    search.listing = 0
    solver.has_overflowed |= search.listed >= solver.pool_size
    end: int = min(search.listed, solver.pool_size - 1)
    return end


@inline
def covered(engine: Record, move: int) -> int:
    """The mask of the squares in its lane that a play puts tiles on."""
    first = codes.square_of(move)
    empty = beyond = ~engine.board.squares[codes.lane_of(move)].occupied >> first << first
    for _ in range(codes.count_of(move)):
        beyond &= beyond - 1
    squares: int = empty ^ beyond
    return squares


@kernel
def find_outs(engine: Record, solver: Record, hand: Record, scratch: int) -> None:
    """Fill `solver.outs` with this hand's best out-plays, one for each place."""
    outs = solver.outs
    take_hand(engine, hand)
    stop = list_plays(engine, solver, scratch, hand.size, hand.size)
    store(outs.scores, 0, load16(outs.scores, 0) * 0 + _NO_PLAY)
    kept = 0
    for index in range(scratch, stop):
        play, place = at(solver.pool, index, FOUND), 0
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
        _mark_spoilers(engine, outs, place)


@inline
def _mark(outs: Record, place: int, lane: int, square: int) -> None:
    if 0 <= square < BOARD_SIZE:
        other, across = crossing(lane, square)
        outs.spoilers[lane, place] |= 1 << square
        outs.spoilers[other, place] |= 1 << across


@inline
def _mark_spoilers(engine: Record, outs: Record, place: int) -> None:
    """A play stays as it is unless a tile lands on it, or at an end of one of its words."""
    move = outs.moves[place]
    lane, squares = codes.lane_of(move), covered(engine, move)
    occupied = engine.board.squares[lane].occupied
    _mark(outs, place, lane, block_start(occupied, lowest_bit(squares)) - 1)
    _mark(outs, place, lane, next_empty(occupied, highest_bit(squares) + 1))
    while squares:
        square = lowest_bit(squares)
        squares &= squares - 1
        _mark(outs, place, lane, square)
        other, across = crossing(lane, square)
        occupied = engine.board.squares[other].occupied
        _mark(outs, place, other, block_start(occupied, across) - 1)
        _mark(outs, place, other, next_empty(occupied, across + 1))


@kernel
def weigh_leaves(engine: Record, solver: Record, node: Record) -> None:
    """Guess what each set of tiles kept will bring, from the plays that it has now.

    The engine must still hold the mover's hand.
    """
    whole = (1 << node.mover.size) - 1
    for tiles in range(whole + 1):
        solver.best_scores[tiles] = _NO_PLAY
        solver.kept_values[tiles] = engine.rack.value[SLOT_OF[tiles]]
    for index in range(node.first, node.stop):
        play = at(solver.pool, index, FOUND)
        used = _leftmost(node.mover, whole ^ (play.equity - play.score))
        if play.score > solver.best_scores[used]:
            solver.best_scores[used], solver.best_moves[used] = play.score, play.move
    for tiles in range(1, whole):
        same = _leftmost(node.mover, tiles)
        solver.best_scores[tiles] = solver.best_scores[same]
        solver.best_moves[tiles] = solver.best_moves[same]
        prospect, part = -2 * solver.kept_values[tiles] - _SLOW, tiles & (tiles - 1)
        while part:
            prospect = max(
                prospect, solver.best_scores[part] + solver.prospects[tiles ^ part] - _SLOW - _TURN
            )
            part = (part - 1) & tiles
        solver.prospects[tiles] = max(prospect, solver.best_scores[tiles] + node.other.value)
    solver.prospects[whole] = -2 * node.mover.value - _SLOW
    solver.best_scores[whole] = _NO_PLAY


@inline
def _leftmost(hand: Record, tiles: int) -> int:
    """The same tiles, taking equal ones from the left."""
    repeats = 0
    for index in range(hand.size - 1):
        repeats |= (hand.tiles[index] == hand.tiles[index + 1]) << index
    movable = tiles >> 1 & repeats & ~tiles
    while movable:
        tiles ^= movable * 3
        movable = tiles >> 1 & repeats & ~tiles
    return tiles


@inline
def rate(
    engine: Record, solver: Record, node: Record, move: int, score: int, kept: int
) -> tuple[int, int]:
    """For a move that does not go out: a proven ceiling on its value, and an estimate."""
    outs, lane = solver.outs, codes.lane_of(move)
    squares = covered(engine, move)
    spoiled = load16(outs.spoilers, lane * THREATS) & squares != 0
    reply = largest(where(spoiled, _NO_PLAY, load16(outs.scores, 0)))
    if reply != _NO_PLAY:
        ceiling = score - reply - 2 * solver.kept_values[kept]
        return ceiling, ceiling
    estimate = score + solver.prospects[kept] - _TURN - node.other.value
    follow_up = solver.best_moves[kept] if solver.best_scores[kept] != _NO_PLAY else NO_MOVE
    if follow_up != NO_MOVE and _collides(engine, follow_up, lane, squares):
        estimate -= 2 * _SLOW
    return INFINITE, estimate


@inline
def _collides(engine: Record, move: int, lane: int, squares: int) -> bool:
    """Roughly whether tiles on these squares are in the play's way."""
    own_lane, own = codes.lane_of(move), covered(engine, move)
    own |= own << 1 | own >> 1
    if (own_lane < BOARD_SIZE) == (lane < BOARD_SIZE):
        return abs(own_lane - lane) <= 1 and own & squares != 0
    near = squares | squares << 1 | squares >> 1
    return bool(own >> lane % BOARD_SIZE & near >> own_lane % BOARD_SIZE & 1)
