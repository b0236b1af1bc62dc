"""How well the driver fills 64 workers, on real Ray actors on loopback nodes. Run it when idle.

    python -m tests.benchmarks.pool

A default run is played for real, and each kind of its work is timed on one core. The tasks then
only wait for that time (`waiting_tasks`), while the driver, the actors and Ray do all that they
would. Fits, expansions and files wait beside the workers' threads, so their time is added to the
workers'. Efficiency is the time of the games, fits and files, as a share of that sum.
"""

import contextlib
import functools
import os
import pickle
import tempfile
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from cluster import api
from cluster.execution import tasks
from cluster.execution.on_ray import runtime
from cluster.execution.placement import Placement
from cluster.runs import run
from cluster.store import results
from cluster.store.directory import Directory
from sim.leaves.classes import rack_classes
from sim.leaves.fitting import fit
from sim.leaves.model import expand
from sim.search.engine import engine_for
from sim.selfplay.shard import Extras, RackTables, SelfPlay
from tests.benchmarks import waiting_tasks
from tests.benchmarks.driver import grid
from tests.support.helpers import commit_in, search_in

WORKERS, NODES, TIMED_GAMES = 64, 4, 10_000


def timed(function, *args):
    """On its second call."""
    function(*args)
    began = time.perf_counter()
    return function(*args), time.perf_counter() - began


def measure(path):
    api.launch(out=path, workers=0)
    search, state = search_in(path), commit_in(path).state
    game, tiles, model = search.game, search.tiles, state.learner.model
    classes, final = rack_classes(game.words, tiles), search.measure(state.final.tally)
    tables, expanding = timed(expand, model, classes, tiles)
    batch = state.learner.batch("timed", state.final.values, 0, TIMED_GAMES, None, "static")
    selfplay = SelfPlay(engine_for(game), batch.conditions, RackTables(*tables))
    shard, playing = timed(selfplay.play_shard, range(TIMED_GAMES), Extras(samples=True))

    def files():
        leaves = results.leaves_file(game, model)
        return results.run_files(Directory(path).manifest(), search, state, leaves)

    made, making = timed(files)
    return SimpleNamespace(
        game=playing / TIMED_GAMES,
        sample=timed(fit, model, shard.samples, classes, tiles, 0.1)[1] / len(shard.samples),
        expand=expanding,
        files=making,
        made=made,
        tally=state.final.tally.packed(),
        values=state.final.values,
        jacobian=state.belief.jacobian,
        drawn=np.array(final.drawn),
        units=(final.win_rate_per_point()[0], 1),
        bids=(final.bids("win"), final.bids("spread")),
    )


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
        pool = Pool(WORKERS, max_wait=600)
        while pool.cores < WORKERS:
            pool.wait()
        yield pool
    finally:
        ray.shutdown()
        cluster.shutdown()


def efficiency(folder, pool, work):
    """From its first task until it lets the workers go."""
    (log := folder / "waits").unlink(missing_ok=True)
    times, submit, began = [], pool.submit, time.process_time()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Placement, "executor", lambda _: contextlib.nullcontext(pool))
        patch.setattr(pool, "submit", lambda *a: times.append(time.monotonic()) or submit(*a))
        patch.setattr(pool, "dismiss", lambda: times.append(time.monotonic()))
        patch.setattr(tasks, "play", functools.partial(waiting_tasks.play, folder))
        patch.setattr(tasks, "fit", functools.partial(waiting_tasks.fit, folder))
        patch.setattr(run, "leaves_file", functools.partial(waiting_tasks.leaves_file, folder))
        patch.setattr(run, "_cell_files", functools.partial(waiting_tasks.cell_files, folder))
        assert not work().has_failures
    waits, seconds = Counter(), times[-1] - times[0]
    for kind, waited in map(str.split, log.read_text().splitlines()):
        waits[kind] += float(waited)
    needed, held = (
        waits.total() - waits["expand"],
        WORKERS * seconds + waits.total() - waits["games"],
    )
    driver = time.process_time() - began
    return (
        f"{needed:,.0f} s of work in {seconds:.1f} s, {needed / held:.1%} efficient, "
        f"{needed / driver:.0f} s for each of the driver's"
    )


def main(folder):
    real = measure(folder / "real")
    (folder / "measured").write_bytes(pickle.dumps(real))
    print(f"{1 / real.game:,.0f} games a second on one core")
    works = {
        "the default launch, to warm the actors": lambda: api.launch(out=folder / "first"),
        "launch --tolerance 0.1": lambda: api.launch(tolerance=0.1, out=folder / "tight"),
        "20 cells at 0.25": lambda: api.sweep(
            grid(folder, 20, tolerance=0.25), out=folder / "grid"
        ),
        "100 default cells": lambda: api.sweep(grid(folder, 100), out=folder / "default"),
    }
    with loopback_pool() as pool:
        for name, work in works.items():
            print(f"{name}: {efficiency(folder, pool, work)}", flush=True)


if __name__ == "__main__":
    with runtime.private_home() as home, tempfile.TemporaryDirectory() as scratch:
        os.environ.update(runtime.embedded_environment(home), RAY_TMPDIR=str(home))
        main(Path(scratch))
