"""Designing a set to print."""

from collections.abc import Mapping
from typing import Annotated, Unpack

from analysis import defaults
from analysis.options import game as o
from analysis.options.declaration import Option, public
from cluster.api import places
from cluster.api.results import DesignResult

_MAY, _GOOD = "What may change", "What keeps it a good game"
_Range = str | float | tuple[float, float]  # a number, or "2..4"


@public
def design(
    *,
    out: places.Out = None,
    pin: Annotated[
        list[str] | str | Mapping[str, float | str] | None,
        Option("Hold a tile's value: Q=10, Q=8..12, B=C or Q=2*Z.", panel=_MAY),
    ] = None,
    min_value: Annotated[
        float, Option("A letter's least value.", panel=_MAY)
    ] = defaults.DESIGN_VALUES[0],
    max_value: Annotated[float, Option("A tile's greatest.", panel=_MAY)] = defaults.DESIGN_VALUES[
        1
    ],
    counts: Annotated[
        list[str] | str | Mapping[str, _Range] | None,
        Option('Hold some tiles\' counts, as in "?=2,S=2..6".', panel=_MAY),
    ] = None,
    max_swaps: Annotated[
        int | None,
        Option("The most tiles to replace by others.", least=0, default_text="any", panel=_MAY),
    ] = None,
    bag_size: Annotated[
        _Range | None,
        Option("The tiles in all, as in 96 or 90..110.", default_text="as before", panel=_MAY),
    ] = None,
    blanks: Annotated[
        str | None, Option("bag, or dealt: one to each player.", default_text="either", panel=_MAY)
    ] = None,
    blank_penalty: Annotated[
        _Range | None,
        Option(
            "What a blank takes off a bingo's bonus, as in 0 or 0..20.",
            default_text="up to the bonus",
            panel=_MAY,
        ),
    ] = None,
    min_count: Annotated[int, Option("Tiles that every letter keeps.", least=0, panel=_GOOD)] = 1,
    min_bingos: Annotated[
        str | float, Option("The share of the bingos that must remain.", panel=_GOOD)
    ] = defaults.MIN_BINGOS,
    max_exchanges: Annotated[
        float | None,
        Option(
            "A player's exchanges in a game.", default_text="a little more than before", panel=_GOOD
        ),
    ] = None,
    max_stuck: Annotated[
        str | float | None,
        Option(
            "The share of games that scoreless turns end.",
            default_text="a little more than before",
            panel=_GOOD,
        ),
    ] = None,
    trials: Annotated[int, Option("The most candidates to try.", least=1)] = defaults.TRIALS,
    games: Annotated[
        int, Option("Games that measure a candidate.", least=1)
    ] = defaults.TRIAL_GAMES,
    tile_size: Annotated[float, Option("A printed tile's side, in mm.")] = defaults.TILE_SIZE,
    max_time: o.MaxTime = None,
    mirror: places.Mirror = None,
    resume: places.Resume = False,
    **options: Unpack[o.DesignOptions],
) -> DesignResult:
    """Find the best set to print: whole values, counts, and rules for the blanks."""
    from analysis.options.design import DesignSettings
    from cluster.runs.design import start_design
    from cluster.store.design import DesignDirectory

    given = {
        **{name: value for name, value in options.items() if name in DesignSettings.model_fields},
        "pins": pin,
        "min_value": min_value,
        "max_value": max_value,
        "counts": counts,
        "max_swaps": max_swaps,
        "bag_size": bag_size,
        "blanks": blanks,
        "blank_penalty": blank_penalty,
        "min_count": min_count,
        "min_bingos": min_bingos,
        "max_exchanges": max_exchanges,
        "max_stuck": max_stuck,
        "trials": trials,
        "games": games,
        "tile_size": tile_size,
        "max_time": max_time,
    }
    settings = DesignSettings.checked(o.as_settings(given))
    directory = DesignDirectory(places.directory_for(out, "design", resume, mirror))
    summary = start_design(settings, directory, o.placement_of(options), mirror, resume)
    return DesignResult(summary, directory.path)
