"""What the pool and the jobs that feed it know of each other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(eq=False)
class Task:
    """`function(worker, *args)` on some actor. It may run many times, so it must be pure;
    exactly one of `deliver` and `fail` is called, once, unless the task is withdrawn."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    deliver: Callable[[Any], None]
    fail: Callable[[Exception], None]
    seconds: float = 0.0  # how long it may rightly take, where that is known
    errors: int = 0
    deaths: int = 0
    is_settled: bool = False


class Source(Protocol):
    def next_task(self) -> Task | None:
        """None if there is nothing to do until more results are in."""
