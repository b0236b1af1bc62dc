"""The options that several functions share, with their defaults, and what they stand for.

Everything heavy is imported where it is used, so that `simctl --help` and `prob` start at once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from analysis import defaults
from analysis.options.declaration import Option
from cluster.defaults import MAX_WAIT_SECONDS
from sim.defaults import (
    BAG,
    EDITION,
    EDITION_NAMES,
    NONE,
    PLAYER,
    PLAYER_NAMES,
    STANDARD,
    ZERO,
)
from sim.errors import InputError

if TYPE_CHECKING:
    from cluster.execution.placement import Placement
    from sim.formats.file_rules import FileRules
    from sim.game import Game, Variant
    from sim.rules.ruleset import Rules

GAME, PLAYERS, WORK = "The game", "The players", "The work"

File = Path | str
Files = list[Path] | Sequence[File] | File
NameOrFile = str | Path  # a word such as "standard", or else a file
Duration = str | float  # "8h", "90m", or seconds

Leaves = Annotated[NameOrFile, Option("learn, none, or a .klv2, .klv or CSV file.", panel=GAME)]
MaxTime = Annotated[Duration | None, Option("Stop after this long, as in 8h or 90m.")]
Report = Annotated[File | None, Option("Also write a page there.", metavar="FILE.html")]
HiddenRacks = Annotated[
    bool, Option("Also use draws made while the other rack is hidden. They give biased figures.")
]
Turn = Annotated[
    int | None,
    Option("In a .gcg file: the position after this many turns.", least=0, default_text="all"),
]


class Common(TypedDict, total=False):
    progress: Annotated[bool, Option("Show progress and warnings on standard error.", False)]


class Seeded(Common, total=False):
    seed: Annotated[int, Option("The same seed gives the same result.", defaults.SEED, panel=WORK)]


class _EditionOptions(Common, total=False):
    edition: Annotated[
        str | None,
        Option(
            f"Tiles, board and bonus: {', '.join(EDITION_NAMES)}.", default_text=EDITION, panel=GAME
        ),
    ]
    tiles: Annotated[
        NameOrFile | None,
        Option(
            "A table of tile,count,value, or a MAGPIE, Macondo, Quackle or wolges tile set.",
            default_text="the edition's",
            metavar="FILE",
            panel=GAME,
        ),
    ]


class _LexiconOptions(Common, total=False):
    lexicon: Annotated[
        NameOrFile | None,
        Option(
            "A word list, a .kwg or a Quackle .dawg; a name such as NWL23, to look up in "
            "SIMCTL_LEXICA; or built-in.",
            default_text="the one that a game names; in self-play, built-in",
            metavar="FILE|NAME",
            panel=GAME,
        ),
    ]


class _BoardOptions(Common, total=False):
    board: Annotated[
        NameOrFile | None,
        Option("A MAGPIE board layout.", default_text="the edition's", metavar="FILE", panel=GAME),
    ]
    bingo_bonus: Annotated[
        float | None,
        Option("Points for playing seven tiles.", default_text="the edition's", panel=GAME),
    ]
    values: Annotated[
        NameOrFile | None,
        Option(
            "standard, valett, or a CSV file of letter,value.",
            default_text=STANDARD,
            panel=GAME,
        ),
    ]
    leftover: Annotated[
        str | None,
        Option(
            "What a negative tile counts if it is left on a rack: zero, or signed for its value.",
            default_text=ZERO,
            panel=GAME,
        ),
    ]


class TileOptions(_EditionOptions, total=False):
    counts: Annotated[
        list[str] | str | Mapping[str, int] | None,
        Option('Change some tiles\' counts, as in "?=0,S=2".', panel=GAME),
    ]


class WordOptions(TileOptions, _LexiconOptions):
    pass


class ScoringOptions(TileOptions, _BoardOptions, total=False):
    blanks: Annotated[
        str | None,
        Option("bag, or dealt: each opening rack holds one blank.", default_text=BAG, panel=GAME),
    ]
    blank_penalty: Annotated[
        float | None,
        Option(
            "A bingo's bonus is so much less for each blank in it.", default_text="0", panel=GAME
        ),
    ]


class GameOptions(WordOptions, ScoringOptions):
    pass


class _KnownOptions(Common, total=False):
    vocabulary: Annotated[
        NameOrFile | None,
        Option(
            "The words that the player knows.",
            default_text="her own",
            metavar="FILE",
            panel=PLAYERS,
        ),
    ]


class _WhoOptions(_KnownOptions, total=False):
    player: Annotated[str, Option(f"Who plays: {', '.join(PLAYER_NAMES)}.", PLAYER, panel=PLAYERS)]


class VocabularyOptions(GameOptions, _KnownOptions):
    pass


class PlayerOptions(VocabularyOptions, _WhoOptions):
    pass


class WorkOptions(Common, total=False):
    workers: Annotated[
        int | None,
        Option(
            "The most actors to run. 0 plays in this process, without Ray.",
            least=0,
            default_text="one per CPU",
            panel=WORK,
        ),
    ]
    address: Annotated[
        str | None,
        Option(
            "A Ray cluster to join: auto, or HOST:PORT.",
            default_text="RAY_ADDRESS, else an embedded Ray",
            panel=WORK,
        ),
    ]
    max_wait: Annotated[
        Duration,
        Option("How long to wait with no actor.", f"{MAX_WAIT_SECONDS / 60:g}m", panel=WORK),
    ]


class PlayOptions(PlayerOptions, Seeded, WorkOptions):
    pass


class DesignOptions(
    _EditionOptions, _LexiconOptions, _BoardOptions, _WhoOptions, Seeded, WorkOptions
):
    """Without the counts and the blanks' rules, which a design searches."""


def path_of(file: File | None) -> Path | None:
    return None if file is None else Path(file)


def paths_of(files: Files) -> list[Path]:
    return list(map(Path, [files] if isinstance(files, File) else files))


def file_of(given: NameOrFile | None) -> Path | None:
    """Of --tiles, --board or --vocabulary, where `standard` is the default, or else a file."""
    return None if given == STANDARD and not Path(STANDARD).is_file() else path_of(given)


def lexicon_of(given: NameOrFile | None) -> Path | None:
    """None is the built-in one."""
    from sim.lexicon.named import lexicon_file

    return None if given is None else lexicon_file(text_of(given))


def text_of(given: NameOrFile) -> str:
    """A Path is a file, even if its name is a word that the option takes."""
    from sim.game import as_file

    return as_file(given) if isinstance(given, Path) else given


def as_settings(given: Mapping[str, Any]) -> dict[str, object]:
    """Without those that were left to their defaults."""
    files = {role: file_of(given[role]) for role in ("tiles", "board", "vocabulary")}
    found = {**given, **files, "lexicon": lexicon_of(given["lexicon"])}
    return {
        name: text_of(v) if isinstance(v, Path) else v for name, v in found.items() if v is not None
    }


def variant_of(options: TileOptions) -> "Variant":
    from analysis.options.tile_terms import parse_counts
    from sim.game import Variant

    try:
        counts = parse_counts(options["counts"] or ())
    except InputError as error:
        raise InputError(f"counts: {error}") from None
    edition = EDITION if options["edition"] is None else options["edition"].strip().lower()
    return Variant(edition, counts)


def _scored_variant(options: ScoringOptions, stated: "FileRules | None") -> "Variant":
    return replace(
        variant_of(options),
        blanks=(options["blanks"] or BAG).lower(),
        blank_penalty=options["blank_penalty"] or 0,
        leftover=(options["leftover"] or ZERO).lower(),
        tiles=stated.tiles if stated else None,
        layout=stated.layout if stated else None,
    )


def rules_of(options: ScoringOptions, stated: "FileRules | None" = None) -> "Rules":
    """With the tiles and the board of `stated`, where it has any and no option gives them."""
    from sim.game import load_rules

    tiles, board = file_of(options["tiles"]), file_of(options["board"])
    return load_rules(tiles, board, options["bingo_bonus"], _scored_variant(options, stated))


def game_of(
    options: GameOptions, leaves: NameOrFile = NONE, stated: "FileRules | None" = None
) -> "Game":
    from sim.game import load_game

    files = lexicon_of(options["lexicon"]), file_of(options["tiles"]), file_of(options["board"])
    values = STANDARD if options["values"] is None else text_of(options["values"])
    variant = _scored_variant(options, stated)
    return load_game(*files, options["bingo_bonus"], values, text_of(leaves), variant)


def played_game_of(
    options: PlayerOptions, leaves: NameOrFile, stated: "FileRules | None" = None
) -> "Game":
    from analysis.options.run import player_named

    player = player_named(options["player"])
    return game_of(options, leaves, stated).played_by(player, file_of(options["vocabulary"]))


def games_option(usual: int) -> Option:
    text = f"{usual}; fewer for a slow player"
    return Option("How many games to play.", least=1, default_text=text)


def games_of(given: int | None, usual: int, *players: str) -> int:
    from analysis.play.evaluation import fewer_if_slow

    return given or fewer_if_slow(usual, *players)


def placement_of(options: WorkOptions) -> "Placement":
    from analysis.options.kinds import parse_duration
    from cluster.execution.on_ray.runtime import cluster_address
    from cluster.execution.placement import Placement

    workers, address = options["workers"], options["address"]
    if workers == 0 and address not in (None, "local"):
        raise InputError("workers=0 plays in this process, so it takes no address")
    address = None if workers == 0 else cluster_address(address)
    return Placement(workers, address, parse_duration(options["max_wait"]))


def seconds_of(max_time: Duration | None) -> float | None:
    from analysis.options.kinds import parse_duration

    return None if max_time is None else parse_duration(max_time)
