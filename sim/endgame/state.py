"""The records of the endgame search (see `sim.jit`).

A position's *value* is the change in the mover's spread from there to the end, in thousandths.
A result is *proven* if no estimate at the search's horizon went into it.
"""

import numpy as np

from sim.constants import RACK_SIZE
from sim.jit import record_type
from sim.search.state import LANES, SIZES, SQUARES, WIDTH

INFINITE = 1 << 30
NO_MOVE = -1
NO_PLAY = -INFINITE // 2  # as a score
MAX_PLIES = 4 * RACK_SIZE + 4  # a pass may come before each play
THREATS = 16
HABITS = 256

HAND = record_type(tiles=(np.int32, SIZES), size=np.int64, value=np.int64)

# A node asks only whether its value reaches `target`.
NODE = record_type(
    squares=(SQUARES, LANES),  # the board, to take children's moves back
    mover=HAND,
    other=HAND,
    board_hash=np.int64,
    key=np.int64,
    after_pass=np.int64,  # one more pass ends the game
    target=np.int64,
    depth=np.int64,
    # The move that led here, and the lanes that it changed.
    move=np.int64,
    score=np.int64,
    changed=np.int64,
    # The node's moves in the pool: those from `next` to `stop` are untried.
    first=np.int64,
    next=np.int64,
    stop=np.int64,
    is_saved=np.int64,  # whether `squares` is filled
    is_listed=np.int64,  # not yet, while a pass is tried first
    is_stored=np.int64,  # whether the result came from the table
    # The result so far: a lower bound if it reaches the target, else an upper bound.
    best=np.int64,
    best_move=np.int64,
    best_score=np.int64,
    is_proven=np.int64,
    killers=(np.int64, 2),  # moves that settled this node's recent siblings
)

ENTRY = record_type(
    key=np.int64,
    move=np.int64,
    lower=np.int32,  # proven
    upper=np.int32,
    guess=np.int32,  # a bound that rests on a search of `depth`
    depth=np.int16,
    guess_is_lower=np.int16,
)

HABIT = record_type(move=np.int64, score=np.int64, setting=np.int64)

# The opponent's best ways to go out at once, and the squares on which a tile would spoil each.
OUTS = record_type(
    spoilers=(np.uint16, LANES, THREATS),
    scores=(np.int32, THREATS),
    moves=(np.int64, THREATS),
)

_PER_OPENING = (np.int32, WIDTH + SIZES)  # padded: vectors are loaded from any opening
_RUNS = record_type(
    square=_PER_OPENING,
    start=_PER_OPENING,  # of a word whose first new tile is here
    stops=_PER_OPENING,
    block_sum=_PER_OPENING,
    value=_PER_OPENING,
    letter_multiplier=_PER_OPENING,
    word_multiplier=_PER_OPENING,
    # By count - 1, then by first opening after SIZES zeros.
    plain=(np.int32, RACK_SIZE, SIZES + WIDTH),
    multiplied=(np.int32, RACK_SIZE, SIZES + WIDTH),
    best=(np.int32, WIDTH),
    count=np.int64,  # of openings on the board
)
_GRID = (np.int32, WIDTH, WIDTH)
# Working space of `sim.endgame.potential`.
POTENTIAL = record_type(
    words=(np.int32, 2, RACK_SIZE, WIDTH, WIDTH),  # across and down, by count - 1
    letters=_GRID,
    values=_GRID,
    credits=(np.int32, RACK_SIZE, WIDTH, WIDTH),  # by how many tiles are played before
    runs=(_RUNS, LANES),
    highest=(np.int64, SIZES),
    most=(np.int64, SIZES),
)

SOLVER = record_type(
    potential=POTENTIAL,
    habits=(HABIT, HABITS),
    nodes=(NODE, MAX_PLIES),
    outs=OUTS,
    ends=(record_type(lane=np.int64, square=np.int64), 2 * SIZES + 1),
    # By a mask of the mover's tiles: the best play of just those, and what holding them is worth.
    best_scores=(np.int32, 1 << RACK_SIZE),
    best_moves=(np.int64, 1 << RACK_SIZE),
    prospects=(np.int32, 1 << RACK_SIZE),
    kept_values=(np.int32, 1 << RACK_SIZE),
    table=np.int64,  # the address of the transposition table, of ENTRY
    table_mask=np.int64,
    pool=np.int64,  # the address of the moves of all open nodes, as FOUND
    pool_size=np.int64,
    has_negatives=np.int64,  # whether any tile is worth less than nothing
    has_overflowed=np.int64,
    ply=np.int64,  # of the node at work; -1 between two passes over the root
    visited=np.int64,
    # The root's iterative deepening.
    lower=np.int64,  # proven
    upper=np.int64,
    low=np.int64,  # at this depth
    high=np.int64,
    guess=np.int64,
    stride=np.int64,
    depth=np.int64,
    max_depth=np.int64,
    grain=np.int64,  # a depth is done once its value is known to within this
    move=np.int64,  # the best so far
    score=np.int64,
    estimate=np.int64,  # of the value, at the last depth completed
    proven_move=np.int64,  # one that achieves `lower`
    proven_score=np.int64,
)
