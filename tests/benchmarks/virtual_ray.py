"""What `Pool` uses of Ray, on the clock of `virtual_time`, with costs measured on a real one.

Arguments and results are really pickled. Each actor has a node of its own.
"""

import pickle
import statistics
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
import ray
from ray import cloudpickle

from cluster.execution.on_ray.parcels import MOST_PIECES, PIECE_BYTES, PIECES
from tests.benchmarks.virtual_time import Process, probe

# In bytes: the largest parcels that a reply and a call carry, and two values in the object store.
_FULL, _MOST, _STORED = PIECES * PIECE_BYTES, MOST_PIECES * PIECE_BYTES, (1 << 19, 1 << 22)


@dataclass(frozen=True)
class Line:
    """The seconds for so many bytes."""

    fixed: float
    slope: float

    @staticmethod
    def through(sizes, seconds):
        slope, fixed = np.polyfit(sizes, seconds, 1).tolist()
        return Line(fixed, slope)

    def __call__(self, size):
        return max(0.0, self.fixed + self.slope * size)


@dataclass(frozen=True)
class Costs:
    call: Line  # of the driver's loop, to send a parcel
    reply: Line  # the same, to wait for one and get it
    way: Line  # the rest of the time that a parcel takes, in either direction
    put: Line  # of whoever puts a value in the object store
    fetch: Line  # until another node has it
    longer_call: Line  # what a parcel that is larger than any reply adds to `call`
    longer_way: Line  # and to `way`


class Echo:
    @ray.method(num_returns=PIECES)
    def answer(self, *parts):
        return parts[:PIECES]


def measure_costs(usual_probe):
    """With an actor on another node. Each call comes after a pause, as most real ones do."""
    actor = ray.remote(num_cpus=1, max_concurrency=4)(Echo).remote()

    def once(size, stored):
        pieces = max(size // PIECE_BYTES, PIECES)
        parcel, value = [bytes(size // pieces)] * pieces, np.ones(stored, np.uint8)
        time.sleep(0.005)
        began, shared = time.perf_counter(), [ray.put(value)] if stored else []
        put, own = time.perf_counter(), time.thread_time()
        references = actor.answer.remote(*parcel, *shared)
        sent, _ = time.thread_time(), ray.wait(references[:1])
        ray.get(references)
        return put - began, sent - own, time.thread_time() - sent, time.perf_counter() - put

    def medians(*cases):
        rounds = [np.array([once(*c) for c in cases]) * usual_probe / probe() for _ in range(200)]
        return np.apply_along_axis(statistics.median, 0, rounds)

    usual = medians((0, 0), (_FULL, 0), *((0, size) for size in _STORED))
    # The longest parcel is timed apart, since it slows the calls that follow it.
    put, call, reply, whole = np.vstack([usual, medians((_MOST, 0))]).T
    ray.kill(actor)
    ways = whole - call - reply
    return Costs(
        *(Line.through((0, _FULL), one[:2]) for one in (call, reply, ways / 2)),
        *(Line.through(_STORED, one[2:4]) for one in (put, whole - whole[0])),
        *(Line.through((_FULL, _MOST), (0, max(one[4] - one[1], 0))) for one in (call, ways)),
    )


@dataclass(eq=False)
class _Stored:
    data: bytes
    buffers: list
    places: set = field(default_factory=set)  # the processes that have it

    @property
    def size(self):
        return len(self.data) + sum(buffer.nbytes for buffer in self.buffers)


def _loaded(value):
    is_stored = isinstance(value, _Stored)
    return pickle.loads(value.data, buffers=value.buffers) if is_stored else value


def _size(parts):
    return sum(len(part) for part in parts if isinstance(part, bytes))


class VirtualRay:
    ObjectRef = _Stored

    def __init__(self, world, costs):
        self.world, self.costs, self._arrival = world, costs, threading.Condition()

    def is_initialized(self):
        return True

    def put(self, value):
        buffers = []
        data = cloudpickle.dumps(value, 5, buffer_callback=buffers.append)
        stored = _Stored(data, [buffer.raw().toreadonly() for buffer in buffers])
        self.world.spend(self.costs.put(stored.size))
        stored.places.add(self.world.fiber.process)
        return stored

    def _posted(self, parts, process):
        """As they travel there, and how long that takes."""
        parts = [self.put(part) if _size([part]) > PIECE_BYTES else part for part in parts]
        missing = [one for one in parts if isinstance(one, _Stored) and process not in one.places]
        for stored in missing:
            stored.places.add(process)
        fetching = sum(self.costs.fetch(stored.size) for stored in missing)
        return parts, fetching + self._half_way(parts)

    def _half_way(self, parts):
        return (self.costs.way(min(_size(parts), _FULL)) + self.costs.longer_way(_size(parts))) / 2

    def get(self, references, timeout):
        parts = references[0].result()
        self.world.spend(self.costs.reply(_size(parts)))
        return [*map(_loaded, parts)]

    def wait(self, references, timeout, num_returns=1):
        self.world.wait(0)  # the others catch up
        with self._arrival:
            if timeout and not any(reference.done() for reference in references):
                self._arrival.wait(timeout)
        return [reference for reference in references if reference.done()][:num_returns], None

    def remote(self, **options):
        def start(kind):
            actor, process = kind(), Process()

            def call(method, *parts):
                return self._call(process, actor.worker.crew, method, parts)

            return SimpleNamespace(
                answer=SimpleNamespace(remote=lambda *parts: [call(actor.answer, *parts)]),
                version=SimpleNamespace(remote=lambda: call(lambda: [actor.version()])),
            )

        return lambda kind: SimpleNamespace(
            options=lambda **_: SimpleNamespace(remote=lambda: start(kind))
        )

    def _call(self, process, crew, method, parts):
        """Half of each way is taken to be the actor's interpreter at work."""
        reference, driver = Future(), self.world.fiber.process
        parts, there = self._posted(parts, process)
        size = _size(parts)
        self.world.spend(self.costs.call(min(size, _FULL)) + self.costs.longer_call(size))

        def serve():
            self.world.spend(self._half_way(parts))
            process.cores = crew.size
            answer, back = self._posted(method(*map(_loaded, parts)), driver)
            self.world.spend(self._half_way(answer))
            self.world.start(lambda: arrive(answer), Process(), back)

        def arrive(answer):
            reference.set_result(answer)
            with self._arrival:
                self._arrival.notify()

        self.world.start(serve, process, there)
        return reference
