"""How a long calculation offers its pieces to other threads."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

_Own = TypeVar("_Own")

# Like `map`, which will do. The pieces may run side by side, and before they are asked for.
Each = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def do_all(function: Callable[[Any], None], pieces: Sequence[Any], each: Each) -> None:
    """A lone piece is not offered, since that would only wake a thread."""
    list((each if len(pieces) > 1 else map)(function, pieces))


def per_thread(make: Callable[[], _Own]) -> Callable[[], _Own]:
    """Gives each thread that calls it an object of its own, which is made on its first call."""
    local = threading.local()

    def own() -> _Own:
        if not hasattr(local, "made"):
            local.made = make()
        made: _Own = local.made
        return made

    return own
