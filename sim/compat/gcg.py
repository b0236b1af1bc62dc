"""A former name in `sim.formats.gcg`."""

from sim.formats.gcg import GameRecord

Record = GameRecord
