"""The options of each command."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from analysis.options import game
from analysis.options.declaration import REQUIRED, Options, Parsed, argument, option
from analysis.options.design import DesignSettings
from analysis.options.game import GameOptions, LexiconOptions, RuleOptions, Source
from analysis.options.kinds import DURATION, SWITCH, Kind, path, several, text, whole
from analysis.options.run import (
    GAMES,
    SMOOTHED_GAMES,
    SMOOTHED_MATCH_GAMES,
    WORK,
    EvaluationSettings,
    Objective,
    RunSettings,
    SeedOptions,
    TimeOptions,
    games_option,
)
from analysis.options.sources import PLAYER
from analysis.options.stamp import Stamp, stamp
from analysis.options.variants import VARIANTS
from sim.defaults import NONE, SEATS
from sim.errors import InputError

BENCH_GAMES = 10_000
# Of each variant, and of each of its pairs. A difference in wins is then known to half a point.
COMPARED_GAMES, COMPARED_MATCH_GAMES = 20_000, 6000
LIKELIEST = 10  # words that `prob --bingo` lists

_File = Parsed[str | Path, Path]
_NewFile = Parsed[str | Path | None, Path | None]
_Files = Parsed[str | Path | Iterable[str | Path], tuple[Path, ...]]
_Text = Parsed[str | Path, str]
_Duration = Parsed[str | float, float]
_INCIDENTAL = {
    "progress",
    "watch",
    "workers",
    "address",
    "max_wait",
    "report",
    "save_games",
    "sample",
}
_FOLDER, _RECORDS = path("DIR"), several(path("PATH"))


def _reworded(name: str, usually: str) -> Any:
    return replace(EvaluationSettings.declared[name], usually=usually)


def _two_players(given: Any) -> Any:
    names = several(PLAYER).parse(given.split(",") if isinstance(given, str) else given)
    if len(names) != 2:
        raise InputError("it takes two names, as in strong,static")
    return names


def _two_seats(given: Any) -> Any:
    if GameOptions.declared["seats"].kind.parse(given) != SEATS:
        raise InputError("positions, records and their solvers are for two seats alone")
    return SEATS


class _TwoSeats(Options, panel="The game"):
    seats: int = option("Positions and records are for two seats.", Kind(_two_seats, "N"), SEATS)


class CommandOptions(Options):
    """A subclass is named after its command, and has an `example` for `--help`."""

    example: ClassVar[str]
    progress: bool = option("Show progress and warnings on standard error.", SWITCH, False)

    def stamp(self) -> Stamp:
        """Its command leaves out where the work runs, and what is written beside the result."""
        own = self.changed(**dict.fromkeys(_INCIDENTAL & self.given.keys()))
        return stamp([type(self).__name__.removesuffix("Options").lower(), *own.as_typed()])


class WorkOptions(CommandOptions, panel=WORK):
    workers: int | None = option(
        "The most cores to use. 0 plays in this process, without Ray.", whole(0), usually="all"
    )
    address: str | None = option(
        "A Ray cluster to join.",
        text("auto|HOST:PORT"),
        usually="RAY_ADDRESS, else a Ray of its own",
    )
    # Enough for a cloud's first machine to boot and be set up.
    max_wait: _Duration = option("How long to wait with no worker.", DURATION, 1800.0, "30m")


class MirrorOptions(WorkOptions, panel=WORK):
    mirror: str | None = option("Keep a copy there, as in s3://bucket/name.", text("URL"))


class StartOptions(MirrorOptions):
    out: _NewFile = option("The directory to write.", _FOLDER, usually="a new one under runs/")
    resume: bool = option("Go on if --out or --mirror holds this same work.", SWITCH, False)


class LaunchOptions(RunSettings, StartOptions):
    example = "--player club --tolerance 0.5 --out night"


class DesignOptions(DesignSettings, StartOptions):
    example = "--min-value 1 --max-swaps 4 --out mine"


class SweepOptions(TimeOptions, StartOptions):
    example = "grid.toml --out sweep --max-time 8h"
    file: _File = argument(
        "A TOML file with base settings and a grid.", path("FILE"), kw_only=False
    )
    dry_run: bool = option("Only check and list the cells.", SWITCH, False)


class CompareOptions(EvaluationSettings, TimeOptions, StartOptions):
    example = '--variant "--bingo-bonus 40" --variant "--board wwf"'
    file: _NewFile = argument(
        "A sweep file, whose cells are the variants.", path("FILE"), kw_only=False, default=None
    )
    variant: Parsed[
        str | Mapping[str, Any] | Iterable[str | Mapping[str, Any]], tuple[str, ...]
    ] = option('Changes to the game, as in "--bingo-bonus 40". Repeat it for more.', VARIANTS, ())
    games: int | None = _reworded("games", f"{COMPARED_GAMES} of each; fewer for a slow player")
    match_games: int | None = _reworded("match_games", f"up to {COMPARED_MATCH_GAMES}")


class ResumeOptions(TimeOptions, MirrorOptions):
    example = "night --tolerance 0.25"
    source: _Text = argument("A directory, or the URL of its mirror.", text("DIR"), kw_only=False)
    out: _NewFile = option("Where to fetch a mirror to.", _FOLDER)
    tolerance: float | None = option(
        "Go on to this tolerance. A result so far is kept.", RunSettings.declared["tolerance"].kind
    )
    player: _Files = option(
        "Allow this player's file to run, if the work has one.", several(path("FILE.py")), ()
    )


class DirectoryOptions(CommandOptions):
    path: _File = argument("The directory of some work.", _FOLDER, kw_only=False)


class StatusOptions(DirectoryOptions):
    example = "night --watch"
    watch: bool = option("Follow it until it ends.", SWITCH, False)


class ReportOptions(DirectoryOptions):
    example = "night"


class _PageOptions(CommandOptions):
    report: _NewFile = option("Also write a page about the records.", path("FILE.html"))
    hidden_racks: bool = option(
        "Also use draws made while the other rack is hidden, which are biased.", SWITCH, False
    )


class EvaluateOptions(_PageOptions, EvaluationSettings, WorkOptions):
    example = '--values "Q=12,Z=8" --games 20000'
    objective: Objective = _reworded("objective", "win; spread with --records")
    games: int | None = _reworded(
        "games", f"{SMOOTHED_GAMES} where wins are smoothed, else {GAMES}; fewer for a slow player"
    )
    match_games: int | None = _reworded(
        "match_games", f"mostly {SMOOTHED_MATCH_GAMES}; with --games, up to 10000 or 20000"
    )
    repeats: int | None = option(
        "Also play each order of the bag so many times, to measure its luck.", whole(2, 1000)
    )
    save_games: _NewFile = option("Write the first games there as GCG.", _FOLDER)
    sample: int = option("How many games to save as GCG.", whole(1, 100_000), 10)
    save_data: _NewFile = option("Write every game, move and draw there as Parquet.", _FOLDER)
    records: _Files = option("Use these .gcg files or folders, and no self-play.", _RECORDS, ())

    def stamp(self) -> Stamp:
        """For `save_data` a slow player plays every game herself, which gives other figures."""
        from sim.players import kind_of

        is_slow = kind_of(self.player_name).replayed_share < 1
        return CommandOptions.stamp(self if is_slow else self.changed(save_data=None))


class LeavesOptions(RuleOptions, LexiconOptions, game.PlayerOptions, SeedOptions, WorkOptions):
    example = "--values valett --out valett.klv2"
    out: _File = option("The table to write: .klv2 or .csv.", path("FILE"), REQUIRED)
    games: int = option("About how many games to learn from.", whole(1), 300_000)


class MatchOptions(RuleOptions, LexiconOptions, game.PlayerOptions, SeedOptions, WorkOptions):
    example = "--players static,club --games 2000"
    leaves_a: Source = argument(
        "The first side's leaves: a file, learn or none.", game.LEAVES, kw_only=False, default=None
    )
    leaves_b: Source = argument("The second side's.", game.LEAVES, kw_only=False, default=None)
    players: Parsed[str | Iterable[str | Path] | None, tuple[Any, Any] | None] = option(
        "Two players, as in mine.py,static. Without leaves, each learns her own.",
        Kind(_two_players, "A,B", lambda names: [",".join(map(str, names))]),
    )
    player: Source = replace(  # type: ignore[assignment]
        GameOptions.declared["player"], help="One player, against static.", usually="none"
    )
    games: int | None = games_option(GAMES)


class BenchOptions(GameOptions, SeedOptions, CommandOptions):
    example = "--games 5000"
    games: int | None = games_option(BENCH_GAMES)
    leaves: Source = replace(GameOptions.declared["leaves"], default=NONE)  # type: ignore[assignment]
    plain: bool = option("Leave out the searches that only make bids less noisy.", SWITCH, False)


class _TurnOptions(RuleOptions, _TwoSeats, CommandOptions):
    turn: int | None = option("In a record: the turns already played.", whole(0), usually="all")
    play: Parsed[str | Iterable[str], tuple[str, ...]] = option(
        'Make this move first, as in "8D WINDY". Repeat it to play on.', several(text("MOVE")), ()
    )


class PositionOptions(_TurnOptions, LexiconOptions):
    position: _Text = argument("A CGP string, or a .gcg file.", text("POSITION"), kw_only=False)
    rack: str | None = option(
        "The mover's rack after any --play, with ? for a blank.", text("TILES")
    )


class MovesOptions(PositionOptions, game.LeaveOptions, SeedOptions):
    example = "game.gcg --lexicon NWL23 --turn 9 --top 5"
    top: int = option("How many moves to list; 0 is all.", whole(0), 10)
    simulate: int | None = option("Weigh each listed move by N rollouts.", whole(1, 1_000_000))
    plies: int | None = option(
        "The turns of a rollout after the move.", whole(1, 100), usually="2, and late in a game all"
    )


class EndgameOptions(PositionOptions, TimeOptions):
    example = "game.gcg --lexicon NWL23 --turn 24"
    outcome: bool = option("Find only win, tie or loss, which is faster.", SWITCH, False)


class PreendgameOptions(PositionOptions, TimeOptions, WorkOptions, panel="The scope"):
    example = "game.gcg --lexicon NWL23 --turn 21"
    racks: str | None = option(
        "What the opponent thinks the mover may hold.", text("A,B"), usually="the actual rack"
    )
    opponent_racks: str | None = option("What the opponent may hold.", text("A,B"), usually="any")
    moves: str | None = option('The first moves: "8K DITZ,H11 DITZ".', text("A,B"), usually="all")


class _RecordOptions(Options):
    files: _Files = argument("Game records (.gcg), or folders of them.", _RECORDS, kw_only=False)


class ReplayOptions(_RecordOptions, _TurnOptions):
    example = "game.gcg --turn 12"
    lexicon: Source = replace(  # type: ignore[assignment]
        GameOptions.declared["lexicon"], help="The words from which --tiles auto derives its set."
    )


class ReviewOptions(_RecordOptions, _PageOptions, GameOptions, _TwoSeats, SeedOptions, WorkOptions):
    example = "game.gcg --lexicon NWL23 --report game.html"
    player: Source = replace(  # type: ignore[assignment]
        GameOptions.declared["player"],
        help="Who judges. static is quick, and goes by points alone.",
        default="expert",
    )
    endgame_time: _Duration = option(
        "The most work for each game's endgame, as a typical core's time.", DURATION, 30.0, "30s"
    )


class ProbOptions(game.CountOptions, LexiconOptions, SeedOptions, CommandOptions):
    example = "QUIZ --held QU"
    words: Parsed[str | int | Iterable[str | int] | None, tuple[str, ...]] = argument(
        "Words, or a length to rank all such words.",
        several(Kind(str, "WORD")),
        kw_only=False,
        default=(),
    )
    bingo: bool = option("Give the chance that a full rack spells any word.", SWITCH, False)
    draw: int | None = option(
        "The tiles to draw.", whole(0), usually="up to 7 in hand, or to the word's length"
    )
    blanks: bool = option("Whether a blank can stand for a letter.", SWITCH, True)
    held: str = option("The tiles already in hand.", text("TILES"), "")
    gone: str = option("The tiles no longer in the bag.", text("TILES"), "")
    simulate: int | None = option("Also estimate it from N random draws.", whole(1))
    top: int | None = option(
        "List so many of each length; 0 is all.", whole(0), usually=f"all; {LIKELIEST} with --bingo"
    )
