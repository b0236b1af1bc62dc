"""A former name in `analysis.batches`."""

from analysis.batches import LeaveSource

Strategy = LeaveSource
