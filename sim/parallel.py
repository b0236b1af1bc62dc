"""How a long calculation offers its pieces to other threads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

# Like `map`, which will do. The pieces may run side by side, and before they are asked for.
Each = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def do_all(function: Callable[[Any], None], pieces: Sequence[Any], each: Each) -> None:
    """A lone piece is not offered, since that would only wake a thread."""
    list((each if len(pieces) > 1 else map)(function, pieces))
