"""What keeps a design a good game."""

import math
from dataclasses import dataclass

from analysis.measure.figures import Document
from analysis.options.design import DesignSettings

# By default exchanges and stuck games may grow by a quarter, and by a little more where they were
# rare: one exchange in five games, and one stuck game in two hundred.
_GROWTH, _MORE_EXCHANGES, _MORE_STUCK = 1.25, 0.1, 0.005
_CHANCE = 2  # standard errors by which the better player's win rate may seem to fall


@dataclass(frozen=True)
class Limit:
    """On the figure `key` of an evaluation. `scale` is what a miss is measured against."""

    key: str
    bound: float
    is_least: bool
    scale: float

    def miss(self, figures: Document, margin: float = 0.0) -> float:
        """By how much the figure lies beyond the bound, or within `margin` of it: 0 if not."""
        beyond = (figures[self.key] - self.bound) * (-1 if self.is_least else 1)
        return max(0.0, float(beyond) / self.scale + margin * (self.bound > 0))

    def document(self, figures: Document) -> Document:
        side = "least" if self.is_least else "most"
        return {side: self.bound, "after": figures[self.key], "kept": not self.miss(figures)}


def game_limits(settings: DesignSettings, before: Document) -> list[Limit]:
    """Those that every candidate's games show."""
    bingos, exchanges, stuck = "bingos_per_player", "exchanges_per_player", "stuck_game_rate"
    most_exchanges, most_stuck = settings.max_exchanges, settings.max_stuck
    if most_exchanges is None:
        most_exchanges = _GROWTH * before[exchanges] + _MORE_EXCHANGES
    if most_stuck is None:
        most_stuck = _GROWTH * before[stuck] + _MORE_STUCK
    return [
        Limit(bingos, settings.min_bingos * before[bingos], True, before[bingos] or 1),
        Limit(exchanges, most_exchanges, False, 1 + most_exchanges),
        Limit(stuck, most_stuck, False, 0.05 + most_stuck),
    ]


def final_limits(settings: DesignSettings, before: Document, after: Document) -> list[Limit]:
    """With the one that needs a match of its own."""
    key = "better_player_win_rate"
    noise = _CHANCE * math.hypot(before[f"{key}_se"], after[f"{key}_se"])
    return [*game_limits(settings, before), Limit(key, before[key] - noise, True, 0.1)]
