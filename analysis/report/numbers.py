"""Numbers as the terminal and the pages write them."""

from collections.abc import Mapping
from typing import Any


def about(row: Mapping[str, Any], key: str, style: str, unknown: str = "?") -> str:
    """One of a row's numbers, with its standard error if the row has that too."""
    if row.get(key) is None:
        return unknown
    error = row.get(f"{key}_se")
    return format(row[key], style) + (f" ± {error:{style.lstrip('+z')}}" if error else "")
