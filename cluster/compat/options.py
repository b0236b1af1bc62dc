"""The former typer annotations of the shared options."""

import inspect
from typing import Any

from cluster.api.options import placement_of, seconds_of
from cluster.commands.main import COMMANDS


def annotation(command: str, option: str) -> Any:
    return inspect.signature(COMMANDS[command]).parameters[option].annotation


Lexicon, Tiles, Board, BingoBonus, Values, Leaves, Objective, Seed = (
    annotation("launch", option)
    for option in (
        "lexicon",
        "tiles",
        "board",
        "bingo_bonus",
        "values",
        "leaves",
        "objective",
        "seed",
    )
)
Workers, Address, MaxWait, MaxTime, Mirror, Out, Json = (
    annotation("launch", option)
    for option in ("workers", "address", "max_wait", "max_time", "mirror", "out", "json")
)
Position, Turn, Rack = (annotation("moves", option) for option in ("position", "turn", "rack"))
Games = annotation("evaluate", "games")
MAX_WAIT, seconds = "30m", seconds_of


def workforce(workers: int | None, address: str | None, max_wait: str) -> Any:
    from cluster.compat.execution import Workforce

    placement = placement_of({"workers": workers, "address": address, "max_wait": max_wait})
    return Workforce(**vars(placement))
