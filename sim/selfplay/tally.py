"""What a batch of games adds up to. Tallies of disjoint games add."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.constants import MAX_KINDS

# Per-game vectors over the tiles. Each of the first four has the mean: bid x tiles drawn.
PLAIN_WIN, PLAIN_SPREAD, REDUCED_WIN, REDUCED_SPREAD, SURPRISE = range(5)
SERIES = 5
WON, TIED, LOST = range(3)

# Sums over games. Scores are points; signed quantities are the first player's.
SUMS = np.dtype(
    [
        ("games", np.float64),
        ("score", np.float64),  # of both players
        ("spread", np.float64),
        ("spread_squared", np.float64),
        ("first_wins", np.float64),  # a tie is half
        ("bingos", np.float64),
        ("turns", np.float64),
        ("exchanges", np.float64),
        ("density", np.float64, (2,)),  # of the spread at zero, by a kernel: plain and reduced
        ("density_squared", np.float64, (2,)),
        ("pair_wins", np.float64),  # in a match: the first table's wins in a pair, less one
        ("pair_wins_squared", np.float64),
        ("drawn", np.float64, (2, 3, MAX_KINDS)),  # by seat, outcome and tile
        ("series", np.float64, (SERIES, MAX_KINDS)),
        ("products", np.float64, (SERIES, MAX_KINDS, MAX_KINDS)),
        ("usage", np.float64, (MAX_KINDS, MAX_KINDS)),  # surprise x times scored
    ]
)


@dataclass(frozen=True, eq=False)
class Tally:
    """`signature` is a hash of every move and score, whatever the order of the games."""

    flat: NDArray[np.float64] = field(default_factory=lambda: np.zeros(SUMS.itemsize // 8))
    signature: int = 0

    @property
    def sums(self) -> Any:
        return self.flat.view(SUMS)[0]

    @property
    def games(self) -> int:
        return int(self.sums["games"])

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.flat + other.flat, self.signature ^ other.signature)
