"""The threads of one actor. The kernels release the interpreter's lock, so each fills a core."""

import functools
import itertools
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any

_LEAVING, _URGENT, _USUAL = range(3)  # the order in which waiting work is taken


class Crew:
    """With no threads, whoever asks for a result works it out herself."""

    def __init__(self) -> None:
        self.size, self.seconds = 0, 0.0  # its threads, and how long they have worked in all
        self._queue: queue.PriorityQueue[tuple[int, int, Any, Any]] = queue.PriorityQueue()
        self._order, self._lock = itertools.count(), threading.Lock()

    def resize(self, size: int) -> None:
        with self._lock:
            for _ in range(size, self.size):
                self._submit(_LEAVING, None)
            for _ in range(self.size, size):
                threading.Thread(target=self._work, daemon=True).start()
            self.size = size

    def run(self, function: Callable[[], Any]) -> Any:
        """On the next thread that comes free. The caller is not one of the crew."""
        return self._submit(_URGENT, function).result() if self.size else function()

    def ticket(self) -> int:
        """A place in the queue for `map`, after all that were given before."""
        return _USUAL + next(self._order)

    def map(
        self, function: Callable[[Any], Any], items: Iterable[Any], ticket: int
    ) -> Iterator[Any]:
        """The caller is not one of the crew."""
        if not self.size:
            return map(function, items)
        futures = deque(self._submit(ticket, functools.partial(function, item)) for item in items)
        return (futures.popleft().result() for _ in range(len(futures)))

    def each(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """For one of the crew who would like help (`sim.parallel.Each`). She does herself whatever
        no other has begun, so a busy crew does not hold her up."""
        if self.size < 2:
            return map(function, items)
        pieces = [functools.partial(function, item) for item in items]
        return _helped([(piece, self._submit(_URGENT, piece)) for piece in pieces])

    def _submit(self, rank: int, function: Callable[[], Any] | None) -> Future[Any]:
        self._queue.put((rank, next(self._order), function, future := Future[Any]()))
        return future

    def _work(self) -> None:
        while self._do(*self._queue.get()[2:]):
            pass

    def _do(self, function: Callable[[], Any] | None, future: Future[Any]) -> bool:
        if function and future.set_running_or_notify_cancel():
            began = time.perf_counter()
            try:
                outcome = functools.partial(future.set_result, function())
            except BaseException as error:
                outcome = functools.partial(future.set_exception, error)
            with self._lock:
                self.seconds += time.perf_counter() - began
            outcome()
        return function is not None


def _helped(pieces: list[tuple[Callable[[], Any], Future[Any]]]) -> Iterator[Any]:
    own = {n: piece() for n, (piece, future) in enumerate(pieces) if future.cancel()}
    for n, (_, future) in enumerate(pieces):
        yield own[n] if n in own else future.result()
