"""The rules that a position or a record states for itself, by the names that the field uses."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from sim.defaults import EDITION
from sim.errors import InputError, shown
from sim.rules.editions import EDITIONS

_STANDARD_BOARDS = ("crosswordgame", "standard15", "standard")
# Without a tile set's name, MAGPIE and Macondo go by how the lexicon's name begins.
_LANGUAGES = {
    "french": r"fra",
    "german": r"rd|deutsch|cgl",
    "spanish": r"fi[ls]e",
    "catalan": r"disc",
    "dutch": r"dsw",
    "polish": r"osps",
    "norwegian": r"nsf",
}


@dataclass(frozen=True)
class Stated:
    """None where the file is silent."""

    lexicon: str | None = None
    tile_set: str | None = None
    board: str | None = None
    variant: str | None = None
    bingo_bonus: float | None = None

    def edition(self) -> str:
        """The one that has its tiles."""
        lexicon = (self.lexicon or "").lower()
        implied = (name for name, start in _LANGUAGES.items() if re.match(rf"({start})\d", lexicon))
        name = (self.tile_set or next(implied, "english")).lower()
        if name != "english" and name not in EDITIONS:
            raise InputError(f"the tile set {shown(name)} is not built in: give it with --tiles")
        return EDITION if name == "english" else name

    def check_board(self) -> None:
        if self.board and self.board.lower() not in _STANDARD_BOARDS:
            raise InputError(
                f"the board {shown(self.board)} is not built in: "
                "give it with --board, if it is at most 15 by 15"
            )

    def check_variant(self) -> None:
        if self.variant and self.variant.lower() != "classic":
            raise InputError(f"simctl cannot play the variant {shown(self.variant)}, only classic")

    def names_other_words(self, lexicon: str) -> bool:
        """Than those in the file of this name. NWL2023 is nwl23.dawg."""
        return bool(self.lexicon) and _short(self.lexicon or "") != _short(lexicon)


def _short(lexicon: str) -> str:
    return re.sub(r"[\W_]|20(?=\d\d$)", "", PurePath(lexicon).stem.lower())
