"""A large pool on a small machine. Run it when that is idle.

    python -m tests.benchmarks.pool FOLDER [launch tight design sweep vast]

The work is first played for real, and kept in the folder (`recording`). It is then

    simulated   for 64 workers, on real actors on four loopback nodes, where each shard, fit and
                expansion only waits for its time. The costs of Ray and of the driver are real
    projected   for 1,024, on a made-up clock. The driver's work is real and has one core, and it
                pays for each task what Ray cost it in the simulation. The network is left out

Efficiency is the time that the tasks take on one core, as a share of all the workers' time.
"""

import contextlib
import heapq
import itertools
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pytest

from cluster import api
from cluster.execution.actor import MOST_THREADS, Shared, Worker
from cluster.execution.local import LocalExecutor
from cluster.execution.on_ray import runtime
from cluster.execution.placement import Placement
from cluster.execution.tasks import Room
from tests.benchmarks.recording import record_all, total
from tests.support.recorded_tasks import Clock, Replayed

WORKERS, NODES, VAST = 64, 4, 1024
# Each piece of work: its record, its tolerance, its cells if it is a sweep, and its timings.
WORK = {
    "launch": ("static", 1, 0, 9),
    "tight": ("builtin", 0.25, 0, 3),
    "design": ("design", None, 0, 3),
    "sweep": ("static", 1, 50, 1),
    "vast": ("builtin", 0.25, 200, 1),
}


class Replaying:
    """An executor that replaces each task's function, and hands it to another. It keeps that one's
    actors and tables from one piece of work to the next, so that start-up is left out."""

    def __init__(self, executor):
        self.executor, self.tables = executor, {}
        self.tasks = self.overhead = 0  # the seconds of the loop's thread that the executor took

    def __getattr__(self, name):
        return getattr(self.executor, name)

    def now(self):
        return getattr(self.executor, "now", time.perf_counter)()

    def share(self, value):
        if isinstance(value, Shared) and value.key not in self.tables:
            self.tables[value.key] = self.executor.share(value)
        return self.tables[value.key] if isinstance(value, Shared) else self.executor.share(value)

    def step(self, source):
        self.source, self.began = source, self.began or self.now()
        self.charged(1, self.executor.step, self)

    def charged(self, sign, function, *args):
        began, result = time.thread_time(), function(*args)
        self.overhead += sign * (time.thread_time() - began)
        return result

    def next_task(self, room):
        if task := self.charged(-1, self.source.next_task, room):
            task.function, self.tasks = Replayed(task.function, self.record), self.tasks + 1
            deliver, task.deliver = task.deliver, lambda result: self.charged(-1, deliver, result)
        return task

    def dismiss(self):
        self.ended = self.now()

    def time(self, folder, record, tolerance, cells):
        """Until its last result is in; for a sweep, until every cell's files are written."""

        @contextlib.contextmanager
        def executor(placement):
            yield self
            self.ended = self.now() if cells else self.ended

        self.record, self.began = str(folder / f"{record}.record"), None
        with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
            patch.setattr(Placement, "executor", executor)
            if cells:  # they differ only in a limit that none reaches
                grid = (
                    f"tolerance = {tolerance}\n[grid]\niterations = {list(range(40, 40 + cells))}"
                )
                Path(scratch, "grid.toml").write_text(grid)
                assert not api.sweep(
                    Path(scratch, "grid.toml"), out=Path(scratch, "out")
                ).has_failures
            elif tolerance:
                assert api.launch(tolerance=tolerance, out=scratch)["converged"]
            else:
                api.design(out=scratch)
        return self.ended - self.began


class Projection:
    """An executor whose threads are only the times at which they come free. It hands out tasks as
    `Pool` does, but a fit waits behind the shards that are queued."""

    def __init__(self, cores, task_seconds):
        self.cores, self.actors, self.task_seconds = cores, cores // MOST_THREADS, task_seconds
        self.workers = [Worker() for _ in range(self.actors)]
        self.free = [[0.0] * MOST_THREADS for _ in self.workers]
        self.taken, self.running, self.order = [0] * self.actors, [], itertools.count()
        self.skipped = self.seconds = 0.0

    def now(self):
        return time.process_time() + self.skipped

    def share(self, value):
        return value

    def step(self, source):
        from cluster.execution.on_ray.pool import _DEPTH, _GAMES_PER_THREAD

        while (least := min(self.taken)) < _DEPTH * MOST_THREADS:
            room = Room(MOST_THREADS, MOST_THREADS * _GAMES_PER_THREAD, least < MOST_THREADS)
            if not (task := source.next_task(room)):
                break
            self.send(self.taken.index(least), task)
        self.skipped += max(0, self.running[0][0] - self.now())
        while self.running and self.running[0][0] <= self.now():
            _, _, actor, task, result = heapq.heappop(self.running)
            self.taken[actor] -= min(task.width, MOST_THREADS)
            if not task.is_settled:
                task.is_settled = True
                task.deliver(result)

    def send(self, actor, task):
        began, Clock.waits, free = time.thread_time(), [], self.free[actor]
        result, _ = self.workers[actor].serve(0, task.function, *task.args)
        shards = len(task.args[-1]) if task.function.function.__name__ == "play" else 0
        alone, paired = (times := Clock.waits)[: len(times) - 2 * shards], times[::-1][: 2 * shards]
        self.skipped += self.task_seconds - (time.thread_time() - began)
        heapq.heapreplace(free, end := (ready := max(free[0], self.now()) + sum(alone)))
        for seconds in map(sum, zip(paired[::2], paired[1::2], strict=True)):
            heapq.heapreplace(free, done := max(free[0], ready) + seconds)
            end = max(end, done)
        self.taken[actor] += min(task.width, MOST_THREADS)
        heapq.heappush(self.running, (end, next(self.order), actor, task, result))


def work_of(folder, record, tolerance, cells):
    """On one core, where no game is played in vain and no leaves are expanded twice."""
    Clock.waits = []
    Replaying(LocalExecutor()).time(folder, record, tolerance, min(cells, 1))
    return sum(Clock.waits) * max(cells, 1)


@contextlib.contextmanager
def loopback_pool():
    import ray
    from ray.cluster_utils import Cluster

    from cluster.execution.on_ray.pool import Pool

    cluster = Cluster()
    try:
        for cpus in (0, *[WORKERS // NODES] * NODES):  # the head has the driver alone
            cluster.add_node(num_cpus=cpus, include_dashboard=False, object_store_memory=600 << 20)
        ray.init(address=cluster.address, log_to_driver=False)
        pool, nothing = (
            Pool(WORKERS, max_wait=600),
            type("Idle", (), {"next_task": lambda *_: None}),
        )
        while pool.cores < WORKERS:
            pool.step(nothing())
        yield pool
    finally:
        ray.shutdown()
        cluster.shutdown()


def main(folder, names):
    costs = record_all(folder)
    print(f"{1 / costs['game']:,.0f} games a second; a shard's set-up, {costs['shard']:.4f} s")
    print(
        f"an expansion, {total(costs['expand']):.3f} s; a sample's fit, {sum(costs['fit']):.1e} s"
    )

    def show(name, how, cores, times):
        work, seconds = work_of(folder, *WORK[name][:3]), statistics.median(times)
        shares = ", ".join(f"{work / cores / one:.1%}" for one in sorted(times))
        print(f"{name}, {how}: {work:,.1f} s of work in {seconds:.2f} s on {cores}: {shares}")

    with loopback_pool() as pool:
        simulated = Replaying(pool)
        for _ in range(2):  # the actors import their code
            simulated.time(folder, *WORK["launch"][:3])
        simulated.time(folder, "static", 1, 8 if {"sweep", "design"} & set(names) else 0)
        simulated.tasks = simulated.overhead = 0
        for name in (name for name in names if name != "vast"):
            *terms, repeats = WORK[name]
            show(
                name, "simulated", WORKERS, [simulated.time(folder, *terms) for _ in range(repeats)]
            )
    task_seconds = simulated.overhead / simulated.tasks
    print(f"Ray cost the driver's loop {task_seconds * 1e3:.2f} ms a task")
    if "vast" in names:
        projected = Replaying(Projection(VAST, task_seconds))
        show("vast", "projected", VAST, [projected.time(folder, *WORK["vast"][:3])])


if __name__ == "__main__":
    with runtime.private_home() as home:
        os.environ.update(runtime.embedded_environment(home), RAY_TMPDIR=str(home))
        main(Path(sys.argv[1]).absolute(), sys.argv[2:] or list(WORK))
