"""What an executor and the jobs that feed it know of each other."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(eq=False)
class Task:
    """`function(worker, *args)` on some worker. It may run many times, so it must be pure;
    exactly one of `deliver` and `fail` is called, once, unless the task is withdrawn. It is
    pickled, so its functions must be ones that a worker can import."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    deliver: Callable[[Any], None]
    fail: Callable[[Exception], None]
    seconds: float = 0.0  # how long it may rightly take, where that is known
    width: int = 1  # the threads that it can keep busy
    size: int = 1  # for tasks of one function and one pace, the time goes with this
    pace: Hashable = None
    is_interpreted: bool = False  # an actor gains nothing by having two such at once
    errors: int = 0
    deaths: int = 0
    is_settled: bool = False


@dataclass(frozen=True)
class Room:
    """What the worker who asks for a task can take: up to so many static games' worth of work, for
    so many threads. `idle` actors have nothing to do. If any has, she is one of them, and otherwise
    the task will have to wait for those before it."""

    threads: int = 1
    games: int = 0
    idle: int = 1


class Source(Protocol):
    def next_task(self, room: Room) -> Task | None:
        """None if there is nothing to do until more results are in."""


class Executor(Protocol):
    """Runs tasks: `local.LocalExecutor` in this process, and `pool.Pool` on Ray."""

    seconds: float  # that its threads have worked, in all

    @property
    def actors(self) -> int:
        """The processes that are ready for tasks."""

    @property
    def cores(self) -> int:
        """Their threads, in all."""

    def share(self, value: Any) -> Any:
        """What to pass, as a task's argument, for a large value that many tasks take."""

    def step(self, source: Source, may_wait: bool = True) -> None:
        """Take tasks while there is room, and deliver some results. Call it in a loop."""

    def dismiss(self) -> None:
        """Free the workers' memory. A further step would start new ones."""
