"""A game as the common options describe it, read from its files."""

from dataclasses import dataclass, replace
from pathlib import Path

from sim.defaults import BAG, DEALT, EDITION, LEARN, NONE, PLAYER, STANDARD, ZERO
from sim.errors import InputError, shown
from sim.formats.layouts import read_layout
from sim.formats.leaves import no_leaves, read_leaves
from sim.formats.tilesets import read_tiles
from sim.formats.values import load_values
from sim.lexicon.vocabulary import load_vocabulary
from sim.lexicon.words import Lexicon, load_lexicon
from sim.multisets import LeaveTable
from sim.rules.editions import edition_named
from sim.rules.layout import Layout
from sim.rules.ruleset import Rules
from sim.rules.tiles import TileSet


@dataclass(frozen=True)
class Variant:
    """An edition, and what is changed in it that needs no file. `counts` are names and numbers.

    `tiles` and `layout` replace the edition's, and a file replaces them in turn. `literally` reads
    the files as an earlier simctl did, for the sake of a run that it began."""

    edition: str = EDITION
    counts: tuple[tuple[str, int], ...] = ()
    blanks: str = BAG
    blank_penalty: float = 0
    leftover: str = ZERO
    literally: bool = False
    tiles: TileSet | None = None
    layout: Layout | None = None


@dataclass(frozen=True, eq=False)
class Game:
    """`leaves` is None where they are to be learned, and `vocabulary` where the player knows the
    whole lexicon. `has_earlier_players` is for work that was begun before format 6."""

    rules: Rules
    lexicon: Lexicon
    values: tuple[float, ...]
    leaves: LeaveTable | None
    player: str = PLAYER
    vocabulary: Lexicon | None = None
    has_earlier_players: bool = False

    @property
    def words(self) -> Lexicon:
        """Those that get played."""
        return self.vocabulary or self.lexicon

    def played_by(
        self, player: str, vocabulary: Path | None = None, literally: bool = False
    ) -> "Game":
        terms = self.lexicon, self.rules.tiles, literally, self.has_earlier_players
        known = load_vocabulary(vocabulary, player, *terms)
        return replace(self, player=player, vocabulary=known)


def as_file(path: Path) -> str:
    """For a setting that takes words as well as files: `standard` is a word, and ./standard not."""
    return str(path) if path.suffix or path.parent != Path() else f"./{path}"


def load_rules(
    tiles: Path | None,
    board: Path | None = None,
    bingo_bonus: float | None = None,
    variant: Variant | None = None,
) -> Rules:
    """Whatever is None is the edition's."""
    variant = variant or Variant()
    rules = edition_named(variant.edition).rules
    return Rules(
        _changed(
            read_tiles(tiles, variant.literally) if tiles else variant.tiles or rules.tiles, variant
        ),
        read_layout(board) if board else variant.layout or rules.layout,
        rules.bingo_bonus if bingo_bonus is None else bingo_bonus,
        variant.blank_penalty,
        variant.leftover,
    )


def _changed(tiles: TileSet, variant: Variant) -> TileSet:
    if variant.blanks not in (BAG, DEALT):
        raise InputError(f"blanks: {shown(variant.blanks)} is neither {BAG} nor {DEALT}")
    given: dict[int, int] = {}
    for name, count in variant.counts:
        if given.setdefault(tile := tiles.tile(name), count) != count:
            raise InputError(f"counts: {name} is given as both {given[tile]} and {count}")
    counts = tuple(given.get(tile, count) for tile, count in enumerate(tiles.counts))
    return replace(tiles, counts=counts, dealt=2 * (variant.blanks == DEALT))


def edition_lexicon(path: Path | None, tiles: TileSet, variant: Variant) -> Lexicon:
    """The built-in words serve only the English editions."""
    language = edition_named(variant.edition).language
    if path is None and language != "English":
        raise InputError(
            f"the {variant.edition} edition needs {language} words, and none are built in: "
            "give a word list, a .kwg or a .dawg with --lexicon"
        )
    return load_lexicon(path, tiles, variant.literally)


def load_leaves(source: str, tiles: TileSet) -> LeaveTable | None:
    if source == LEARN:
        return None
    return no_leaves(tiles) if source == NONE else read_leaves(Path(source), tiles)


def load_game(
    lexicon: Path | None = None,
    tiles: Path | None = None,
    board: Path | None = None,
    bingo_bonus: float | None = None,
    values: str = STANDARD,
    leaves: str = NONE,
    variant: Variant | None = None,
) -> Game:
    rules = load_rules(tiles, board, bingo_bonus, variant)
    amounts = load_values(values, rules.tiles)
    rules.check_values(amounts)
    words = edition_lexicon(lexicon, rules.tiles, variant or Variant())
    return Game(rules, words, amounts, load_leaves(leaves, rules.tiles))
