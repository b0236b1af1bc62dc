"""The driver's own costs, measured in a real run, and what they imply for large pools.

Run it on an idle machine: python -m tests.benchmark_driver
"""

import heapq
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from analysis.batches import Learner
from analysis.experiments.study import Study
from analysis.settings import Settings
from cluster.execution import actor, jobs
from cluster.execution.actor import Worker
from cluster.execution.driver import Driver
from cluster.execution.placement import Placement
from cluster.measure import benchmark
from cluster.progress import Progress
from cluster.store.run import RunDirectory
from cluster.studies.run import Run
from sim.selfplay.shard import Extras, RackTables, SelfPlay

spent, calls = defaultdict(float), defaultdict(int)


def timed(owner, name):
    """Count this thread's CPU time in a method, so that waiting is left out."""
    method = getattr(owner, name)

    def wrapper(*args):
        began = time.thread_time()
        try:
            return method(*args)
        finally:
            spent[name] += time.thread_time() - began
            calls[name] += 1

    setattr(owner, name, wrapper)


def measure():
    settings = Settings(iterations=2, games=30_000)
    game = settings.load()
    setup, worker = jobs.game_tables(game), Worker()
    learner = Learner.untrained(game.rules.tiles.kinds)
    for owner, name in ((actor, "expand"), (actor, "fit")):
        for _ in range(2):  # the first call loads the kernels
            tables = RackTables(*actor.expand(worker, setup, learner.model))
            selfplay = SelfPlay(
                worker.engine(setup), learner.conditions(game.values, 0, ""), tables
            )
            samples = selfplay.play_shard(range(4000), Extras(samples=True)).samples
            args = (samples, 1.0) if name == "fit" else ()
            began = time.perf_counter()
            getattr(owner, name)(worker, setup, learner.model, *args)
            spent[name] = time.perf_counter() - began
    costs = {"expand": spent["expand"], "fit": spent["fit"] / 4000}
    costs["game"] = 1 / benchmark(game, 8000)["games_per_second"]
    with tempfile.TemporaryDirectory() as folder, Placement().executor() as pool:
        for owner, name in (
            (Driver, "_step"),
            (Study, "advance"),
            (Run, "announce"),
            (Run, "move_to"),
            (Run, "commit"),
            (jobs.Job, "_add"),
            (jobs.Job, "_gather_rack_tables"),
            (type(pool), "share"),
        ):
            timed(owner, name)
        (directory := RunDirectory(Path(folder))).create(settings, game)
        Driver(pool, Progress()).drive([Run(directory)])
    steps = "advance", "announce", "move_to", "_gather_rack_tables", "share"
    between = sum(spent[name] for name in steps)
    costs["batch"] = between / calls["advance"]
    costs["shard"] = (spent["_step"] - between) / calls["_add"]
    return costs, learner


def efficiency(costs, learner, games, workers):
    """One iteration, simulated: shards go to the first free actor, through one driver."""
    batch = learner.learning(learner.batch("", (), 0, games, None))
    free, driver, start, sampled = [0.0] * workers, 0.0, 0, 0.0
    while start < games:
        size = jobs.shard_size(batch, start)
        driver += costs["shard"]
        end = max(heapq.heappop(free), driver) + size * costs["game"]
        heapq.heappush(free, end)
        sampled = max(sampled, end) if start < batch.sampled else sampled
        start += size
    # The fit waits behind one shard at worst, and the next tables wait for the fit.
    fitted = sampled + jobs.shard_size(batch, 0) * costs["game"] + batch.sampled * costs["fit"]
    seconds = max(*free, fitted) + costs["batch"] + costs["expand"]
    return games * costs["game"] / workers / seconds


if __name__ == "__main__":
    measured, players = measure()
    for what, seconds in measured.items():
        print(f"{what}: {seconds * 1000:.3f} ms")
    for size in (180_000, 1_200_000, 5_000_000, 30_000_000):
        shares = (f"{efficiency(measured, players, size, n):.0%} at {n}" for n in (2, 64, 1024))
        print(f"projection for an iteration of {size:,} games:", ", ".join(shares))
