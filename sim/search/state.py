"""The structs that the search works on (see `sim.jit`). docs/engine.md follows a move through them.

A *lane* is a row or a column, and a *block* a run of tiles in it. A lane's empty squares are its
*openings*, numbered from the left; the last always lies off the board. A *span*
is `count` successive openings with the blocks that they touch: where one play could go.

    square    0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15
    cells     .  .  .  C  A  T  .  .  .  E  .  .  .  .  .  |
    opening   0  1  2           3  4  5     6  7  8  9 10 11
                    [-----------]                   two tiles from opening 2: _CAT_, as in SCATS
                                   [--------]       three from opening 4: __E_, as in THEM

A *mask* is a set in the bits of an integer: of squares, of lanes, of letters or of a rack's tiles.
Scores, leaves and bounds are thousandths of a point. A move's *equity* is its score plus its leave.
"""

import numpy as np

from sim.constants import (
    BOARD_SIZE,
    COUNT_BITS,
    COUNT_MASK,
    KINDS,
    LETTER_MASK,
    MAX_KINDS,
    RACK_SIZE,
    SQUARE_BITS,
    SQUARE_MASK,
    WIDTH,
)
from sim.jit import inline, struct_type, vector_struct_type
from sim.jit.vector import Vector
from sim.lexicon.lookup import LEXICON

LANES = 2 * BOARD_SIZE
SIZES = RACK_SIZE + 1
SEVERAL = -1  # as a mask of letters played through: more than one
NOTHING = -(1 << 30)  # an equity that loses to every move, whatever is added to it
LOWEST = -(1 << 29)  # an equity below that of any move
# A rack's 128 subsets, with the group of each size padded to whole vectors. So many are compared
# from the start of any group, which covers the largest, and there is room for that after the last.
COMPARED_SUBRACKS = 40  # as `load40` takes
SUBRACK_SLOTS = 152 + COMPARED_SUBRACKS
BUCKETS = 64  # one bit of a mask for each (`sim.search.bounds`)
# Look-ups that wait together (`sim.search.plays`), and the spans that they come from. These affect
# speed alone: the more that wait, the more of their cache misses overlap.
QUEUE_SIZE = 63  # one bit of a mask for each
OPENED_TOGETHER = 32
TRIALS_AT_ONCE = 8  # of one pair's anagrams, which are listed as one vector
CHANCES = 1 << 16
# Spans have ids (`pack_span`). A *part* of a lane is so many counts of tiles that their ids fill
# one mask: half of a standard lane, with its short spans or its long ones.
IDS_PER_COUNT, IDS_PER_PART = 1 << SQUARE_BITS, 64
COUNTS_PER_PART = IDS_PER_PART // IDS_PER_COUNT
PARTS_PER_LANE = SIZES // COUNTS_PER_PART
_PARTS = LANES * PARTS_PER_LANE

_PER_SQUARE = (np.int32, WIDTH)
_PER_OPENING = (np.int32, WIDTH + 8)  # padded: vectors are loaded from any opening
_LETTERS_PER_SQUARE, _LETTERS_PER_OPENING = (LETTER_MASK, WIDTH), (LETTER_MASK, WIDTH + 8)
_SMALL_PER_OPENING = (np.int8, WIDTH + 8)  # the less that a search reads, the more stays in cache
_PER_SPAN = (np.int32, RACK_SIZE, WIDTH)  # by count - 1, then by first opening

# Changes only when a move touches the lane.
SQUARES = vector_struct_type(
    pattern=(LETTER_MASK, 2 * WIDTH),  # the letter on each square, or those its cross-word allows
    cross_sum=_PER_SQUARE,  # the value of the tiles already in the cross-word
    stops=_PER_SQUARE,  # by a word's first square: the squares it may stop before
    cells=(np.int8, WIDTH),
    key_before=(np.int64, WIDTH),  # the sum of the keys of the letters on earlier squares
    # The block that ends just before each empty square.
    block_sum=_PER_SQUARE,
    block_letter=_LETTERS_PER_SQUARE,  # 0 for no block, the letter's bit, or SEVERAL
    block_word=_PER_SQUARE,
    block_front=_LETTERS_PER_SQUARE,  # the letters that can stand before it
    block_back=_LETTERS_PER_SQUARE,  # and after it
    # Masks of squares.
    occupied=np.int32,
    crossed=np.int32,  # a tile here would make a cross-word
    seeds=np.int32,  # the start square, while the board is empty
    open=np.int32,  # not blocked
)

# Derived from SQUARES before a search.
SPANS = vector_struct_type(
    constant=_PER_SPAN,  # the score of the tiles already there, and the bingo bonus
    factors=_PER_SPAN,  # see `pack_factors`
    through=(LETTER_MASK, RACK_SIZE, WIDTH),  # 0, the bit of the one letter there, or SEVERAL
    square=_SMALL_PER_OPENING,
    start=_SMALL_PER_OPENING,  # the first square of a word whose first new tile goes here
    allowed=_LETTERS_PER_OPENING,
    letter_extra=_SMALL_PER_OPENING,  # the letter multiplier less one
    cross_multiplier=_SMALL_PER_OPENING,  # how often the cross-word counts the new tile
    # By count - 1: masks of first openings. Read as 64 bits, they are a part's mask of span ids.
    legal=(SQUARE_MASK, SIZES),
    doubtful=(SQUARE_MASK, SIZES),  # the spans through several letters
    # For `bingos`: the legal spans of seven tiles through no letter, and those through one.
    alone=np.int32,
    singles=np.int32,
)

BOARD = vector_struct_type(
    spans=(SPANS, LANES),
    squares=(SQUARES, LANES),
    letter_multiplier=(np.int32, LANES, WIDTH),
    word_multiplier=(np.int32, LANES, WIDTH),
    # Masks of lanes.
    stale=np.int64,  # their SPANS are out of date
    touched=np.int64,  # their SPANS were derived again since this was last cleared
    active=np.int64,  # they have a legal span
)

# Working space for deriving one lane's spans.
OPENINGS = vector_struct_type(
    pattern=_LETTERS_PER_OPENING,
    letter_multiplier=_PER_OPENING,
    word_multiplier=_PER_OPENING,
    cross_sum=_PER_OPENING,
    cross_constant=_PER_OPENING,
    stops=_PER_OPENING,
    block_sum=_PER_OPENING,
    block_letter=_LETTERS_PER_OPENING,
    block_front=_LETTERS_PER_OPENING,
    block_back=_LETTERS_PER_OPENING,
    touching=np.int64,  # the mask of those beside a tile of another lane, and the start square
)

_PER_SUBRACK = (np.int32, SUBRACK_SLOTS)
_PER_SIZE = (np.int64, SIZES)
# The mover's rack and its *subracks*: the sets of tiles that could be played (`subracks`).
RACK = vector_struct_type(
    leave=_PER_SUBRACK,  # the leave after playing it
    value=_PER_SUBRACK,  # the sum of its tiles' values
    leftover=_PER_SUBRACK,  # what they count if they are left over; only with the bag empty
    highest=_PER_SUBRACK,
    completions=(LETTER_MASK, 3 * SUBRACK_SLOTS),  # of ADDITIONS: `letters`, `twos`, all ones
    is_word=(LETTER_MASK, SUBRACK_SLOTS),
    rank=_PER_SUBRACK,
    key=(np.int64, SUBRACK_SLOTS),
    tiles=(np.int32, SIZES),  # sorted
    letters=(LETTER_MASK, SIZES),  # the mask of the letters that each tile can be
    values=(np.int32, SIZES),
    # By size: masks of subracks, and the best that any of them offers.
    distinct=_PER_SIZE,
    words=_PER_SIZE,
    wild=_PER_SIZE,  # those with a blank
    any_completion=_PER_SIZE,
    best=(np.int32, SIZES, 2, 4),  # see `sim.search.subracks.summarise`
    size=np.int64,
    blanks=np.int64,  # the mask of the rack's blanks
)

# The last two indices of RACK.best.
ANY_SUBRACK, WORDS_ONLY = 0, 1
ONCE, TWICE, VALUE, LEAVE = 0, 1, 2, 3

# How the rack fits each opening of a lane.
FIT = vector_struct_type(
    tiles=_PER_OPENING,  # the mask of the rack's tiles that it allows
    value=_PER_OPENING,  # the highest value among those
    letter_gain=_PER_OPENING,  # what a letter premium adds to that tile, before the word's
    cross_gain=_PER_OPENING,  # and what it scores in the cross-word
    choosy=np.int64,  # the mask of the openings that some tile does not fit
)

SPAN_IDS = _PARTS * IDS_PER_PART
FOUND = struct_type(move=np.int64, score=np.int32, equity=np.int32)
# A span and a subrack to fill it, on their way to a look-up.
PAIR = struct_type(
    key=np.int64,  # of the word's letters, as far as they are chosen
    letters=LETTER_MASK,  # that a blank could be
    first_word=np.int32,
    words=np.int32,
    span=np.int16,
    start=np.int8,  # the word's first square
    length=np.int8,
    slot=np.int32,  # the subrack's
)
# A span, and the mask of the subracks that may be worth playing there.
OPENED = struct_type(pair=PAIR, subracks=np.int64)
# What a lettered pair's words must fit: the letters that each of their first squares allows.
FIRST_SQUARES = 8
OUTLINE = struct_type(allowed=(LETTER_MASK, FIRST_SQUARES), origin=np.int64, length=np.int64)
# Of one part of a lane: its first span id, and a mask of some of its ids.
SOME_SPANS = struct_type(first=np.int64, ids=np.int64)
SEARCH = vector_struct_type(
    fits=(FIT, LANES),
    bounds=(np.int32, SPAN_IDS),
    next_span=(np.int16, SPAN_IDS),
    first_span=(np.int16, BUCKETS),
    # The spans that are opened in the order of their bounds, and those that are left for later.
    early=(SOME_SPANS, _PARTS + 1),
    late=(SOME_SPANS, _PARTS + 1),
    early_count=np.int64,
    late_count=np.int64,
    opened=(OPENED, OPENED_TOGETHER),
    pair=PAIR,  # of the span whose subracks are being queued
    wild=(PAIR, QUEUE_SIZE),  # a blank still needs its letter
    lettered=(PAIR, QUEUE_SIZE),
    outlines=(OUTLINE, QUEUE_SIZE),
    trials=(np.int32, QUEUE_SIZE * TRIALS_AT_ONCE),  # the lettered pairs' words, one by one
    opened_count=np.int64,
    useful=np.int64,  # the mask of those that have any subracks
    wild_count=np.int64,
    lettered_count=np.int64,
    floor=np.int64,  # moves below this equity are of no interest
    best=FOUND,
    known=FOUND,  # a play to start from (`sim.players.replies`), unless its equity is NOTHING
    # Where moves are listed instead of compared: the address of a table of FOUND.
    listing=np.int64,
    capacity=np.int64,
    listed=np.int64,
    least_listed=np.int64,  # the floor of a turn's listing
    is_ranking=np.int64,  # then only the best `capacity` moves are listed, in their order
    # For players who overlook words (`sim.players.humanlike`).
    overlooked=(np.int32, SIZES),  # by a play's number of tiles: the chance, out of CHANCES
    glance=np.int64,  # the random number that picks this turn's words; 0 overlooks none
    overlooked_lanes=np.int64,  # a mask of those that a turn's search leaves out
    unknown=np.int64,  # the chance, out of CHANCES, that she does not know a word
    memory=np.int64,  # the random number that picks those words
)

ENGINE = vector_struct_type(
    board=BOARD,
    openings=OPENINGS,
    rack=RACK,
    search=SEARCH,
    lexicon=LEXICON,
    empty_board=(SQUARES, LANES),
    rank_steps=(np.int32, RACK_SIZE, MAX_KINDS),
    values=(np.int32, KINDS + 1),
    # What each tile counts if it is left on a rack, and how many times its value that is.
    leftovers=(np.int32, KINDS + 1),
    leftover_weights=(np.int32, KINDS + 1),
    blank=np.int64,
    bingo_bonus=np.int64,
    blank_penalty=np.int64,
    is_one_each=np.int64,  # `sim.rules.blanks`
    # As in `sim.rules.ruleset.Rules`. The second limit to scoreless turns is on an opened board.
    exchange_bag=np.int64,
    exchange_limit=np.int64,
    pass_limit=np.int64,
    scoreless_limits=(np.int64, 2),
    has_last_turns=np.int64,
    last_bag=np.int64,
)


@inline
def pack_span(lane: int, count: int, opening: int) -> int:
    """A span's id, which indexes `bounds`. Those of one lane and count are one vector.

    bits  11..7  6..4       3..0            on the standard board
          lane   count - 1  first opening
    """
    span: int = (lane * SIZES + count - 1) << SQUARE_BITS | opening
    return span


@inline
def unpack_span(span: int) -> tuple[int, int, int]:
    """A span id's lane, count of tiles and first opening."""
    lane = span >> (SQUARE_BITS + COUNT_BITS) & (2 * IDS_PER_COUNT - 1)
    return lane, (span >> SQUARE_BITS & COUNT_MASK) + 1, span & (IDS_PER_COUNT - 1)


@inline
def pack_factors(multiplier: Vector, best_place: Vector) -> Vector:
    """The multiplier of a span's main word, and which of a size's eight RACK.best bounds the span.
    In one number they are quicker to store than in two short ones."""
    return multiplier << 3 | best_place


@inline
def unpack_factors(factors: Vector) -> tuple[Vector, Vector]:
    """Of a vector of spans, or of one."""
    return factors >> 3, factors & 7
