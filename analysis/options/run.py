"""The settings of a run and of an evaluation, as commands, sweep files and manifests have them."""

from typing import Any, Literal

from analysis.options.declaration import Options, Parsed, option
from analysis.options.game import GameOptions, Terms
from analysis.options.kinds import DURATION, POINTS, SWITCH, Kind, choice, number, whole
from analysis.options.tile_terms import PINS, Pin

Objective = Literal["win", "spread"]
OBJECTIVE, WORK = choice("win", "spread"), "The work"
LIMITS = "Limits on the values"
GAMES = 100_000  # of an evaluation: the rarest tile's bid is then known to about 0.2
# With `analysis.play.smoothing` so many are as precise. Beside them, each unequal pair plays enough
# for a win rate to about 0.6%.
SMOOTHED_GAMES, SMOOTHED_MATCH_GAMES = 64_000, 5000
_COUNT = whole(1)


def _total(given: Any) -> Any:
    return given if given == "free" else number().parse(given)


class SeedOptions(Options, panel=WORK):
    seed: int = option("The same seed gives the same result.", whole(), 0)


class TimeOptions(Options, panel=WORK):
    max_time: Parsed[str | float | None, float | None] = option(
        "Stop after this long, as in 8h or 90m.", DURATION
    )


class PinOptions(Options, panel=LIMITS):
    pin: Parsed[Terms, tuple[Pin, ...]] = option(
        "Hold a tile's value: Q=10, Q=8..12, B=C or Q=2*Z.", PINS, (), key="pins"
    )


class ValueLimits(PinOptions, panel=LIMITS):
    min_value: float | None = option("The least value of a tile.", POINTS)
    max_value: float | None = option("The greatest value of a tile.", POINTS)
    total: float | Literal["free"] | None = option(
        "The face value of the whole bag, or free.",
        Kind(_total, "POINTS"),
        usually="as at the start, unless a pin other than 0 sets the scale",
    )
    integer: bool = option("Allow only whole numbers.", SWITCH, False)


class RunSettings(ValueLimits, GameOptions, SeedOptions, TimeOptions):
    tolerance: float = option(
        "How near zero each tile's bid, the worth of drawing it, must be.",
        number(0.001, metavar="POINTS"),
        1.0,
    )
    objective: Objective = option(
        "What a lucky tile raises: the chance of winning, or the spread.", OBJECTIVE, "win"
    )
    method: str = option(
        "Newton's method, or Danaher's proportional rule.",
        choice("newton", "proportional"),
        "newton",
    )
    iterations: int = option("The most iterations.", whole(1), 60)  # ten times what is usual
    games: int | None = option(
        "The games in an iteration.", whole(1), usually="as many as the bids' noise calls for"
    )


def games_option(usual: int) -> Any:
    return option("The games to play.", _COUNT, usually=f"{usual}; fewer for a slow player")


class EndgameDepth(Options):
    endgame_depth: int = option("Search so many turns once the bag is empty.", whole(0, 6), 0)


class EvaluationSettings(EndgameDepth, GameOptions, SeedOptions):
    games: int | None = games_option(GAMES)
    objective: Objective = option("What a lucky tile raises.", OBJECTIVE, "win")
    match_games: int | None = option(
        "The games of each pair of unequal players.", whole(2), usually="up to 10,000 or 20,000"
    )
