"""Words' chances of being drawn, as the rows that `prob` prints."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from analysis.odds.bingos import bingo_odds
from analysis.odds.draws import Drawing, tiles_of, wilson_interval
from sim.constants import BOARD_SIZE, LENGTH, RACK_SIZE
from sim.errors import InputError
from sim.lexicon.words import Lexicon
from sim.rules.tiles import Rack, TileSet

Row = dict[str, Any]


@dataclass(eq=False)
class WordOdds:
    """`size` None draws up to a full rack, or to the length of a longer word."""

    tiles: TileSet
    size: int | None
    held: Rack
    gone: Rack
    blanks_are_wild: bool
    _draws: dict[int, Drawing] = field(default_factory=dict)  # by the word's length

    def _draw(self, word: Rack) -> Drawing:
        if len(word) not in self._draws:
            full = max(0, max(RACK_SIZE, len(word)) - len(self.held))
            size = full if self.size is None else self.size
            draw = Drawing.checked(self.tiles, size, self.held, self.gone, self.blanks_are_wild)
            self._draws[len(word)] = draw
        return self._draws[len(word)]

    def exact(self, word: str | Rack) -> Row:
        word = tiles_of(word, self.tiles) if isinstance(word, str) else word
        draw = self._draw(word)
        ways, total = draw.ways(word), draw.total
        return {
            "word": self.tiles.write(word),
            "probability": ways / total,
            "ways": ways,
            "draws": total,
            "draw": draw.size,
        }

    def ranked(self, length: str, lexicon: Callable[[], Lexicon], most: int | None) -> list[Row]:
        """The lexicon's words of this length, as it was typed, with the likeliest first."""
        if len(length) > 2 or not 2 <= int(length) <= BOARD_SIZE:
            raise InputError(f"words have 2 to {BOARD_SIZE} letters, not {length}")
        listed = lexicon().words
        words = map(tuple, listed[listed[:, LENGTH] == int(length), : int(length)].tolist())
        rows = sorted(map(self.exact, words), key=lambda row: -row["ways"])
        return [{"rank": rank, **row} for rank, row in enumerate(rows[:most], 1)]

    def bingo(self, lexicon: Lexicon, most: int | None) -> Row:
        if len(self.held) > RACK_SIZE:
            raise InputError(f"{len(self.held)} tiles are held, but a rack has {RACK_SIZE}")
        size = RACK_SIZE - len(self.held)
        draw = Drawing.checked(self.tiles, size, self.held, self.gone, self.blanks_are_wild)
        return bingo_odds(draw, lexicon.words, most)

    def simulated(self, word: str, trials: int, seed: int) -> Row:
        from sim.play.random_racks import count_hits  # numba is slow to import

        spelled = tuple(map(self.tiles.tile, self.tiles.split(word)))  # as a row has it
        draw = self._draw(spelled)
        wild = draw.wild_held if draw.blanks_are_wild else None
        hits = count_hits(draw.counts, draw.needs(spelled), draw.size, wild, trials, seed)
        interval = list(wilson_interval(hits, trials))
        return {"simulated": hits / trials, "simulated_interval": interval}
