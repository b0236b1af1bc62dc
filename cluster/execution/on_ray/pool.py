"""The executor on Ray: an elastic pool of actors, with a thread for each CPU that it holds."""

import logging
import math
import time
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from cluster.console import signals
from cluster.execution.actor import MOST_THREADS, engine_version
from cluster.execution.on_ray.demand import Reservation
from cluster.execution.on_ray.parcels import packed, unpacked
from cluster.execution.on_ray.remote_worker import SimctlWorker
from cluster.execution.tasks import Room, Source, Task
from sim.errors import RunError

_DEPTH = 2  # tasks in flight for each thread, so that it never waits for the driver
# The rest are set by hand. No result depends on them.
_GAMES_PER_THREAD = 6000  # in one task: two seconds, which is all that a lost actor costs
# Of one task. An error most likely comes again; a death is most likely a spot machine's.
_MOST_ERRORS, _MOST_DEATHS = 3, 6
_SURVEY_SECONDS, _STARTING_SECONDS = 2.0, 0.1  # between looks at the nodes
_FEW_CALLS = 2  # with more, it pays to look for other results once one is in
_OVERDUE_FACTOR, _OVERDUE_SECONDS = 4, 3.0  # past the usual time, a task also runs elsewhere
_UNKNOWN_SECONDS = 30.0  # taken as usual for the first task of a kind
_FROZEN_SECONDS = 300.0  # longer than any task, a first compilation included
_NOTICE_SECONDS = 20.0  # between warnings that there is no actor
_REPEATS = {"repeats": True}  # the terminal shows any other warning only once

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Actor:
    handle: Any
    node: str
    threads: int = 1
    is_ready: bool = False
    calls: list["_Call"] = field(default_factory=list)
    taken: int = 0  # threads, by all its calls
    is_overdue: bool = False
    seconds: float = 0.0  # that its threads have worked

    def interpreting(self) -> tuple[int, int]:
        return sum(call.task.is_interpreted for call in self.calls if call.task), self.taken

    def load(self) -> tuple[bool, float, float]:
        """The next task is for the actor with the least, even if it has to wait for room there."""
        backlog = sum(call.task.size for call in self.calls if call.task)
        return self.taken >= self.threads, backlog / self.threads, self.taken / self.threads


@dataclass(eq=False)
class _Call:
    references: list[Any]  # to the pieces of its answer
    actor: _Actor
    task: Task | None  # None asks for its version
    sent: float
    taken: int = 0
    usual: float = _UNKNOWN_SECONDS
    allowed: float = _UNKNOWN_SECONDS  # with the calls that were there before it
    is_overdue: bool = False


def _refuse_without_ray() -> None:
    """Any call would start another by itself, without the settings that keep it to loopback."""
    if not ray.is_initialized():
        raise RunError("Ray was shut down while simctl was using it")


class Pool:
    """Call `step` in a loop. Ray must be running. With `autoscale` the pool also asks for CPUs
    that the cluster lacks, and shares it with other jobs (`cluster.execution.on_ray.demand`)."""

    def __init__(self, ceiling: int | None, max_wait: float, autoscale: bool = False) -> None:
        self.ceiling, self.max_wait, self.seconds = ceiling, max_wait, 0.0
        self._reservation = Reservation(ceiling, autoscale)
        self._actors: list[_Actor] = []
        self._calls: dict[Any, _Call] = {}
        self._again: deque[Task] = deque()
        self._usual: dict[Any, float] = {}  # seconds of a thread for each unit of a task's size
        options: Any = {"num_cpus": 0, "max_concurrency": (_DEPTH + 1) * MOST_THREADS}
        self._version, self._remote = engine_version(), ray.remote(**options)(SimctlWorker)
        self._size = self._failed_starts = 0
        self._surveyed, self._staffed = -math.inf, time.monotonic()
        self._noticed, self._failed_at = self._staffed, -math.inf

    @property
    def actors(self) -> int:
        return sum(actor.is_ready for actor in self._actors)

    @property
    def cores(self) -> int:
        return sum(actor.threads for actor in self._actors if actor.is_ready)

    def share(self, value: Any) -> Any:
        """A reference to pass as a task's argument. Each node keeps one copy."""
        _refuse_without_ray()
        return ray.put(value)

    def dismiss(self) -> None:
        """End the actors, to free their memory. A further step would start new ones."""
        for actor in list(self._actors):
            self._drop(actor)
        self._reservation.release()

    def step(self, source: Source, may_wait: bool = True) -> None:
        """Hand out tasks, and deliver the results that are in."""
        signals.check()
        _refuse_without_ray()
        is_starting = self._size and not self._actors and not self._failed_starts
        interval = _STARTING_SECONDS if is_starting else _SURVEY_SECONDS
        if time.monotonic() - self._surveyed > interval:
            self._survey()
        self._dispatch(source)
        if not self._calls:
            time.sleep(_STARTING_SECONDS)
            return
        references = list(self._calls)
        done = ray.wait(references, timeout=0.5 * may_wait)[0]
        if done and len(references) > _FEW_CALLS:
            done = ray.wait(references, num_returns=len(references), timeout=0)[0]
        for reference in done:
            if call := self._calls.get(reference):  # unless its actor has just been lost
                self._collect(call)
        if done:  # a fit begins before the caller turns to its arithmetic
            self._dispatch(source)

    def _survey(self) -> None:
        now = self._surveyed = time.monotonic()
        for call in list(self._calls.values()):
            if call.task and call.references[0] in self._calls:
                self._watch(call, call.task, now - call.sent - call.task.seconds)
        self._staff(self._reservation.survey())
        if self._reservation.expected != self._size:
            self._size, self._failed_starts = self._reservation.expected, 0
            self._announce(self._reservation.cpus)
        self._mind_capacity(now, self._reservation.cpus)

    def _staff(self, held: Counter[str]) -> None:
        """Each node's CPUs are split evenly among as few actors as will do."""
        by_node: dict[str, list[_Actor]] = {node: [] for node in held}
        for actor in self._actors:
            by_node.setdefault(actor.node, []).append(actor)
        for node, actors in by_node.items():
            count = math.ceil(held[node] / MOST_THREADS)
            for actor in actors[count:]:
                self._again.extend(call.task for call in actor.calls if call.task)
                self._drop(actor)
            actors += [self._start(node) for _ in range(len(actors), count)]
            for index, actor in enumerate(actors[:count]):
                actor.threads = len(range(index, held[node], count))

    def _start(self, node: str) -> _Actor:
        there = NodeAffinitySchedulingStrategy(node, soft=False)
        actor = _Actor(self._remote.options(scheduling_strategy=there).remote(), node)
        self._actors.append(actor)
        self._note(_Call([actor.handle.version.remote()], actor, None, time.monotonic()))
        return actor

    def _announce(self, cpus: int) -> None:
        size = self._size
        reason = f": --workers {self.ceiling} is a ceiling" * (size < (self.ceiling or 0))
        if size < min(cpus, self.ceiling or cpus):
            reason = ", which other jobs share"
        if size:
            workers = f"{size} worker{'s' * (size > 1)}"
            log.info(f"Using {workers} on {cpus} CPU{'s' * (cpus > 1)}{reason}")

    def _watch(self, call: _Call, task: Task, seconds: float) -> None:
        if seconds > max(_FROZEN_SECONDS, 10 * _OVERDUE_FACTOR * call.allowed):
            self._lose(call.actor, f"it was silent for {seconds:.0f} s")
        elif seconds > _OVERDUE_SECONDS + _OVERDUE_FACTOR * call.allowed and not call.is_overdue:
            call.is_overdue = call.actor.is_overdue = True
            if self.actors > 1:
                self._again.append(task)

    def _mind_capacity(self, now: float, cpus: int) -> None:
        if self.actors:
            self._staffed = self._noticed = now
            return
        lack = "a node with a CPU" if not cpus else "an actor to start on a free CPU"
        if now - self._staffed > self.max_wait:
            raise RunError(f"waited {now - self._staffed:.0f} s in vain for {lack}")
        if now - self._noticed > _NOTICE_SECONDS or (not cpus and self._noticed == self._staffed):
            log.warning(f"waiting for {lack}, for {self.max_wait:g} s at most", extra=_REPEATS)
            self._noticed = now

    def _dispatch(self, source: Source) -> None:
        able = [actor for actor in self._actors if actor.is_ready and not actor.is_overdue]
        while able:
            actor = min(able, key=_Actor.load)
            if actor.taken >= _DEPTH * actor.threads:
                return
            games = actor.threads * _GAMES_PER_THREAD
            idle = sum(other.taken < other.threads for other in able)
            if not (task := self._next_task(source, Room(actor.threads, games, idle))):
                return
            self._send(min(able, key=_Actor.interpreting) if task.is_interpreted else actor, task)

    def _next_task(self, source: Source, room: Room) -> Task | None:
        while self._again:
            if not (task := self._again.popleft()).is_settled:
                return task
        return source.next_task(room)

    def _send(self, actor: _Actor, task: Task) -> None:
        shared = {n: arg for n, arg in enumerate(task.args) if isinstance(arg, ray.ObjectRef)}
        args = [None if n in shared else arg for n, arg in enumerate(task.args)]
        parcel = packed((actor.threads, task.function, args, list(shared)))
        references = actor.handle.answer.remote(len(parcel), *parcel, *shared.values())
        call = _Call(references, actor, task, time.monotonic(), min(task.width, actor.threads))
        if pace := self._usual.get((task.function, task.pace)):
            call.usual = pace * task.size / call.taken
        call.allowed = call.usual + sum(other.usual for other in actor.calls)
        self._note(call)

    def _note(self, call: _Call) -> None:
        self._calls[call.references[0]] = call
        call.actor.calls.append(call)
        call.actor.taken += call.taken

    def _collect(self, call: _Call) -> None:
        actor, task, failure = call.actor, call.task, None
        try:
            answer = ray.get(call.references, timeout=_NOTICE_SECONDS)
        except RayTaskError as error:
            failure = error.cause
        except RayError as error:  # the actor, or its node with the result
            self._lose(actor, str(error).strip().splitlines()[-1])
            return
        actor.calls.remove(self._calls.pop(call.references[0]))
        actor.taken -= call.taken
        actor.is_overdue = any(other.is_overdue for other in actor.calls)
        if task is None:
            self._admit(actor, str(failure or answer[0]))
        elif failure is not None:
            task.errors += 1
            self._retry(task, f"{type(failure).__name__}: {failure}")
        else:
            result, worked = unpacked(answer)
            self._time(call, task, worked)
            if not task.is_settled:
                task.is_settled = True
                task.deliver(result)

    def _time(self, call: _Call, task: Task, worked: float) -> None:
        kind, pace = (task.function, task.pace), (time.monotonic() - call.sent) * call.taken
        self._usual[kind] = max(pace / task.size, 0.9 * self._usual.get(kind, 0))
        self.seconds += max(0.0, worked - call.actor.seconds)
        call.actor.seconds = max(worked, call.actor.seconds)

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
            task.fail(RunError(f"a task failed {task.errors + task.deaths} times: {cause}"))

    def _lose(self, actor: _Actor, cause: str) -> None:
        self._drop(actor)
        if actor.is_ready:
            log.warning("lost an actor; its work will be done again elsewhere", extra=_REPEATS)
        elif self._failed_at < self._surveyed:  # all that wait for one node die with it: count one
            self._failed_at, self._failed_starts = self._surveyed, self._failed_starts + 1
            if self._failed_starts > _MOST_DEATHS and not self.actors:
                raise RunError(f"actors keep failing to start: {cause}")
        for call in actor.calls:
            if call.task:
                call.task.deaths += 1
                self._retry(call.task, f"its actor died: {cause}")

    def _drop(self, actor: _Actor) -> None:
        self._actors.remove(actor)
        for call in actor.calls:
            del self._calls[call.references[0]]
        if ray.is_initialized():
            ray.kill(actor.handle)
