"""The executor on Ray. It sends each task to the least busy actor, and again if that fails."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from cluster.console import signals
from cluster.execution.executor import DEPTH, Result
from cluster.execution.on_ray.actors import MOST_CALLS, Actor, Actors, cause_of
from sim.errors import InputError, RunError

# Of one task. An error most likely comes again; a death is most likely a spot machine's.
_MOST_ERRORS, _MOST_DEATHS = 3, 6
_IDLE_SECONDS = 0.1  # of a wait in which no answer is expected
_FETCH_SECONDS = 20.0  # for a result that is ready, but lies on a node that has just died


@dataclass(eq=False)
class _Task:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    future: Future[Any]
    errors: int = 0
    deaths: int = 0


class Pool:
    """Ray must be running. The arguments are those of `Actors`."""

    def __init__(self, ceiling: int | None, max_wait: float, autoscale: bool = False) -> None:
        self._actors, self.seconds = Actors(ceiling, max_wait, autoscale), 0.0
        self._unsent: deque[_Task] = deque()
        self._sent: dict[Any, tuple[_Task, Actor]] = {}  # by the reference to the result

    @property
    def actors(self) -> int:
        return len(self._actors.ready)

    @property
    def cores(self) -> int:
        return sum(actor.threads for actor in self._actors.ready)

    @property
    def has_room(self) -> bool:
        return any(actor.calls < DEPTH for actor in self._actors.ready)

    def share(self, value: Any) -> Any:
        """A reference into the object store. Each node keeps one copy."""
        _refuse_without_ray()
        return ray.put(value)

    def submit(self, function: Callable[..., Result], *args: Any) -> Future[Result]:
        _refuse_without_ray()
        self._unsent.append(task := _Task(function, args, Future()))
        self._send()
        return task.future

    def wait(self, seconds: float = 0.5) -> None:
        signals.check()
        _refuse_without_ray()
        self._actors.survey()
        pings = self._actors.pings
        if not (references := [*self._sent, *pings]):
            time.sleep(min(seconds, _IDLE_SECONDS))
            return
        ready, others = ray.wait(references, timeout=seconds)
        if ready and others:
            ready += ray.wait(others, num_returns=len(others), timeout=0)[0]
        for reference in ready:
            if reference in pings:
                self._actors.hear(pings[reference])
            else:
                self._collect(reference)
        self._send()

    def dismiss(self) -> None:
        self._actors.dismiss()
        self._unsent.clear()
        self._sent.clear()

    def _send(self) -> None:
        while self._unsent and self._actors.ready:
            actor = min(self._actors.ready, key=_load)
            if actor.calls >= MOST_CALLS:
                return
            task = self._unsent.popleft()
            if not task.future.cancelled():
                reference = actor.handle.run.remote(actor.threads, task.function, *task.args)
                self._sent[reference] = task, actor
                actor.calls += 1

    def _collect(self, reference: Any) -> None:
        task, actor = self._sent.pop(reference)
        actor.calls -= 1
        try:
            result, seconds = ray.get(reference, timeout=_FETCH_SECONDS)
        except RayTaskError as error:
            task.errors += 1
            self._retry(task, f"{type(error.cause).__name__}: {error.cause}")
        except RayError as error:  # the actor has died, or its node with the result
            self._actors.lose(actor, cause_of(error))
            task.deaths += 1
            self._retry(task, f"its actor died: {cause_of(error)}")
        else:
            self.seconds += max(seconds - actor.seconds, 0)
            actor.seconds = max(seconds, actor.seconds)
            if task.future.cancelled():
                return
            if isinstance(result, InputError):
                task.future.set_exception(result)
            else:
                task.future.set_result(result)

    def _retry(self, task: _Task, cause: str) -> None:
        if task.errors < _MOST_ERRORS and task.deaths < _MOST_DEATHS:
            self._unsent.append(task)
        elif not task.future.cancelled():
            tries = task.errors + task.deaths
            task.future.set_exception(RunError(f"a task failed {tries} times: {cause}"))


def _load(actor: Actor) -> tuple[bool, float]:
    return actor.calls >= DEPTH, actor.calls / actor.threads


def _refuse_without_ray() -> None:
    """Any call would start another by itself, without the settings that keep it to loopback."""
    if not ray.is_initialized():
        raise RunError("Ray was shut down while simctl was using it")
