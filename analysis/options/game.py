"""The options that describe a game. `analysis.options.loading` makes the game of them.

An option that has the name of a field of `sim.rules.ruleset.Rules` sets that field.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from analysis.options.declaration import Options, Parsed, option
from analysis.options.kinds import POINTS, choice, number, path
from analysis.options.sources import LEXICON, VALUES, VOCABULARY
from analysis.options.tile_terms import COUNTS
from sim import defaults
from sim.constants import MAX_VALUE
from sim.defaults import BAG, BUILT_IN, DEALT, LEARN, NONE, SIGNED, STANDARD, ZERO

# A word such as `standard`, or a file. The loader also takes what the file would have given.
Source = Parsed[str | Path | None, Any]
_Words = Parsed[str | Path | Iterable[str] | None, Any]
Terms = str | Sequence[Any] | Mapping[str, Any] | None  # "S=2,?=0", ["S=2"] or {"S": 2}
BLANKS, PLAYER = (BAG, DEALT), choice(*defaults.PLAYER_NAMES)
LEAVES = path("FILE", LEARN, NONE)
_GAME, _PLAYERS, _EDITIONS = "The game", "The players", "the edition's"


def _editions(rule: str) -> Callable[["EditionOptions"], Any]:
    def default(options: "EditionOptions") -> Any:
        from sim.rules.editions import EDITIONS

        return getattr(EDITIONS[options.edition].rules, rule)

    return default


class EditionOptions(Options, panel=_GAME):
    edition: str = option(
        f"Tiles, board and bonus: {', '.join(defaults.EDITION_NAMES)}.",
        choice(*defaults.EDITION_NAMES),
        defaults.EDITION,
    )
    tiles: Source = option(
        "A table of tile,count,value, or a MAGPIE, Macondo, Quackle or wolges tile set.",
        path("FILE", STANDARD),
        STANDARD,
        _EDITIONS,
    )


class CountOptions(EditionOptions, panel=_GAME):
    counts: Parsed[Terms, tuple[tuple[str, int], ...]] = option(
        'Change some tiles\' counts, as in "?=0,S=2".', COUNTS, ()
    )


class LexiconOptions(Options, panel=_GAME):
    lexicon: _Words = option(
        "A word list, a .kwg or a Quackle .dawg; a name such as NWL23, to look up in "
        "SIMCTL_LEXICA; or built-in.",
        LEXICON,
        BUILT_IN,
        "the one that a position or a record names; in self-play, built-in",
    )


class BoardOptions(EditionOptions, panel=_GAME):
    """With the rules that a design keeps as they are."""

    board: Source = option("A MAGPIE board layout.", path("FILE", STANDARD), STANDARD, _EDITIONS)
    values: Parsed[Any, Any] = option(
        'standard, valett, a CSV file of letter,value, or changes such as "Q=12,Z=8".',
        VALUES,
        STANDARD,
    )
    bingo_bonus: float = option(
        "The points for playing all seven tiles.", POINTS, _editions("bingo_bonus"), _EDITIONS
    )
    leftover: str = option(
        "What a negative tile counts if it is left on a rack: nothing, or its value.",
        choice(ZERO, SIGNED),
        ZERO,
    )


class RuleOptions(BoardOptions, CountOptions, panel=_GAME):
    """With those that a design searches."""

    blanks: str = option("If dealt, each opening rack holds one blank.", choice(*BLANKS), BAG)
    blank_penalty: float = option(
        "What each blank in a bingo takes off its bonus.", number(0, MAX_VALUE, "POINTS"), 0
    )


class VocabularyOptions(Options, panel=_PLAYERS):
    vocabulary: _Words = option("The words that the player knows.", VOCABULARY, STANDARD, "her own")


class PlayerOptions(VocabularyOptions, panel=_PLAYERS):
    player: str = option(f"Who plays: {', '.join(defaults.PLAYER_NAMES)}.", PLAYER, defaults.PLAYER)


class LeaveOptions(Options, panel=_PLAYERS):
    leaves: Source = option(
        "The values of the tiles that a move keeps: learn, none, or a .klv2, .klv or CSV file.",
        LEAVES,
        LEARN,
    )


class GameOptions(RuleOptions, LexiconOptions, PlayerOptions, LeaveOptions):
    """All of them."""
