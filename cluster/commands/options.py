"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from cluster.workforce import Workforce

_GAME, _WORK = "The game", "The work"

Lexicon = Annotated[
    Path | None,
    Option(
        help="A word list, a .kwg or a Quackle .dawg.",
        show_default="built-in",
        rich_help_panel=_GAME,
    ),
]
Tiles = Annotated[
    Path | None,
    Option(
        help="A MAGPIE, Macondo or Quackle tile set.", show_default="English", rich_help_panel=_GAME
    ),
]
Board = Annotated[
    Path | None,
    Option(help="A MAGPIE board layout.", show_default="standard", rich_help_panel=_GAME),
]
BingoBonus = Annotated[float, Option(help="Points for playing seven tiles.", rich_help_panel=_GAME)]
Values = Annotated[
    str, Option(help="standard, valett, or a CSV file of letter,value.", rich_help_panel=_GAME)
]
Leaves = Annotated[
    str, Option(help="learn, none, or a .klv2, .klv or CSV file.", rich_help_panel=_GAME)
]
Objective = Annotated[str, Option(help="What a lucky tile raises: win or spread.")]

Games = Annotated[int, Option(min=1, help="How many games to play.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.", rich_help_panel=_WORK)]
Workers = Annotated[
    int | None,
    Option(
        min=1, help="The most actors to run.", show_default="one per CPU", rich_help_panel=_WORK
    ),
]
Address = Annotated[
    str | None,
    Option(
        help="A Ray cluster to join: auto, or HOST:PORT.",
        show_default="RAY_ADDRESS, else an embedded Ray",
        rich_help_panel=_WORK,
    ),
]
MaxWait = Annotated[str, Option(help="How long to wait with no actor.", rich_help_panel=_WORK)]
MaxTime = Annotated[str | None, Option(help="Stop after this long, as in 8h or 90m.")]
Mirror = Annotated[
    str | None,
    Option(help="Keep a copy at this URL, as in s3://bucket/name.", rich_help_panel=_WORK),
]
Out = Annotated[
    Path | None, Option(help="The directory to write.", show_default="a new one under runs/")
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]

Position = Annotated[str, Argument(help="A CGP string, or a .gcg file.")]
Turn = Annotated[
    int | None,
    Option(min=0, help="In a .gcg file: the position after this many turns.", show_default="all"),
]
Rack = Annotated[str | None, Option(help="The mover's rack, with ? for a blank.")]

MAX_WAIT = "30m"


def workforce(workers: int | None, address: str | None, max_wait: str) -> "Workforce":
    from analysis.settings import parse_duration
    from cluster.runtime import cluster_address
    from cluster.workforce import Workforce

    return Workforce(workers, cluster_address(address), parse_duration(max_wait))


def seconds(max_time: str | None) -> float | None:
    from analysis.settings import parse_duration

    return None if max_time is None else parse_duration(max_time)
