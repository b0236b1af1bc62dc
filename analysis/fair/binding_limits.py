"""Why a run that stopped for want of a better step is not fair: the limits that bind."""

from collections.abc import Iterator

import numpy as np

from analysis.fair.belief import Belief
from analysis.fair.constraints import Constraints, constraints_of
from analysis.measure.bids import shares
from analysis.options.run import ValueLimits
from analysis.options.tile_terms import term_text
from sim.constants import MAX_VALUE
from sim.game import Game
from sim.rules.ruleset import Floats
from sim.rules.tiles import TileSet

# A limit binds if lifting it alone would take this share off the mean squared bid. By hand.
_LEAST_GAIN = 0.05

Lifted = dict[str, object]  # the settings that take a limit away


def is_limited(belief: Belief, constraints: Constraints, tiles: TileSet) -> bool:
    """Whether a pin, a tie or a bound holds any of the best values. A total alone only sets their
    scale."""
    is_held = constraints.held(belief.best_values(constraints)) & (np.array(tiles.bag) > 0)
    return constraints.ties is not None or bool(is_held.any())


def binding_limits(belief: Belief, settings: ValueLimits, game: Game) -> list[str]:
    """By the linear model, the costliest first. `belief` is at the run's last values."""
    weights, given = shares(game.rules.tiles), constraints_of(settings, game.rules, game.values)
    # The total is spelled out, so that lifting a pin does not bring one in.
    fixed = {"total": "free" if given.total is None else given.total, "integer": False}

    def best(lifted: Lifted) -> Floats:
        changed = settings.changed(**fixed | lifted)
        return belief.best_values(constraints_of(changed, game.rules, game.values))

    def cost(values: Floats) -> float:
        return float(weights @ belief.bids_at(values) ** 2)

    within = best({})
    lifts, tiles = {}, game.rules.tiles
    if is_limited(
        belief, constraints_of(settings.changed(**fixed), game.rules, game.values), tiles
    ):
        lifts = dict(_each_lifted(settings, given.total, tiles))
    gains = {name: cost(within) - cost(best(lifted)) for name, lifted in lifts.items()}
    if settings.integer:
        gains["whole numbers"] = cost(belief.values) - cost(within)
    if np.abs(within).max() >= (largest := game.rules.largest_value):
        gains[f"this board's largest value of {largest:g}"] = cost(within)
    least = _LEAST_GAIN * cost(belief.values)
    binding = [name for name in sorted(gains, key=lambda n: -gains[n]) if gains[name] > least]
    none: Lifted = {"pin": (), "min_value": None, "max_value": None, "total": "free"}
    if not binding and cost(within) - cost(best(none)) > least:  # they bind only together
        return list(lifts)
    return binding


def _each_lifted(
    settings: ValueLimits, total: float | None, tiles: TileSet
) -> Iterator[tuple[str, Lifted]]:
    for pin in settings.pin:
        others = tuple(other for other in settings.pin if other != pin)
        if (
            all(tiles.tile(name) != tiles.blank for name, _ in others)
            and tiles.tile(pin[0]) == tiles.blank
        ):
            others += (("?", f"-{MAX_VALUE}..{MAX_VALUE}"),)  # it stays exempt from the bounds
        yield f"the pin {term_text(pin)}", {"pin": others}
    if settings.min_value is not None:
        yield f"the least value of {settings.min_value:g}", {"min_value": None}
    if settings.max_value is not None:
        yield f"the greatest value of {settings.max_value:g}", {"max_value": None}
    if total is not None:
        yield f"the bag's total of {total:g}", {"total": "free"}
