"""Progress: a live line on a terminal that is being reported to, and log lines elsewhere."""

import logging
import time
from collections import deque
from datetime import timedelta
from typing import TYPE_CHECKING

from rich.live import Live
from rich.text import Text

from cluster.console.terminal import errors, is_reporting, printable

if TYPE_CHECKING:
    from analysis.measure.bids import Measurement

_PLAIN_SECONDS, _LIVE_SECONDS = 10.0, 0.5
_WINDOW = 40  # readings over which speed is measured

log = logging.getLogger(__name__)


class Progress:
    def __init__(self, unit: str = "games") -> None:
        self.unit, self.rate = unit, 0.0
        self._readings: deque[tuple[float, int]] = deque(maxlen=_WINDOW)
        self._read = self._printed = time.monotonic()
        self._live = Live(console=errors, transient=True, auto_refresh=False)

    def __enter__(self) -> "Progress":
        if errors.is_terminal and is_reporting():
            self._live.start()
        return self

    def __exit__(self, *details: object) -> None:
        self._live.stop()

    def show(self, label: str, done: int, size: int, total: int, left: int, note: str = "") -> None:
        """`done` of this stage's `size`; `total` so far in all, with about `left` to come."""
        now = time.monotonic()
        if now - self._read < _LIVE_SECONDS:
            return
        self._read = now
        if self._readings and not self._readings[0][1]:
            self._readings.clear()  # starting up and compiling say nothing of the speed
        self._readings.append((now, total))
        since, before = self._readings[0]
        self.rate = (total - before) / (now - since) if total > before else 0.0
        parts = [f"{label}: {done:,}/{size:,} {self.unit}", note]
        if self.rate:
            parts += [
                f"{self.rate:,.{2 * (self.rate < 10)}f} {self.unit}/s",
                f"about {timedelta(seconds=round(left / self.rate))} left",
            ]
        line = ", ".join(filter(None, parts))
        if self._live.is_started:
            self._live.update(Text(printable(line)), refresh=True)
        elif done < size and now - self._printed >= _PLAIN_SECONDS:
            self._printed = now
            log.info(line)

    def finished(self, label: str, measured: "Measurement", error: float | None = None) -> None:
        """Turns and bingos are shown because they are what gives bad leaves away."""
        parts = [
            f"{label}: {measured.games:,} games",
            "" if error is None else f"error {error:.2f}",
            f"score {measured.per_game('score') / 2:.0f}",
            f"{measured.per_game('turns'):.1f} turns",
            f"{measured.per_game('bingos') / 2:.2f} bingos a player",
            f"{self.rate:,.0f} games/s" if self.rate else "",
        ]
        log.info(", ".join(filter(None, parts)))
