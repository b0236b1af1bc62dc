"""A proven ceiling on all that a hand can still score while the opponent only passes.

Credit each word to one tile of the play that made it: to one on a word premium, if there is any.
A tile is then credited with at most a word across and a word down, and each is a run of empty
squares, filled from the hand, with the blocks that it touches. So every square has a most that it
can bring, which depends only on the tile's *rank*: how many of the hand were played before it.

The ceiling is loose, and holds only without negative values. It ends lopsided games,
where every order of every small play would otherwise have to be refuted.
"""

import numpy as np

from sim.constants import BOARD_SIZE, POINT
from sim.jit import Array, Record, inline, kernel
from sim.jit.scalar import byte, lowest_bit
from sim.jit.vector import largest, load16, maximum, minimum, store, to_bits, where
from sim.search.board import next_empty
from sim.search.state import LANES, SIZES, WIDTH

_SQUARES = np.arange(WIDTH, dtype=np.int32)
_LEAST_PER_TILE = 25 * POINT  # the ceiling is hardly ever lower
_MOST_TILES = 5  # for more it is too high to help; seven would need the bingo bonus


@inline
def may_fall_short(solver: Record, hand: Record, tiles: int, need: int) -> bool:
    """Whether a ceiling for so many of the hand's tiles holds, and might lie below `need`."""
    return bool(
        need > tiles * _LEAST_PER_TILE and hand.size <= _MOST_TILES and not solver.has_negatives
    )


@kernel
def weigh_squares(engine: Record, potential: Record, hand: Record) -> None:
    """Set `potential.most[n]`, for the last n of the hand's tiles, wherever the others go."""
    _sum_values(engine, potential, hand)
    _fit_squares(engine, potential, hand)
    for lane in range(LANES):
        potential.runs[lane].count = _list_openings(engine, potential, lane)
    for lane in range(LANES):  # in passes, since loading from a store still in flight stalls
        _weigh_runs(potential, potential.runs[lane], hand.size)
    for lane in range(LANES):
        _spread_words(potential, lane, hand.size)
    for rank in range(hand.size):
        _credit_squares(potential, rank)
    # Each tile may have the best square for its rank, but only one can have the best of all.
    row, column = _best_square(potential.credits[hand.size - 1])
    total = bonus = 0
    for count in range(hand.size):
        credits = potential.credits[hand.size - 1 - count]
        starred, credits[row, column] = credits[row, column], 0
        best = credits[_best_square(credits)]
        total, bonus = total + best, max(bonus, starred - best)
        potential.most[count + 1] = total + bonus


@inline
def _credit_squares(potential: Record, rank: int) -> None:
    """What each square brings to a tile of this rank. Its two words share the earlier tiles."""
    words = potential.words
    for row in range(BOARD_SIZE):
        credit = down = load16(potential.values, 0) * 0
        for count in range(rank + 1):
            down = maximum(down, load16(words[1, count], row * WIDTH))
            credit = maximum(credit, down + load16(words[0, rank - count], row * WIDTH))
        is_empty = load16(potential.values, row * WIDTH) >= 0
        store(potential.credits[rank], row * WIDTH, where(is_empty, credit, 0))


@inline
def _best_square(credits: Array) -> tuple[int, int]:
    best = load16(credits, 0)
    for row in range(1, BOARD_SIZE):
        best = maximum(best, load16(credits, row * WIDTH))
    column = lowest_bit(to_bits(best == largest(best)))
    found = 0
    for row in range(BOARD_SIZE):
        found = row if credits[row, column] > credits[found, column] else found
    return found, column


@inline
def _sum_values(engine: Record, potential: Record, hand: Record) -> None:
    """`highest[n]` becomes the sum of the n highest values."""
    taken = 0
    for count in range(hand.size):
        best, value = 0, -1
        for index in range(hand.size):
            if not taken >> index & 1 and engine.values[hand.tiles[index]] > value:
                best, value = index, engine.values[hand.tiles[index]]
        taken |= 1 << best
        potential.highest[count + 1] = potential.highest[count] + value


@inline
def _fit_squares(engine: Record, potential: Record, hand: Record) -> None:
    """The highest value that can ever stand on each square, or -1. Unlike a cross-check, a letter
    that no word has beside a block stays impossible there."""
    letters = potential.letters
    for row in range(BOARD_SIZE):
        squares = engine.board.squares[row]
        usable = load16(letters, 0) * 0 + (squares.open & ~squares.occupied)
        store(letters, row * WIDTH, where(usable >> load16(_SQUARES, 0) & 1 != 0, -1, usable * 0))
    for lane in range(LANES):
        squares = engine.board.squares[lane]
        beside = (squares.occupied << 1 | squares.occupied >> 1) & ~squares.occupied
        beside &= (1 << BOARD_SIZE) - 1
        while beside:
            square = lowest_bit(beside)
            beside &= beside - 1
            following = next_empty(squares.occupied, square + 1)
            row, column = _place(lane, square)
            letters[row, column] &= squares.block_back[square] & squares.block_front[following]
    for row in range(BOARD_SIZE):
        allowed = load16(letters, row * WIDTH)
        value = allowed * 0 - 1
        for index in range(hand.size):
            tile = hand.tiles[index]
            fits = allowed & _letters(engine, tile) != 0
            value = where(fits, maximum(value, engine.values[tile]), value)
        store(potential.values, row * WIDTH, value)


@inline
def _letters(engine: Record, tile: int) -> int:
    letters: int = engine.lexicon.alphabet if tile == engine.blank else 1 << tile
    return letters


@inline
def _place(lane: int, square: int) -> tuple[int, int]:
    return (lane, square) if lane < BOARD_SIZE else (square, lane - BOARD_SIZE)


@inline
def _list_openings(engine: Record, potential: Record, lane: int) -> int:
    """Returns how many there are on the board."""
    board, squares, run = engine.board, engine.board.squares[lane], potential.runs[lane]
    empty = ~squares.occupied & ((1 << WIDTH) - 1)
    opening = start = 0
    while empty:
        square = lowest_bit(empty) & (WIDTH - 1)
        empty &= empty - 1
        run.square[opening], run.start[opening] = square, start
        run.stops[opening], run.block_sum[opening] = squares.stops[start], squares.block_sum[square]
        run.value[opening] = potential.values[_place(lane, square)]
        run.letter_multiplier[opening] = board.letter_multiplier[lane, square]
        run.word_multiplier[opening] = board.word_multiplier[lane, square]
        start, opening = square + 1, (opening + 1) & (2 * WIDTH - 1)
    run.value[opening - 1] = -1
    return opening - 1


@inline
def _weigh_runs(potential: Record, run: Record, size: int) -> None:
    """The most that a word scores, by its count of new tiles and its first opening."""
    blocks = load16(run.block_sum, 0)
    least = own = extra = blocks * 0
    multiplier = own + 1
    for last in range(size):
        value, stop = load16(run.value, last), load16(run.square, last + 1)
        least, own = minimum(least, value), own + value
        blocks = blocks + load16(run.block_sum, last + 1)
        extra = extra + value * (load16(run.letter_multiplier, last) - 1)
        multiplier = multiplier * load16(run.word_multiplier, last)
        is_word = (load16(run.stops, 0) >> stop & 1 != 0) & (stop >= load16(run.start, 0) + 2)
        face = blocks + minimum(own, potential.highest[last + 1]) + extra
        face = where(is_word & (least >= 0), face, 0)
        store(run.plain[last], SIZES, face)
        store(run.multiplied[last], SIZES, face * multiplier)


@inline
def _spread_words(potential: Record, lane: int, size: int) -> None:
    """Fill `words` with the best word of each count of new tiles through each square."""
    run = potential.runs[lane]
    is_premium = load16(run.word_multiplier, 0) >= 2
    for last in range(size):
        plain = multiplied = load16(run.square, 0) * 0
        for back in range(last + 1):
            plain = maximum(plain, load16(run.plain[last], SIZES - back))
            multiplied = maximum(multiplied, load16(run.multiplied[last], SIZES - back))
        store(run.best, 0, where(is_premium, multiplied, plain))
        words = potential.words[lane // BOARD_SIZE, last]
        for opening in range(run.count):
            words[_place(lane, byte(run.square[opening]))] = run.best[opening]
