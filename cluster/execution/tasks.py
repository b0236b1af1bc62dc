"""What an executor and the jobs that feed it know of each other."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(eq=False)
class Task:
    """`function(worker, *args)` on some worker. It may run many times, so it must be pure;
    exactly one of `deliver` and `fail` is called, once, unless the task is withdrawn."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    deliver: Callable[[Any], None]
    fail: Callable[[Exception], None]
    seconds: float = 0.0  # how long it may rightly take, where that is known
    errors: int = 0
    deaths: int = 0
    is_settled: bool = False
    pace: Hashable = None  # tasks of one function and one pace take about as long as each other
    may_lapse: bool = False  # a result that is still to come may make it needless


class Source(Protocol):
    def next_task(self) -> Task | None:
        """None if there is nothing to do until more results are in."""


class Executor(Protocol):
    """Runs tasks: `local.LocalExecutor` in this process, and `pool.Pool` on Ray."""

    @property
    def ready(self) -> int:
        """How many tasks it can run at once."""

    def share(self, value: Any) -> Any:
        """What to pass, as a task's argument, for a large value that many tasks take."""

    def step(self, sources: Sequence[Source]) -> None:
        """Take tasks, from earlier sources first, and deliver some results. Call it in a loop."""

    def dismiss(self) -> None:
        """Free the workers' memory. A further step would start new ones."""


def next_task(sources: Sequence[Source]) -> Task | None:
    return next(filter(None, (source.next_task() for source in sources)), None)
