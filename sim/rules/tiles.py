"""A tile set: its letters, how many of each, and their face values."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sim.constants import (
    BLANK_FLAG,
    LETTER_BITS,
    MAX_BLANKS,
    MAX_LETTERS,
    MAX_TILES,
    RACK_SIZE,
)
from sim.errors import InputError, shown

BLANK_NAMES = ("?", "_", "BLANK")
Rack = tuple[int, ...]


@dataclass(frozen=True)
class TileSet:
    """Tiles are numbered in the order of `letters`, and the blank comes last.

    `counts` and `face_values` have an entry for the blank; the strings do not.
    """

    letters: str
    lower: str
    vowels: str
    counts: tuple[int, ...]
    face_values: tuple[float, ...]

    def __post_init__(self) -> None:
        if not 1 <= len(self.letters) <= MAX_LETTERS:
            raise InputError(f"{len(self.letters)} letters: 1 to {MAX_LETTERS} are supported")
        if self.counts[self.blank] > MAX_BLANKS:
            raise InputError(f"{self.counts[-1]} blanks: at most {MAX_BLANKS} are supported")
        if not 2 * RACK_SIZE < self.total <= MAX_TILES:
            raise InputError(
                f"{self.total} tiles: {2 * RACK_SIZE + 1} to {MAX_TILES} are supported"
            )

    @property
    def blank(self) -> int:
        return len(self.letters)

    @property
    def kinds(self) -> int:
        return len(self.counts)

    @property
    def total(self) -> int:
        return sum(self.counts)

    @property
    def names(self) -> str:
        return self.letters + "?"

    @property
    def file_order(self) -> list[int]:
        """The tiles as the field's files list them: the blank first."""
        return [self.blank, *range(self.blank)]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        numbers = {name: tile for tile, name in enumerate(self.lower)}
        numbers |= {name: tile for tile, name in enumerate(self.letters)}
        return numbers | dict.fromkeys(BLANK_NAMES, self.blank)

    def find(self, name: str) -> int | None:
        """The tile called `name`, in either case; the blank is `?`, `_` or `blank`."""
        return self._numbers.get(name, self._numbers.get(name.upper()))

    def tile(self, name: str) -> int:
        tile = self.find(name)
        if tile is None:
            raise InputError(f"{shown(name)} is not a tile of this set")
        return tile

    def rack(self, text: str) -> Rack:
        return tuple(sorted(self.tile(name) for name in text))

    def spell(self, tiles: Iterable[int]) -> str:
        """Tiles as a rack is written: sorted, blanks first."""
        ordered = sorted(tiles, key=lambda tile: (tile != self.blank, tile))
        return "".join(self.names[tile] for tile in ordered)

    def cell(self, name: str) -> int:
        """A letter on the board, where lower case is a blank."""
        tile = self.tile(name)
        if tile == self.blank:
            raise InputError("a blank on the board is written as its letter in lower case")
        return tile if name == self.letters[tile] else tile | BLANK_FLAG

    def cell_name(self, cell: int) -> str:
        return (self.lower if cell & BLANK_FLAG else self.letters)[cell & LETTER_BITS]

    def tile_of(self, cell: int) -> int:
        return self.blank if cell & BLANK_FLAG else cell


ENGLISH = TileSet(
    letters="ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    lower="abcdefghijklmnopqrstuvwxyz",
    vowels="AEIOU",
    counts=(9, 2, 2, 4, 12, 2, 3, 2, 9, 1, 1, 4, 2, 6, 8, 2, 1, 6, 4, 6, 4, 2, 2, 1, 2, 1, 2),
    face_values=(1, 3, 3, 2, 1, 4, 2, 4, 1, 8, 5, 1, 3, 1, 1, 3, 10, 1, 1, 1, 1, 4, 4, 8, 4, 10, 0),
)

# Joshua Lewis's proposal for the English set.
VALETT = (1, 3, 2, 2, 1, 3, 3, 2, 1, 6, 4, 2, 2, 1, 1, 2, 10, 1, 1, 1, 2, 5, 4, 5, 3, 6, 0)
