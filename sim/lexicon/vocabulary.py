"""A vocabulary: the words of the lexicon that a player knows."""

import logging
import lzma
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.cache import Arrays, cached
from sim.constants import LENGTH, WORD_BYTES
from sim.errors import InputError
from sim.formats.lexica import parse_lexicon
from sim.lexicon.words import BUILT_IN_WORDS, Lexicon, load_lexicon
from sim.rules.spelling import Words
from sim.rules.tiles import TileSet

# Each line is an English word and its *size* in SCOWL: from 10, the commonest, up.
GRADES = BUILT_IN_WORDS.with_name("grades.txt.xz")


class _Known(NamedTuple):
    largest: int  # size
    largest_short: int  # the same, for words of up to _SHORT letters
    learned: int = 0  # she knows every word of the lexicon up to this length
    others: tuple[bytes, ...] = ()


_SHORT = 3
PEOPLE = ("casual", "club")  # the players who have a vocabulary of their own
_GRADED = {
    # Without short words she cannot place her last tiles, and a quarter of her games get stuck.
    # The three others are in no spell checker, but whoever has been left with a Q has learned them.
    "casual": _Known(35, 60, others=(b"jo", b"qi", b"za")),
    "club": _Known(60, 60, learned=2),
    "earlier casual": _Known(35, 35),
    "earlier club": _Known(60, 60, learned=2),
}
# A vocabulary and a lexicon must share this much of the shorter. Common English words and French
# share 19% to 27%.
_LEAST_SHARED = 0.3
_LEAST_ENGLISH = 0.5  # of a lexicon, that the built-in one must hold

log = logging.getLogger(__name__)


def known_words(
    listed: Path | Lexicon | None, player: str, lexicon: Lexicon, tiles: TileSet
) -> Lexicon | None:
    """Those that are listed, or else the player's own. None if she knows the whole lexicon."""
    if listed is not None:
        return _given(load_lexicon(listed, tiles) if isinstance(listed, Path) else listed, lexicon)
    if not (words := _GRADED.get(player)):
        return None
    player = player.removeprefix("earlier ")
    inputs = lexicon.digest, repr((words, tiles.spellings))
    known = cached("vocabulary", lambda: _graded(words, player, lexicon, tiles), *inputs)["words"]
    return Lexicon(player, known)


def _given(listed: Lexicon, lexicon: Lexicon) -> Lexicon:
    known, total = lexicon.words[_is_in(lexicon.words, listed.words)], len(listed.words)
    if len(known) < _LEAST_SHARED * min(total, len(lexicon.words)):
        raise InputError(
            f"{listed.name}: only {len(known):,} of its {total:,} words are in the {lexicon.name} "
            "lexicon; give --lexicon a list of the same language"
        )
    if len(known) < total:
        lacking = f"{total - len(known):,} of its {total:,} words"
        log.warning(f"{listed.name}: {lacking} are not in the lexicon")
    return Lexicon(listed.name, known)


def _graded(known: _Known, player: str, lexicon: Lexicon, tiles: TileSet) -> Arrays:
    rows = map(bytes.split, lzma.decompress(GRADES.read_bytes()).splitlines())
    graded = (
        word
        for word, size in rows
        if int(size) <= (known.largest_short if len(word) <= _SHORT else known.largest)
    )
    common = b"\n".join(sorted([*graded, *known.others]))
    is_english = _is_listed(lexicon, lzma.decompress(BUILT_IN_WORDS.read_bytes()), tiles)
    is_known = _is_listed(lexicon, common, tiles)
    if is_english.mean() < _LEAST_ENGLISH or not is_known.any():
        raise InputError(
            f"the {player} player knows common English words, and the {lexicon.name} lexicon is "
            "not made of those: give the words that she knows with --vocabulary FILE"
        )
    return {"words": lexicon.words[is_known | (lexicon.words[:, LENGTH] <= known.learned)]}


def _is_listed(lexicon: Lexicon, english: bytes, tiles: TileSet) -> Any:
    try:
        return _is_in(lexicon.words, parse_lexicon(english, GRADES, tiles)[0])
    except InputError:  # these tiles spell none of them
        return np.zeros(len(lexicon.words), dtype=bool)


def _is_in(words: Words, others: Words) -> Any:
    text = f"S{WORD_BYTES}"
    return np.isin(words.view(text).ravel(), others.view(text).ravel())
