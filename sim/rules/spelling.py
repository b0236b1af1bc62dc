"""From a word as a dictionary writes it to the tiles that spell it."""

import functools
import re
import unicodedata
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from sim.constants import BLANK_FLAG
from sim.rules.tiles import TileSet

Words = NDArray[np.uint8]  # a row for each, of `sim.constants.WORD_BYTES`
NO_LETTER = 255
_LIGATURES = {"Œ": "OE", "Æ": "AE", "ẞ": "SS"}  # Unicode takes the others apart by itself
_DOTS = ".\u2022\u2219\u22c5"  # as the dot of L·L gets typed


class Speller:
    """Words come in the set's upper case (`TileSet.upper`)."""

    def __init__(self, tiles: TileSet) -> None:
        self._tiles = tiles
        self._letters = {name: cell for name, cell in tiles.spellings.items() if cell < BLANK_FLAG}
        self._carried = set("".join(self._letters))
        several = sorted((name for name in self._letters if len(name) > 1), key=len, reverse=True)
        self._several = re.compile("|".join([r"\[", *map(re.escape, several)]))
        self._pieces = re.compile("|".join([*map(re.escape, several), "."]), re.DOTALL)
        single = {ord(name): tile for name, tile in self._letters.items() if len(name) == 1}
        self._numbers = defaultdict(lambda: NO_LETTER, single)
        self._simple = functools.cache(self._simple_letter)

    def simplified(self, word: str) -> str:
        """Without the accents and ligatures that no tile carries: ÉTÉ is ETE, and CŒUR is COEUR."""
        if word.isascii() and "." not in word:
            return word
        return "".join(map(self._simple, word))

    def _simple_letter(self, letter: str) -> str:
        if letter in self._carried:
            return letter
        if letter in _DOTS and "·" in self._carried:
            return "·"
        parts = unicodedata.normalize("NFKD", letter).upper()
        # Marks come off from the last, as far as is needed: Ǘ is Ü where that is a tile.
        while len(parts) > 1 and unicodedata.combining(parts[-1]):
            if (shorter := unicodedata.normalize("NFC", parts := parts[:-1])) in self._carried:
                return shorter
        parts = _LIGATURES.get(parts, parts)
        return parts if self._carried.issuperset(parts) else letter

    def coded(self, word: str) -> bytes:
        """Its tiles, with NO_LETTER for what is none. A tile of several letters is used wherever it
        fits, unless the word has brackets to say where."""
        if not self._several.search(word):
            return word.translate(self._numbers).encode("latin-1")
        pieces = self._tiles.split(word) if "[" in word else self._pieces.findall(word)
        return bytes(self._letters.get(piece.strip("[]"), NO_LETTER) for piece in pieces)
