"""A lexicon's words, from the built-in list or a file."""

import logging
import lzma
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from sim.cache import Arrays, cached, digest
from sim.defaults import BUILT_IN
from sim.formats.lexica import parse_lexicon
from sim.formats.text import LARGE_FILE, read_bytes
from sim.rules.spelling import Words
from sim.rules.tiles import TileSet
from sim.shape import Shape

BUILT_IN_WORDS = Path(__file__).parent / "data" / "words.txt.xz"

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Lexicon:
    name: str
    words: Words

    @cached_property
    def digest(self) -> str:
        """A hash of the words, the same whichever format held them."""
        return digest(self.words)


# The last lexicon loaded, with its warning. A sweep asks for it several times for each cell.
_latest: dict[tuple[str, str], tuple[Lexicon, str]] = {}


def load_lexicon(
    path: Path | None, tiles: TileSet, accents: str | None = None, longest: int = Shape.size
) -> Lexicon:
    """`None` is the built-in list. `accents` are as for `sim.formats.fitting.Folding`.
    `longest` is the size of the game's shape."""
    source = path or BUILT_IN_WORDS
    data = read_bytes(source, LARGE_FILE)
    name = path.name if path else BUILT_IN

    def build() -> Arrays:
        content = data if path else lzma.decompress(data)
        words, warning = parse_lexicon(content, path or Path(name), tiles, accents, longest)
        return {"words": words, "warning": np.array(warning)}

    terms = (
        source.suffix.lower(),
        tiles.spellings,
        tiles.vowels,
        tuple(map(bool, tiles.counts)),
        accents,
        longest,
    )
    key = digest(data, repr(terms))
    if (found := _latest.get((name, key))) is None:
        arrays = cached("words", build, key)
        found = Lexicon(name, arrays["words"]), str(arrays["warning"])
        _latest.clear()
        _latest[name, key] = found
    lexicon, warning = found
    if warning:
        log.warning(f"{path or name}: {warning}")
    return lexicon
