"""A game as the common options describe it, read from its files."""

from dataclasses import dataclass, replace
from pathlib import Path

from sim.defaults import BINGO_BONUS, LEARN, NONE, PLAYER, STANDARD_VALUES
from sim.formats.layouts import read_layout
from sim.formats.leaves import LeaveTable, no_leaves, read_leaves
from sim.formats.tilesets import read_tiles
from sim.formats.values import load_values
from sim.lexicon.vocabulary import load_vocabulary
from sim.lexicon.words import Lexicon, load_lexicon
from sim.rules.layout import STANDARD
from sim.rules.ruleset import Rules
from sim.rules.tiles import ENGLISH, TileSet


@dataclass(frozen=True, eq=False)
class Game:
    """`leaves` is None where they are to be learned, and `vocabulary` where the player knows the
    whole lexicon."""

    rules: Rules
    lexicon: Lexicon
    values: tuple[float, ...]
    leaves: LeaveTable | None
    player: str = PLAYER
    vocabulary: Lexicon | None = None

    @property
    def words(self) -> Lexicon:
        """Those that get played."""
        return self.vocabulary or self.lexicon

    def played_by(self, player: str, vocabulary: Path | None = None) -> "Game":
        known = load_vocabulary(vocabulary, player, self.lexicon, self.rules.tiles)
        return replace(self, player=player, vocabulary=known)


def load_rules(
    tiles: Path | None, board: Path | None = None, bingo_bonus: float = BINGO_BONUS
) -> Rules:
    layout = read_layout(board) if board else STANDARD
    return Rules(read_tiles(tiles) if tiles else ENGLISH, layout, bingo_bonus)


def load_leaves(source: str, tiles: TileSet) -> LeaveTable | None:
    if source == LEARN:
        return None
    return no_leaves(tiles) if source == NONE else read_leaves(Path(source), tiles)


def load_game(
    lexicon: Path | None = None,
    tiles: Path | None = None,
    board: Path | None = None,
    bingo_bonus: float = BINGO_BONUS,
    values: str = STANDARD_VALUES,
    leaves: str = NONE,
) -> Game:
    rules = load_rules(tiles, board, bingo_bonus)
    amounts = load_values(values, rules.tiles)
    rules.check_values(amounts)
    return Game(
        rules, load_lexicon(lexicon, rules.tiles), amounts, load_leaves(leaves, rules.tiles)
    )
