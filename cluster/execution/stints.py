"""A *stint*: one actor drives an experiment by itself for a few seconds.

With at least as many experiments as actors, none needs more than one actor. Its batches then follow
each other with no call over the network, and its arithmetic is done beside its games. The driver
only commits the state that comes back. A stint ends where a commit could be made, so where it ends
changes no result, and the next may go to another actor or be left to the driver.
"""

import functools
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from cluster.execution.active import ActiveExperiment, Carried
from cluster.execution.actor import Errand, Shared, Worker
from cluster.execution.tables import Tables
from cluster.execution.tasks import Room, Task

_MOST_SECONDS = 5.0  # after which it asks for no more games, so that its status stays fresh
_DEPTH, _GAMES_PER_THREAD = 2, 500  # its own tasks in flight, and their size


def stint_of(active: ActiveExperiment[Any], threads: int, work: float, seconds: float) -> Task:
    """For one that is at rest. It plays about so much `work`, and for about so long at most."""
    job, keep = active.jobs[0], functools.partial(setattr, active, "carried")
    start = Carried(active.state, job.played, 0, 0, active.error, [])
    args = job.words, job.classes, active.shared, start, work, min(seconds, _MOST_SECONDS)
    active.stint = Task(stint, args, keep, keep, 2 * _MOST_SECONDS, threads)
    return active.stint


def stint(
    worker: Worker,
    words: Shared,
    classes: Shared,
    experiment: Any,
    start: Carried[Any],
    work: float,
    seconds: float,
) -> Errand:
    active = ActiveExperiment(experiment, start.state, start.played)
    active.error = start.error
    active.begin(Tables.holding(experiment.game, words, classes))
    return Errand(functools.partial(_carry, worker, active, work, time.monotonic() + seconds))


def _carry(
    worker: Worker, active: ActiveExperiment[Any], work: float, deadline: float
) -> Carried[Any]:
    threads, asked, lines = max(worker.crew.size, 1), 0, list[str]()
    room, running = Room(threads, threads * _GAMES_PER_THREAD), dict[Future[Any], Task]()

    def next_task() -> Task | None:
        nonlocal asked
        if task := next(filter(None, (job.next_calculation() for job in active.jobs)), None):
            return task
        # It goes on to a large fit, so that the driver need not take and commit those samples.
        is_enough = asked >= work and not any(job.has_many_samples for job in active.jobs)
        if asked and (is_enough or time.monotonic() > deadline):
            if active.is_at_rest:
                return None
            if len(active.jobs) == 1:  # of several, only the first can be kept in part
                return active.jobs[0].last_shards()
        for job in active.jobs:
            if task := job.next_shards(room):
                asked += task.size * job.batch.conditions.slowness
                return task
        return None

    with ThreadPoolExecutor(_DEPTH) as callers:
        while True:
            lines += active.move_on()
            while len(running) < _DEPTH and (task := next_task()):
                running[callers.submit(worker.work, task.function, *task.args)] = task
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if not (task := running.pop(future)).is_settled:
                    task.is_settled = True
                    task.deliver(future.result())
    played = active.job.played if active.job else None
    done = active.new_games, active.new_work
    return Carried(active.state, played, *done, active.error, lines, active.state_work)
