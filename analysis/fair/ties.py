"""Tiles whose values are tied to each other's, as by `B=C` or `Q=2*Z`.

Tied tiles form a *group*, with one unknown, its *unit*. Each value is a whole multiple of that, so
a whole unit gives whole values. The *basis* has a row for each tile and a column for each group:

    Q=2*Z, B=C      group   A   B, C   Q, Z
                    A       1
                    B           1
                    C           1
                    Q                  2
                    Z                  1
"""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from analysis.options.tile_terms import Pin, term_text, tie_of
from sim.errors import InputError, shown
from sim.rules.ruleset import Floats
from sim.rules.tiles import TileSet


def basis_of(pins: Iterable[Pin], tiles: TileSet) -> Floats | None:
    """None if nothing is tied."""
    groups = {tile: {tile: Fraction(1)} for tile in range(tiles.kinds)}  # one tile's is all of its
    for pin in pins:
        if not (tie := tie_of(pin[1])):
            continue
        tile, other = tiles.tile(pin[0]), tiles.find(tie[1])
        if other is None:
            raise InputError(f"pin: {shown(tie[1])} is not a number, nor a tile of this set")
        scale = tie[0] * groups[other][other] / groups[tile][tile]
        if groups[tile] is groups[other] and scale != 1:
            raise InputError(f"the pin {term_text(pin)} contradicts the others, or itself")
        joined = groups[other] | {member: scale * share for member, share in groups[tile].items()}
        groups |= dict.fromkeys(joined, joined)
    distinct = [group for tile, group in groups.items() if tile == min(group)]
    basis = np.zeros((tiles.kinds, len(distinct)))
    for column, group in enumerate(distinct):
        below = math.lcm(*(share.denominator for share in group.values()))
        whole = [int(share * below) for share in group.values()]
        basis[list(group), column] = [number // math.gcd(*whole) for number in whole]
    return basis if len(distinct) < tiles.kinds else None
