"""Many processes on a made-up clock, in this one: a discrete-event simulation of real code.

Threads, locks, queues, futures and clocks are replaced, so that just one thread runs at a time.
It runs until it has to wait, and the clock goes on by as long as that really took. Then whichever
thread is due first goes on, from its own time. So processes overlap as if each had its own machine.
Of one process only one thread runs at a time, as under the interpreter's lock.

A shared machine's speed drifts. So a `probe` is timed every so often, and real times are scaled to
the speed that the machine had when the costs of the tasks were measured.
"""

import _thread
import contextlib
import heapq
import itertools
import math
import queue
import threading
import time
import timeit
from collections import deque
from dataclasses import dataclass, field
from time import perf_counter, process_time

import pytest

from cluster.execution.actor import SWITCH_SECONDS

_PROBE_SECONDS = 0.05
_TURN = SWITCH_SECONDS + 0.0002  # with twice the time that a real hand-over was measured to add


def probe():
    """The seconds that some fixed work takes the interpreter just now, once its caches are warm."""
    return min(timeit.repeat(lambda: sorted({str(n): (n, [n]) for n in range(2000)}), number=1))


@dataclass(eq=False)
class Process:
    """While kernels fill all its `cores`, its interpreter's time is taken from theirs."""

    cores: float = float("inf")
    kernels: int = 0
    owed: float = 0.0  # to its interpreter, by the next kernel
    free: float = 0.0  # from when another of its threads may run
    seconds: float = 0.0  # that its interpreter has worked


@dataclass(eq=False)
class _Fiber:
    process: Process
    baton: object = field(default_factory=_thread.allocate_lock)
    turn: int = 0  # an appointment for an earlier one is void
    left: float = 0.0  # when it last stopped

    def __post_init__(self):
        self.baton.acquire()


class World:
    def __init__(self, usual_probe):
        self.fiber, self._due, self._order = _Fiber(Process()), [], itertools.count()
        self._usual, self._probed, self._start = usual_probe, -math.inf, 0.0
        self._enter()

    def _enter(self):
        if perf_counter() - self._probed > _PROBE_SECONDS:
            self._pace, self._probed = self._usual / probe(), perf_counter()
        self._spent, self._processor, self._wall = 0.0, process_time(), perf_counter()

    def now(self):
        return self._start + self._pace * (perf_counter() - self._wall) + self._spent

    def spend(self, seconds):
        """As if the interpreter had worked for so long."""
        self._spent += seconds

    def share(self, seconds):
        """The same, while its other threads take their turns."""
        for _ in range(turns := math.ceil(seconds / _TURN)):
            self.spend(seconds / turns)
            self.wait(0)

    def compute(self, seconds):
        """As a kernel would, without the interpreter's lock."""
        process = self.fiber.process
        process.kernels += 1
        owed, process.owed = process.owed, 0.0
        self.wait(seconds + owed)
        process.kernels -= 1

    def wake(self, fiber, delay=0.0):
        heapq.heappush(self._due, (self.now() + delay, next(self._order), fiber, fiber.turn))

    def wait(self, seconds=None):
        """Until it is woken, or for so long."""
        if seconds is not None:
            self.wake(self.fiber, seconds)
        fiber = self.fiber
        self._hand_over()
        fiber.baton.acquire()
        self._enter()

    def _hand_over(self):
        process, self.fiber.left = self.fiber.process, self.now()
        # The rest of its time was a wait for the disk.
        worked = self._pace * (process_time() - self._processor) + self._spent
        worked = min(worked, self.fiber.left - self._start)
        process.free, process.seconds = self._start + worked, process.seconds + worked
        process.owed += worked * (process.kernels >= process.cores)
        while True:
            due, _, fiber, turn = heapq.heappop(self._due)
            if turn == fiber.turn and due >= (able := max(fiber.process.free, fiber.left)):
                break
            if turn == fiber.turn:
                heapq.heappush(self._due, (able, next(self._order), fiber, turn))
        self.fiber, self._start, fiber.turn = fiber, due, turn + 1
        fiber.baton.release()

    def start(self, function, process=None, delay=0.0):
        def run():
            fiber.baton.acquire()
            self._enter()
            try:
                function()
            finally:
                self._hand_over()

        self.wake(fiber := _Fiber(process or self.fiber.process), delay)
        _thread.start_new_thread(run, ())


@contextlib.contextmanager
def virtual_time(usual_probe):
    world = World(usual_probe)

    class Lock:
        def __init__(self):
            self.is_held, self.waiting = False, deque()

        def acquire(self, blocking=True):
            while self.is_held and blocking:
                self.waiting.append(world.fiber)
                world.wait()
            was_held, self.is_held = self.is_held, True
            return not was_held

        def release(self, *_):
            self.is_held = False
            if self.waiting:
                world.wake(self.waiting.popleft())

        __enter__, __exit__ = acquire, release

    class Condition(threading.Condition):
        def __init__(self, lock=None):
            super().__init__(lock)
            self.waiting = deque()

        def wait(self, timeout=None):
            if timeout == 0:  # its caller may hold a real lock
                return False
            self.waiting.append(fiber := world.fiber)
            self.release()
            world.wait(timeout)
            self.acquire()
            if is_late := fiber in self.waiting:
                self.waiting.remove(fiber)
            return not is_late

        def notify(self, n=1):
            for _ in range(min(n, len(self.waiting))):
                world.wake(self.waiting.popleft())

        def notify_all(self):
            self.notify(len(self.waiting))

    class Thread:
        def __init__(self, target, args=(), **_):
            self.target, self.args, self.ended = target, args, threading.Event()
            self.join = self.ended.wait

        def start(self):
            world.start(lambda: (self.target(*self.args), self.ended.set()))

    with pytest.MonkeyPatch.context() as patch:
        for kind in (Lock, Condition, Thread):
            patch.setattr(threading, kind.__name__, kind)
        patch.setattr(queue, "SimpleQueue", queue.Queue)
        patch.setattr(time, "sleep", world.wait)
        for clock in ("monotonic", "perf_counter"):
            patch.setattr(time, clock, world.now)
        yield world
