"""What a shard of games adds up to. Tallies of disjoint games add."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.constants import KINDS, RACK_SIZE, SEATS
from sim.jit import struct_type
from sim.shape import LETTER_ROOMS, SEAT_ROOMS, STANDARD_SHAPE, Shape

# A *series* is a vector over the tiles that each game gives. The last is the draws' surprises
# (docs/method.md). The others are surprise x outcome, and their mean is bid x tiles drawn.
PLAIN_WIN, PLAIN_SPREAD, REDUCED_WIN, REDUCED_SPREAD, SURPRISE = range(5)
SERIES_NAMES = ("plain_win", "plain_spread", "reduced_win", "reduced_spread", "surprise")
SERIES = len(SERIES_NAMES)
WON, TIED, LOST = range(3)
OUTCOMES = ("won", "tied", "lost")
# A draw's *stage* goes by the tiles in the bag before it: the first of these that it reaches.
STAGE_BAGS = (70, 35, 15, 8, 1)
STAGES = len(STAGE_BAGS)
RACK_LUCK = KINDS  # its place in a stage's vector: the last, after the tiles' surprises
SPREAD = KINDS  # its place in a match's vector: the last, after the tiles' usage

# A game counts in one *block*, by its deal's number. How the blocks differ gives each figure's
# standard error (`analysis.measure.blocks`).
BLOCKS = 128
_BY_SEAT = np.float64, SEATS - 1  # the last seat's follows from the others'
BLOCK = struct_type(
    **dict.fromkeys(["games", "turns", "bingos", "exchanges"], np.float64),
    score=np.float64,  # of all the players
    spread=_BY_SEAT,
    spread_squared=np.float64,  # its mean over the seats
    wins=_BY_SEAT,  # those who tie share one
    reduced_wins=_BY_SEAT,  # the same, less the luck of the draws (`recorders.ledger`)
    entrant_wins=np.float64,  # in a match, the first entrant's
    stuck=np.float64,  # nobody could go out
    density=np.float64,  # of a seat's margin at zero, reduced
    # These four are of `recorders.story`.
    **dict.fromkeys(["opening_bingos", "late_bingos", "lead_changes", "comebacks"], np.float64),
    # Of each seat's score: its square, and its products with her earlier scores on the same deal.
    score_squares=np.float64,
    score_products=np.float64,
)

# Sums over games, in points. A seat's spread, surprise and usage are hers less the mean of the
# others' (`sim.play.result`), and a product of two of those is its mean over the seats.
_GAME_SUMS = {
    "games": np.float64,
    "replays": np.float64,  # by a slow player, of games that her stand-in played
    "blocks": (BLOCK, BLOCKS),
    # What a point adds to a seat's outcome (`recorders.ledger`), for plain bids and reduced ones.
    "density": (np.float64, 2),
    "density_squared": (np.float64, 2),
    "pair_wins": np.float64,  # in a match: the first entrant's wins on a deal, less one
    "pair_wins_squared": np.float64,
    "pair_spread_squared": np.float64,  # and these three are of `recorders.edges`
    "edge": (np.float64, SPREAD + 1),
    "edge_products": (np.float64, SPREAD + 1, SPREAD + 1),
    # For standard errors: whole games' series and their products.
    "series": (np.float64, SERIES, KINDS),
    "series_products": (np.float64, SERIES, KINDS, KINDS),
    "usage": (np.float64, KINDS, KINDS),  # surprise x times scored
    # The part of `series` that steering may leave out, and of its squares: what replays add for
    # spent tiles (`recorders.replays`), or else what lies beyond `recorders.horizon`.
    "spent": (np.float64, 2, SERIES, KINDS),
    # By stage (`recorders.stages`). The first index of some is the game number's parity.
    "stage_games": (np.float64, 2),
    "stage_drawn": (np.float64, STAGES, KINDS),
    "stage_products": (np.float64, STAGES, RACK_LUCK + 1, RACK_LUCK + 1),
    "stage_spread": (np.float64, 2, STAGES, RACK_LUCK + 1),
    "stage_spread_squared": (np.float64, STAGES, RACK_LUCK + 1),
    # Over turns (`recorders.standings`): [i, j] sums tiles in the bag ** i x miss ** j.
    "standings": (np.float64, 3, 3),
    "kept": (np.float64, 2, RACK_SIZE + 1),  # by the tiles that they keep: turns, and leaves
}
GAME_SUMS = struct_type(**_GAME_SUMS)
SUMS = struct_type(
    **_GAME_SUMS,
    # For bids: sums by the drawer's seat and outcome. The driver makes a table of them.
    drawn=(np.float64, SEATS, len(OUTCOMES), KINDS),
    seat_series=(np.float64, SEATS, len(OUTCOMES), SERIES, KINDS),
)
# A tally's size says which alphabets and seats it has room for. The board is no matter.
SHAPES = {
    shape.of(sums).itemsize: shape
    for shape in (Shape(letters, seats=seats) for letters in LETTER_ROOMS for seats in SEAT_ROOMS)
    for sums in (SUMS, GAME_SUMS)
}


def _zeros(shape: Shape = STANDARD_SHAPE) -> NDArray[np.float64]:
    return np.zeros(shape.of(SUMS).itemsize // 8)


@dataclass(frozen=True, eq=False)
class Tally:
    """`signature` is a hash of every move and score, whatever the order of the games."""

    flat: NDArray[np.float64] = field(default_factory=_zeros)
    signature: int = 0

    @staticmethod
    def empty(shape: Shape, signature: int = 0) -> "Tally":
        return Tally(_zeros(shape), signature)

    @property
    def shape(self) -> Shape:
        return SHAPES[self.flat.nbytes]

    @property
    def sums(self) -> Any:
        return self.flat.view(self.shape.of(SUMS))[0]

    @property
    def game_sums(self) -> NDArray[np.float64]:
        """The part of `flat` that holds the `GAME_SUMS`."""
        return self.flat[: self.shape.of(GAME_SUMS).itemsize // 8]

    @property
    def games(self) -> int:
        return int(self.sums["games"])

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.flat + other.flat, self.signature ^ other.signature)
