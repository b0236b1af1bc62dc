"""Numbers as the terminal and the pages write them."""

from collections.abc import Mapping
from typing import Any

BID_LEGEND = "A tile's bid is what drawing it is worth, in points. Each ± is one standard error."


def about(row: Mapping[str, Any], key: str, style: str, unknown: str = "?") -> str:
    """One of a row's numbers, with its standard error if the row has that too."""
    if row.get(key) is None:
        return unknown
    error = row.get(f"{key}_se")
    return format(row[key], style) + (f" ± {error:{style.lstrip('+z')}}" if error else "")


def one_in(chance: float) -> str:
    """To three digits, as in "1 in 1.35 million"."""
    count = float(f"{1 / chance:.3g}")
    for name, size in (("trillion", 1e12), ("billion", 1e9), ("million", 1e6)):
        if count >= size:
            return f"1 in {count / size:,.12g} {name}"
    return f"1 in {count:,g}"
