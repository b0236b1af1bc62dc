"""The executor on Ray: an elastic pool of actors, one for each live CPU, up to a ceiling."""

import itertools
import logging
import math
import time
import weakref
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import ray
from ray import cloudpickle
from ray.exceptions import ActorUnschedulableError, RayError, RayTaskError

from cluster.console import signals
from cluster.execution.actor import Held, Worker, engine_version
from cluster.execution.on_ray import demand
from cluster.execution.tasks import Source, Task, next_task
from sim.errors import RunError

_DEPTH = 2  # tasks in flight for each actor, so that it never waits for the driver
# The rest are set by hand. No result depends on them.
# Of one task. An error most likely comes again; a death is most likely a spot machine's.
_MOST_ERRORS, _MOST_DEATHS = 3, 6
_SURVEY_SECONDS = 1.0  # between looks at the nodes
_CLAIM_SECONDS = 5.0  # between looks at other jobs' actors, which may be thousands
_FEW_ACTORS = 4  # with more, it pays to look for other results once one is in
_OVERDUE_FACTOR, _OVERDUE_SECONDS = 4, 3.0  # past the usual time, a task also runs elsewhere
_FROZEN_SECONDS = 300.0  # longer than any task, a first compilation included
_NOTICE_SECONDS = 20.0  # between warnings that there is no actor
_REPEATS = {"repeats": True}  # the terminal shows any other warning only once

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Actor:
    handle: Any
    is_ready: bool = False
    calls: deque[tuple[Any, Task | None]] = field(default_factory=deque)  # None: its version
    busy_since: float = 0.0  # with the first of its calls
    is_overdue: bool = False
    held: set[int] = field(default_factory=set)  # the numbers of the shared values that it has


@dataclass(eq=False)
class _Stored:
    """A shared value, for as long as anything refers to this."""

    number: int
    reference: Any


def _refuse_without_ray() -> None:
    """Any call would start another by itself, without the settings that keep it to loopback."""
    if not ray.is_initialized():
        raise RunError("Ray was shut down while simctl was using it")


class Pool:
    """Call `step` in a loop. Ray must be running. With `autoscale` the pool also asks for CPUs
    that the cluster lacks, and shares it with other jobs (`cluster.execution.on_ray.demand`)."""

    def __init__(self, ceiling: int | None, max_wait: float, autoscale: bool = False) -> None:
        self.ceiling, self.max_wait = ceiling, max_wait
        self._autoscale = autoscale
        self._actors: list[_Actor] = []
        self._waiting: dict[Any, _Actor] = {}  # by the first call of each busy actor
        self._again: deque[Task] = deque()
        self._usual: dict[Any, float] = {}  # seconds, by a task's function and pace
        self._version, self._remote = engine_version(), ray.remote(num_cpus=1)(Worker)
        self._size = self._failed_starts = 0
        self._surveyed, self._staffed = 0.0, time.monotonic()
        self._noticed, self._failed_at = self._staffed, 0.0
        self._claims: list[demand.Claim] = []
        self._claimed = -math.inf
        self._numbers = itertools.count()
        self._stored: weakref.WeakValueDictionary[int, _Stored] = weakref.WeakValueDictionary()

    @property
    def ready(self) -> int:
        return sum(actor.is_ready for actor in self._actors)

    def share(self, value: Any) -> Any:
        """A reference to pass as a task's argument. Each node keeps one copy."""
        _refuse_without_ray()
        stored = _Stored(next(self._numbers), ray.put(value))
        self._stored[stored.number] = stored
        return stored

    def dismiss(self) -> None:
        """End the actors, to free their memory. A further step would start new ones."""
        for actor in list(self._actors):
            self._drop(actor)

    def step(self, sources: Sequence[Source]) -> None:
        """Hand out tasks, from earlier sources first, and deliver the results that are in."""
        signals.check()
        _refuse_without_ray()
        if time.monotonic() - self._surveyed > _SURVEY_SECONDS:
            self._survey()
        self._dispatch(sources)
        if not self._waiting:
            time.sleep(0.1)
            return
        calls = list(self._waiting)
        done = ray.wait(calls, timeout=0.25)[0]
        if done and len(calls) > _FEW_ACTORS:
            done = ray.wait(calls, num_returns=len(calls), timeout=0)[0]
        for call in done:
            self._collect(self._waiting.pop(call))

    def _survey(self) -> None:
        now = self._surveyed = time.monotonic()
        for actor in [actor for actor in self._actors if actor.is_ready and actor.calls]:
            self._watch(actor, now - actor.busy_since)
        nodes: list[dict[str, Any]] = ray.nodes()  # type: ignore[no-untyped-call]
        cpus = sum(int(node["Resources"].get("CPU", 0)) for node in nodes if node["Alive"])
        asked = min(cpus, self.ceiling or cpus)
        if self._autoscale:
            if now - self._claimed > _CLAIM_SECONDS:
                self._claims, self._claimed = demand.other_claims(), now
            asked = demand.asked(self.ceiling, cpus, self._claims)
        size = max(0, min(asked, cpus - sum(claim.running for claim in self._claims)))
        if size != self._size:
            self._size, self._failed_starts = size, 0
            self._announce(cpus)
        # Those that still wait go first. Any of them that stays takes the next free CPU.
        by_use = sorted(self._actors, key=lambda actor: not actor.is_ready)
        for actor in by_use[asked:]:
            self._drop(actor)
            self._again.extend(task for _, task in actor.calls if task)
        while len(self._actors) < asked:
            self._actors.append(actor := _Actor(self._remote.remote()))
            self._call(actor, actor.handle.version.remote(), None)
        self._mind_capacity(now, cpus)

    def _announce(self, cpus: int) -> None:
        size = self._size
        reason = f": --workers {self.ceiling} is a ceiling" * (size < (self.ceiling or 0))
        if size < min(cpus, self.ceiling or cpus):
            reason = ", which other jobs share"
        if size:
            actors = f"{size} actor{'s' * (size > 1)}"
            log.info(f"Using {actors} on {cpus} CPU{'s' * (cpus > 1)}{reason}")

    def _watch(self, actor: _Actor, seconds: float) -> None:
        task = actor.calls[0][1]
        usual = self._usual.get(task and (task.function, task.pace), 10 * _OVERDUE_SECONDS)
        seconds -= task.seconds if task else 0
        if seconds > max(_FROZEN_SECONDS, 10 * _OVERDUE_FACTOR * usual):
            self._lose(actor, f"it was silent for {seconds:.0f} s")
        elif seconds > _OVERDUE_SECONDS + _OVERDUE_FACTOR * usual and not actor.is_overdue:
            actor.is_overdue = True
            self._again.extend(task for _, task in actor.calls if task)

    def _mind_capacity(self, now: float, cpus: int) -> None:
        if self.ready:
            self._staffed = self._noticed = now
            return
        lack = "a node with a CPU" if not cpus else "an actor to start on a free CPU"
        if now - self._staffed > self.max_wait:
            raise RunError(f"waited {now - self._staffed:.0f} s in vain for {lack}")
        if now - self._noticed > _NOTICE_SECONDS or (not cpus and self._noticed == self._staffed):
            log.warning(f"waiting for {lack}, for {self.max_wait:g} s at most", extra=_REPEATS)
            self._noticed = now

    def _dispatch(self, sources: Sequence[Source]) -> None:
        for depth in range(_DEPTH):
            for actor in self._actors:
                if len(actor.calls) != depth or not actor.is_ready or actor.is_overdue:
                    continue
                task = self._next_task(sources)
                if task is None:
                    return
                if depth and task.may_lapse:  # once queued, it would hold up what comes next
                    self._again.appendleft(task)
                    return
                self._send(actor, task)

    def _send(self, actor: _Actor, task: Task) -> None:
        kept = actor.held.intersection(self._stored)
        stored = [arg for arg in task.args if isinstance(arg, _Stored)]
        new = {one.number: one.reference for one in stored if one.number not in kept}
        args = [Held(arg.number) if isinstance(arg, _Stored) else arg for arg in task.args]
        parts = task.function, args, kept, list(new)
        call = cloudpickle.dumps(parts)  # type: ignore[no-untyped-call]
        actor.held = kept.union(new)
        self._call(actor, actor.handle.serve.remote(call, *new.values()), task)

    def _next_task(self, sources: Sequence[Source]) -> Task | None:
        while self._again:
            if not (task := self._again.popleft()).is_settled:
                return task
        return next_task(sources)

    def _call(self, actor: _Actor, call: Any, task: Task | None) -> None:
        if not actor.calls:
            actor.busy_since, self._waiting[call] = time.monotonic(), actor
        actor.calls.append((call, task))

    def _collect(self, actor: _Actor) -> None:
        call, task = actor.calls[0]
        failure = None
        try:
            result = ray.get(call, timeout=_NOTICE_SECONDS)
        except RayTaskError as error:
            failure = error.cause
        except ActorUnschedulableError:  # the autoscaler is at its limit; it is asked for again
            self._drop(actor)
            return
        except RayError as error:  # the actor, or its node with the result
            self._lose(actor, str(error).strip().splitlines()[-1])
            return
        seconds = self._finish_call(actor)
        if task is None:
            self._admit(actor, str(failure or result))
        elif failure is not None:
            actor.held.clear()  # it may not have got them
            task.errors += 1
            self._retry(task, f"{type(failure).__name__}: {failure}")
        else:
            kind = task.function, task.pace
            self._usual[kind] = max(seconds, 0.9 * self._usual.get(kind, 0))
            if not task.is_settled:
                task.is_settled = True
                task.deliver(result)

    def _finish_call(self, actor: _Actor) -> float:
        now = time.monotonic()
        seconds, actor.busy_since, actor.is_overdue = now - actor.busy_since, now, False
        actor.calls.popleft()
        if actor.calls:
            self._waiting[actor.calls[0][0]] = actor
        return seconds

    def _admit(self, actor: _Actor, version: str) -> None:
        if version != self._version:
            raise RunError(
                f"an actor runs engine {version} and the driver {self._version}: "
                "install the same version of simctl on every node"
            )
        actor.is_ready, self._failed_starts = True, 0

    def _retry(self, task: Task, cause: str) -> None:
        if task.is_settled:
            return
        if task.errors < _MOST_ERRORS and task.deaths < _MOST_DEATHS:
            self._again.append(task)
        else:
            task.is_settled = True
            task.fail(RunError(f"a shard failed {task.errors + task.deaths} times: {cause}"))

    def _lose(self, actor: _Actor, cause: str) -> None:
        self._drop(actor)
        if actor.is_ready:
            log.warning("lost an actor; its work will be done again elsewhere", extra=_REPEATS)
        elif self._failed_at < self._surveyed:  # all that wait for one node die with it: count one
            self._failed_at, self._failed_starts = self._surveyed, self._failed_starts + 1
            if self._failed_starts > _MOST_DEATHS and not self.ready:
                raise RunError(f"actors keep failing to start: {cause}")
        for index, (_, task) in enumerate(actor.calls):
            if task is not None:
                task.deaths += index == 0
                self._retry(task, f"its actor died: {cause}")

    def _drop(self, actor: _Actor) -> None:
        self._actors.remove(actor)
        if actor.calls:
            self._waiting.pop(actor.calls[0][0], None)
        if ray.is_initialized():
            ray.kill(actor.handle)
