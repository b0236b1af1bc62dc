"""The chance that a full rack spells some word. Adding up words' chances would count a rack once
for each word that it spells, so racks are listed, each once."""

from math import comb

import numpy as np
from numpy.typing import NDArray

from analysis.odds.draws import Drawing
from sim.constants import LENGTH, RACK_SIZE
from sim.multisets import Tiles
from sim.rules.spelling import Words
from sim.rules.tiles import Rack

_TILE_BITS = 5  # of a letter, in a rack's key
_RACK_BITS = _TILE_BITS * RACK_SIZE

Numbers = NDArray[np.int64]


def bingo_ways(draw: Drawing, lexicon: Words, most: int | None) -> tuple[int, list[Rack]]:
    """How many draws fill the rack with a word, and the `most` likeliest words that any does."""
    words = lexicon[lexicon[:, LENGTH] == RACK_SIZE, :RACK_SIZE]
    # Each word, with each set of its letters that real tiles could give while blanks give the rest.
    owners, letters = np.arange(len(words)), np.sort(words, axis=1)
    blank, total, by_word = draw.tiles.blank, 0, np.zeros(len(words), dtype=np.int64)
    held = draw.held.count(blank)
    for blanks in range(1 + (held + draw.counts[blank]) * draw.blanks_are_wild):
        if blanks:
            owners, letters = _less_one(owners, letters)
        if blanks >= held:
            ways = _ways(letters, draw) * comb(draw.counts[blank], blanks - held)
            np.add.at(by_word, owners, ways)
            total += int(ways[np.unique(_keys(letters), return_index=True)[1]].sum())
    best = np.argsort(-by_word, kind="stable")[: np.count_nonzero(by_word)][:most]
    return total, list(map(tuple, words[best].tolist()))


def _keys(letters: Tiles) -> Numbers:
    return np.asarray(letters @ (1 << _TILE_BITS * np.arange(letters.shape[1])), dtype=np.int64)


def _less_one(owners: Numbers, letters: Tiles) -> tuple[Numbers, Tiles]:
    size = letters.shape[1]
    letters = np.concatenate([np.delete(letters, place, axis=1) for place in range(size)])
    owners = np.tile(owners, size)
    distinct = np.unique(owners << _RACK_BITS | _keys(letters), return_index=True)[1]
    return owners[distinct], letters[distinct]


def _ways(letters: Tiles, draw: Drawing) -> Numbers:
    """How many ways the bag has to make the held letters up to each row."""
    ways = np.ones(len(letters), dtype=np.int64)
    columns = np.ascontiguousarray(letters.T)
    for tile, count in enumerate(draw.counts[:-1]):
        held = draw.held.count(tile)
        choices = [comb(count, n - held) if n >= held else 0 for n in range(RACK_SIZE + 1)]
        ways *= np.array(choices)[(columns == tile).sum(axis=0, dtype=np.uint8)]
    return ways
