"""The former names of the ledger and the ghosts."""

from typing import Any

import numpy as np

from sim.constants import RACK_SIZE
from sim.jit import Array, Record, inline
from sim.leaves.samples import FORECAST_UNIT
from sim.selfplay.recorders import ghosts, ledger
from sim.selfplay.recorders.ghosts import rank_racks


def _with_worths(kind: Any) -> Any:
    """The same record, in which `forecasts` and a `draw`'s also answer to `worths`."""
    fields = [
        (("worths", name) if name == "forecasts" else name, DRAW if name == "draw" else kind[name])
        for name in kind.names
    ]
    return np.dtype(fields, align=True)


LANES, WORTH_UNIT, look_up_worths = ledger.VERSIONS, FORECAST_UNIT, ghosts.look_up_forecasts
DRAW = _with_worths(ledger.DRAW)
LEDGER, GHOSTS = _with_worths(ledger.LEDGER), _with_worths(ghosts.GHOSTS)


@inline
def complete_racks(ghosts: Record, draw: Record, rack: Array, kept: int) -> None:
    rank_racks(ghosts, draw, rack, kept)
    for index in range(RACK_SIZE):
        rack[index] = ghosts.racks[index, 0]
