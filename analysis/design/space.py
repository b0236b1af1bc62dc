"""The sets that a designer allows."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from analysis.fair.constraints import Constraints, constraints_of
from analysis.options.design import DesignSettings
from analysis.options.run import ValueLimits
from analysis.options.tile_terms import tie_of
from sim.constants import MAX_BLANKS, MAX_TILES, MAX_VALUE
from sim.defaults import BAG, DEALT
from sim.errors import InputError
from sim.game import Game
from sim.rules.ruleset import Floats, Rules

Counts = NDArray[np.int64]
_PLAYERS = 2  # and so the blanks that dealing takes


@dataclass(frozen=True)
class Plan:
    """A set but for its values, which are then tuned to give the bag about this `total`."""

    counts: tuple[int, ...]
    is_dealt: bool
    penalty: float
    total: int


class Space:
    """Raises InputError if the settings contradict each other.

    `low` and `high` bound each tile's count. `bare` is `low` if a letter need not keep a tile."""

    def __init__(self, settings: DesignSettings, game: Game) -> None:
        self.settings, self.tiles = settings, game.rules.tiles
        self.old_rules, self.old_values = game.rules, game.values  # no words: workers are sent this
        self.counts = np.array(self.tiles.counts)
        self.start = Plan(self.tiles.counts, False, 0, round(self.counts @ game.values))
        self.sizes = settings.bag_size or (self.tiles.total, self.tiles.total)
        self.penalties = settings.blank_penalty or (0, max(0, game.rules.bingo_bonus))
        self.dealings = {BAG: [False], DEALT: [True], None: [False, True]}[settings.blanks]
        self.low, self.high = self._count_limits(settings.min_count)
        self.bare = self._count_limits(0)[0]
        self._check_counts()
        self.constraints(self.start)

    def _count_limits(self, least: int) -> tuple[Counts, Counts]:
        blank, is_used = self.tiles.blank, self.counts > 0
        low, high = least * is_used, MAX_TILES * is_used
        low[blank], high[blank] = 0, MAX_BLANKS
        given: dict[int, tuple[int, int]] = {}
        for name, ends in self.settings.counts:
            if given.setdefault(tile := self.tiles.tile(name), ends) != ends:
                raise InputError(f"counts: {name} is given twice, and differently")
            low[tile], high[tile] = ends
        if low[blank] > MAX_BLANKS:
            raise InputError(f"counts: {low[blank]} blanks: at most {MAX_BLANKS} are supported")
        if self.dealings == [True] and high[blank] < _PLAYERS:
            raise InputError(f"--blanks dealt takes two blanks, and --counts allows {high[blank]}")
        low[blank] = max(low[blank], _PLAYERS * (self.dealings == [True]))
        high[blank] = min(high[blank], MAX_BLANKS)
        return low, high

    def _check_counts(self) -> None:
        (smallest, largest), least, most = self.sizes, self.low.sum(), self.high.sum()
        if least > largest or most < smallest:
            need = f"at least {least}" if least > largest else f"at most {most}"
            size = largest if least > largest else smallest
            raise InputError(
                f"--counts and --min-count ask for {need} tiles, and the bag is to hold {size}: "
                "change those, or --bag-size"
            )
        nearest = np.clip(self.counts, self.low, self.high)
        size = int(np.clip(nearest.sum(), smallest, largest))
        added = np.maximum(nearest - self.counts, 0).sum() + max(size - nearest.sum(), 0)
        needed = added + max(self.tiles.total - size, 0)
        if self.settings.max_swaps is not None and needed > self.settings.max_swaps:
            raise InputError(
                f"--counts, --min-count and --bag-size take {needed} swaps, "
                f"and --max-swaps allows {self.settings.max_swaps}"
            )

    def swaps(self, counts: tuple[int, ...]) -> int:
        """How many tiles come into the set, or else leave it: whichever is more."""
        change = counts - self.counts
        return int(max(change[change > 0].sum(), -change[change < 0].sum()))

    def allows(self, plan: Plan, is_wild: bool = False) -> bool:
        """A *wild* plan may drop letters, and have any whole values."""
        low, most_swaps = self.bare if is_wild else self.low, self.settings.max_swaps
        return bool(
            ((low <= plan.counts) & (plan.counts <= self.high)).all()
            and self.sizes[0] <= sum(plan.counts) <= self.sizes[1]
            and (most_swaps is None or self.swaps(plan.counts) <= most_swaps)
            and plan.is_dealt in self.dealings
            and plan.counts[-1] >= _PLAYERS * plan.is_dealt
            and self.penalties[0] <= plan.penalty <= self.penalties[1]
        )

    def rules(self, plan: Plan) -> Rules:
        tiles = replace(self.tiles, counts=plan.counts, dealt=_PLAYERS * plan.is_dealt)
        return replace(self.old_rules, tiles=tiles, blank_penalty=plan.penalty)

    def game_of(self, before: Game, plan: Plan, values: Floats) -> Game:
        rules, amounts = self.rules(plan), tuple(map(float, values))
        tiles = replace(rules.tiles, face_values=amounts)
        return replace(before, rules=replace(rules, tiles=tiles), values=amounts)

    def constraints(self, plan: Plan, is_wild: bool = False) -> Constraints:
        """On its values. Unless it is pinned, the blank may be worth 0 whatever the least is."""
        settings, pins = self.settings, self.settings.pin
        least, most = (None, None) if is_wild else (settings.min_value, settings.max_value)
        if all(self.tiles.tile(name) != self.tiles.blank or tie_of(to) for name, to in pins):
            lowest = -MAX_VALUE if least is None else min(0, least)
            pins += (("?", f"{lowest}..{MAX_VALUE if most is None else max(0, most)}"),)
        terms = ValueLimits(pin=pins, min_value=least, max_value=most, total="free", integer=True)
        free = constraints_of(terms, self.rules(plan), self.old_values)
        total = np.clip(plan.total, free.counts @ free.low, free.counts @ free.high)
        return replace(free, total=float(total))
