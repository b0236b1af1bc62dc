"""A large pool on a small machine. Run it when that is idle, with 200 MB of memory for each actor.

    python -m tests.benchmarks.pool [--actors 64] [--tolerance 1]

A launch is first played in this process, and every task's time and result are kept. It is then

    simulated   on real actors on loopback nodes, where each task only waits for its time. The costs
                of Ray and of the driver are real, but they all fall on this machine's few cores
    projected   for actors with a core each, on a made-up clock. The driver's work is real, and it
                pays for each task what Ray cost it in the simulation. The network is left out
"""

import argparse
import heapq
import itertools
import os
import pickle
import tempfile
import time
from pathlib import Path

from analysis.options.run import RunSettings
from cluster import api
from cluster.console.progress import Progress
from cluster.execution.driver import Driver
from cluster.execution.local import LocalExecutor
from cluster.execution.on_ray import runtime
from cluster.execution.tasks import next_task
from cluster.runs.run import Run, lay_out
from cluster.store.directory import Directory
from cluster.store.inputs import plan_of
from tests.support.helpers import game_with
from tests.support.recorded_tasks import SPARE, Keeping, Kept

ACTORS_PER_NODE, LAUNCHES = 16, 3


class Launcher:
    """A driver's executor, which wraps each task's function and hands it to another."""

    def __init__(self, executor, wrapper, folder):
        self.executor, self.wrapper, self.folder = executor, wrapper, str(folder)
        self.driver = Driver(self, Progress())
        self.setup = self.driver._setup(game_with())  # held, so that only a first launch sends it

    def __getattr__(self, name):
        return getattr(self.executor, name)

    def step(self, sources):
        self.sources = sources
        self.executor.step([self])

    def next_task(self):
        if task := next_task(self.sources):
            task.function, self.tasks = self.wrapper(task.function, self.folder), self.tasks + 1
        return task

    def times(self):
        return getattr(self.executor, "now", time.perf_counter)(), time.process_time()

    def dismiss(self):
        self.ended = self.times()

    def launch(self, tolerance):
        """The seconds until its last batch was in, and those that the driver worked."""
        with tempfile.TemporaryDirectory() as folder:
            lay_out(
                directory := Directory(Path(folder)),
                plan_of("run", RunSettings(tolerance=tolerance)),
            )
            self.run, self.tasks, began = Run(directory), 0, self.times()
            self.driver.drive([self.run])
        if self.run.failure:
            raise self.run.failure
        return self.ended[0] - began[0], self.ended[1] - began[1]


class Projection:
    """An executor whose actors are only the times at which they come free. As in `Pool`, each
    has up to two tasks, but none that may lapse is queued."""

    def __init__(self, actors, task_seconds):
        self.ready, self.task_seconds, self.held = actors, task_seconds, None
        self.free, self.running, self.order, self.skipped = [0.0] * actors, [], itertools.count(), 0

    def now(self):
        return time.perf_counter() + self.skipped

    def share(self, value):
        return value

    def next_task(self, sources):
        held, self.held = self.held, None
        return held if held and not held.is_settled else next_task(sources)

    def step(self, sources):
        while len(self.running) < 2 * self.ready and (task := self.next_task(sources)):
            if task.may_lapse and len(self.running) >= self.ready:
                self.held = task
                break
            seconds, result = task.function.seconds_and_result(task.args)
            self.skipped += self.task_seconds
            end = max(heapq.heappop(self.free), self.now()) + seconds
            heapq.heappush(self.free, end)
            heapq.heappush(self.running, (end, next(self.order), task, result))
        self.skipped += max(0, self.running[0][0] - self.now())
        while self.running and self.running[0][0] <= self.now():
            *_, task, result = heapq.heappop(self.running)
            if not task.is_settled:
                task.deliver(result)


def simulate(folder, actors, tolerance):
    """The median launch, after one in which the actors start up. Also its tasks."""
    import ray
    from ray.cluster_utils import Cluster

    from cluster.execution.on_ray.pool import Pool

    cluster = Cluster()
    try:
        for first in range(-ACTORS_PER_NODE, actors, ACTORS_PER_NODE):  # the head has no actor
            cpus = min(ACTORS_PER_NODE, actors - first) * (first >= 0)
            cluster.add_node(num_cpus=cpus, include_dashboard=False, object_store_memory=600 << 20)
        ray.init(address=cluster.address, log_to_driver=False)
        pool = Pool(actors, max_wait=600)
        while pool.ready < actors:
            pool.step([])
        launcher = Launcher(pool, Kept, folder)
        launches = [(*launcher.launch(tolerance), launcher.tasks) for _ in range(1 + LAUNCHES)]
        return sorted(launches[1:])[LAUNCHES // 2]
    finally:
        ray.shutdown()
        cluster.shutdown()


def main(folder, actors, tolerance):
    api.evaluate(games=2, workers=0)  # compiles or loads the kernels
    (launcher := Launcher(LocalExecutor(), Keeping, folder)).launch(tolerance)
    work = sum(pickle.loads(p.read_bytes())[0] for p in folder.iterdir() if p.name != SPARE)
    print(f"{launcher.run.games:,} games, in {launcher.tasks:,} tasks of {work:.1f} s in all")

    def show(how, count, seconds):
        print(f"{how}, {count} actors: {seconds:.2f} s, {work / count / seconds:.1%} efficient")

    seconds, driver_seconds, tasks = simulate(folder, actors, tolerance)
    show("simulated", actors, seconds)
    without_ray = Launcher(Projection(actors, 0), Kept, folder).launch(tolerance)[1]
    task_seconds = (driver_seconds - without_ray) / tasks
    print(
        f"the driver worked {driver_seconds:.2f} s; Ray cost it {task_seconds * 1e3:.2f} ms a task"
    )
    for count in (8, 16, 64, 1024):
        launcher = Launcher(Projection(count, task_seconds), Kept, folder)
        show("projected", count, launcher.launch(tolerance)[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--actors", type=int, default=64)
    parser.add_argument("--tolerance", type=float, default=1)
    options = parser.parse_args()
    with runtime.private_home() as home, tempfile.TemporaryDirectory() as scratch:
        os.environ.update(runtime.embedded_environment(home), RAY_TMPDIR=str(home))
        main(Path(scratch), options.actors, options.tolerance)
