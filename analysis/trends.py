"""How a sweep's values move along each of its axes."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from analysis.comparison import axis_text
from analysis.letters import Document

_SETTLED = ("converged", "constraints")  # only then are the values as good as they can be


@dataclass(frozen=True)
class Change:
    points: float
    noise: float  # as far as noise alone could have moved it that way

    @property
    def is_clear(self) -> bool:
        return abs(self.points) > max(self.noise, 0.005)


@dataclass(frozen=True)
class Level:
    """One choice on an axis. `changes` are from its first choice, averaged over the `pairs` of
    cells that differ in nothing else."""

    label: str
    pairs: int
    changes: dict[str, Change]


@dataclass(frozen=True)
class Trend:
    name: str
    start: str
    levels: list[Level]

    @property
    def sizes(self) -> dict[str, float]:
        """Each tile's largest clear change, or 0. The largest come first."""
        sizes: dict[str, float] = {}
        for level in self.levels:
            for letter, change in level.changes.items():
                sizes[letter] = max(sizes.get(letter, 0), abs(change.points) * change.is_clear)
        return dict(sorted(sizes.items(), key=lambda item: -item[1]))


def trends(cells: list[Document], axes: list[list[str]] | None = None) -> list[Trend]:
    """An axis is the settings that change together: by default, each alone."""
    axes = axes or [[key] for key in cells[0]["axes"]]
    settled = [cell for cell in cells if (cell["result"] or {}).get("stop_reason") in _SETTLED]
    return [trend for keys in axes if (trend := _trend(settled, keys))]


def _trend(cells: list[Document], keys: list[str]) -> Trend | None:
    results: dict[str, dict[str, Document]] = defaultdict(dict)  # by choice, then by the others
    for cell in cells:
        own = {key: value for key, value in cell["axes"].items() if key in keys}
        rest = {key: value for key, value in cell["axes"].items() if key not in keys}
        label = axis_text(own[keys[0]]) if len(keys) == 1 and own else axis_text(own)
        results[label or "base"][repr(rest)] = cell["result"]["tiles"]
    if len(results) < 2:
        return None
    (start, first), *later = results.items()
    levels = []
    for label, chosen in later:
        pairs = [(first[rest], chosen[rest]) for rest in first if rest in chosen]
        shared = [letter for a, b in pairs for letter in a if letter in b]
        changes = {
            letter: _change(
                [(a[letter], b[letter]) for a, b in pairs if letter in a and letter in b]
            )
            for letter in dict.fromkeys(shared)
        }
        levels.append(Level(label, len(pairs), changes))
    return Trend(", ".join(keys), start, levels)


def _change(pairs: list[tuple[Document, Document]]) -> Change:
    """Cells may share a seed, and then their noise. So more pairs are not taken to lessen it."""
    points = fmean(after["value"] - before["value"] for before, after in pairs)

    def reach(tile: Document, is_up: bool) -> float:
        interval = tile["fair_value_interval"]
        return float(interval[is_up] - tile["value"] if interval else tile["value_noise"])

    is_rise = points > 0
    noise = fmean(math.hypot(reach(a, is_rise), reach(b, not is_rise)) for a, b in pairs)
    return Change(points, noise)
