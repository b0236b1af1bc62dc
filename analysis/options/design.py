"""The settings of one design, as the command line and a manifest give them."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from analysis import defaults
from analysis.options.run import Blanks, CommonSettings, Count, Number, Points, Whole
from analysis.options.tile_terms import Range, count_ranges, parse_range, whole_range
from sim.constants import MAX_TILES, MAX_VALUE, RACK_SIZE
from sim.errors import InputError
from sim.formats.text import parse_number, plain


def _sizes(given: Any) -> tuple[int, int]:
    return whole_range(given, 2 * RACK_SIZE + 1, MAX_TILES)


def _penalties(given: Any) -> Range:
    return parse_range(given, 0, MAX_VALUE)


def _share(given: Any) -> float:
    text = plain(str(given)).strip()
    share = parse_number(text.removesuffix("%").strip(), 1e6) / (100 if text.endswith("%") else 1)
    if not 0 <= share <= 2:
        raise InputError(f"{text} is not a share such as 0.8 or 80%")
    return share


_Share = Annotated[float, BeforeValidator(_share)]
_Whole = Annotated[int, Whole, Field(ge=0, le=MAX_TILES)]


class DesignSettings(CommonSettings):
    """The game's files and `values` give the set *before*. The rest limit the set *after*. None
    leaves a thing to the search, or takes its limit from the set before."""

    min_value: Points | None = defaults.DESIGN_VALUES[0]
    max_value: Points | None = defaults.DESIGN_VALUES[1]
    counts: Annotated[tuple[tuple[str, tuple[int, int]], ...], BeforeValidator(count_ranges)] = ()
    min_count: _Whole = 1
    max_swaps: _Whole | None = None
    bag_size: Annotated[tuple[int, int], BeforeValidator(_sizes)] | None = None
    blanks: Blanks | None = None
    blank_penalty: Annotated[Range, BeforeValidator(_penalties)] | None = None
    min_bingos: _Share = defaults.MIN_BINGOS
    max_exchanges: Annotated[float, Number, Field(ge=0)] | None = None
    max_stuck: _Share | None = None
    trials: Annotated[int, Whole, Field(ge=1, le=defaults.MOST_TRIALS)] = defaults.TRIALS
    games: Count = defaults.TRIAL_GAMES
    tile_size: Annotated[float, Number, Field(ge=10, le=60)] = defaults.TILE_SIZE
