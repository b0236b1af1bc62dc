"""What keeps a design a good game."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from analysis.measure.figures import Figures, FiguresAndSkill
from analysis.options.design import DesignSettings

# By default exchanges and stuck games may grow by a quarter, and by a little more where they were
# rare: one exchange in five games, and one stuck game in two hundred.
_GROWTH, _MORE_EXCHANGES, _MORE_STUCK = 1.25, 0.1, 0.005
_CHANCE = 2  # standard errors by which the better player's win rate may seem to fall


class LimitResult(TypedDict):
    least: NotRequired[float]
    most: NotRequired[float]
    after: float
    kept: bool


@dataclass(frozen=True)
class Limit:
    """On the figure `key` of an evaluation. `scale` is what a miss is measured against."""

    key: str
    bound: float
    is_least: bool
    scale: float

    def miss(self, figures: Mapping[str, Any], margin: float = 0.0) -> float:
        """By how much the figure lies beyond the bound, or within `margin` of it: 0 if not."""
        beyond = (figures[self.key] - self.bound) * (-1 if self.is_least else 1)
        return max(0.0, float(beyond) / self.scale + margin * (self.bound > 0))

    def result(self, figures: Mapping[str, Any]) -> LimitResult:
        met: LimitResult = {"after": figures[self.key], "kept": not self.miss(figures)}
        return {"least": self.bound, **met} if self.is_least else {"most": self.bound, **met}


def game_limits(settings: DesignSettings, before: Figures) -> list[Limit]:
    """Those that every candidate's games show."""
    bingos = before["bingos_per_player"]
    exchanges, stuck = settings.max_exchanges, settings.max_stuck
    if exchanges is None:
        exchanges = _GROWTH * before["exchanges_per_player"] + _MORE_EXCHANGES
    if stuck is None:
        stuck = _GROWTH * (before["stuck_game_rate"] or 0) + _MORE_STUCK
    return [
        Limit("bingos_per_player", settings.min_bingos * bingos, True, bingos or 1),
        Limit("exchanges_per_player", exchanges, False, 1 + exchanges),
        Limit("stuck_game_rate", stuck, False, 0.05 + stuck),
    ]


def final_limits(
    settings: DesignSettings, before: FiguresAndSkill, after: FiguresAndSkill
) -> list[Limit]:
    """With the one that needs a match of its own."""
    noise = math.hypot(*(one["better_player_win_rate_se"] or 0 for one in (before, after)))
    least = (before["better_player_win_rate"] or 0) - _CHANCE * noise
    return [*game_limits(settings, before), Limit("better_player_win_rate", least, True, 0.1)]
