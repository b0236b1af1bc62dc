"""The former names of the ledger and the ghosts."""

import functools
from typing import Any

import numpy as np

from sim.constants import RACK_SIZE
from sim.jit import Array, Record, inline
from sim.leaves.samples import FORECAST_UNIT
from sim.selfplay.recorders import ghosts, ledger
from sim.selfplay.recorders.ghosts import rank_racks


def aliased(kind: Any, **aliases: str | np.dtype[Any]) -> Any:
    """The same bytes with more names. An alias is the path to a field, or a new type for one."""
    fields = dict(kind.fields)
    for name, alias in aliases.items():
        if isinstance(alias, str):
            steps = alias.split(".") if alias else []
            fields[name] = functools.reduce(_field, steps, (kind, 0))
        else:
            fields[name] = alias, fields[name][1]
    formats, offsets = zip(*fields.values(), strict=True)
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets}
    return np.dtype(layout | {"itemsize": kind.itemsize}, align=True)


def _field(outer: tuple[Any, int], name: str) -> tuple[Any, int]:
    kind, offset = outer[0].fields[name]
    return kind, outer[1] + offset


LANES, WORTH_UNIT, look_up_worths = ledger.VERSIONS, FORECAST_UNIT, ghosts.look_up_forecasts
DRAW = aliased(ledger.DRAW, worths="forecasts")
LEDGER = aliased(ledger.LEDGER, draw=DRAW)
GHOSTS = aliased(ghosts.GHOSTS, worths="forecasts")


@inline
def complete_racks(ghosts: Record, draw: Record, rack: Array, kept: int) -> None:
    rank_racks(ghosts, draw, rack, kept)
    for index in range(RACK_SIZE):
        rack[index] = ghosts.racks[index, 0]
