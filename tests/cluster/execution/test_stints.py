"""Experiments that actors drive by themselves end just as those that the driver does."""

import json
import random

import numpy as np
import pytest

from cluster import api
from cluster.execution.active import ActiveExperiment
from cluster.execution.actor import Worker
from cluster.execution.stints import stint_of
from cluster.execution.tables import Tables
from cluster.store.checkpoint import Checkpoint, pack
from sim.cache import read_arrays
from sim.selfplay.shard import SelfPlay
from tests.support.helpers import (
    BRIEF_SETTINGS,
    actors,
    assert_same_results,
    finish,
    read_until,
    search_in,
    simctl_json,
    spawn,
)


class Lines(list):
    finished = list.append


@pytest.mark.parametrize(("threads", "seconds"), [(1, 60), (3, 60), (8, 1e-6)])
def test_stints_of_any_length_play_each_game_once(finished, threads, seconds, monkeypatch, save):
    search, played, play = search_in(finished), [], SelfPlay.play_shard

    def counted(self, games, extras):
        played.append(len(games))
        return play(self, games, extras)

    monkeypatch.setattr(SelfPlay, "play_shard", counted)
    (active := ActiveExperiment(search, search.start(), name="cell")).begin(Tables())
    worker, chance, lines, amid = Worker(), random.Random(threads), Lines(), 0
    while not active.is_done:
        assert active.is_at_rest
        task = stint_of(active, threads, chance.choice([1, 900, 5000]), seconds)
        task.deliver(worker.serve(threads, task.function, *task.args)[0])
        active.tend(lines)
        amid += bool(active.job and active.job.arrived)
    worker.crew.resize(0)
    assert amid  # some ended within a batch
    assert sum(played) == active.new_games == active.state.total_games
    assert lines[0].startswith("cell warm-up 1: 2,000 games, error")
    ours = read_arrays(save(pack(Checkpoint(active.state))))
    np.testing.assert_equal(ours, read_arrays(finished / "state.npz"))


def test_a_stint_that_has_done_its_work_goes_on_to_a_large_fit(finished, monkeypatch):
    monkeypatch.setattr("cluster.execution.jobs._CARRIED_BYTES", 0)
    search = search_in(finished)
    (active := ActiveExperiment(search, search.start(), name="cell")).begin(Tables())
    task = stint_of(active, 1, 1, 60)
    task.deliver(Worker().work(task.function, *task.args))
    active.tend(Lines())
    assert active.state.progress > 0
    assert not active.job.played.samples
    assert active.state_work == search.work_left(active.state)


def grid(save, cells):
    """Every cell is `helpers.BRIEF`, with a limit that it does not reach."""
    lines = [f"{name} = {str(value)!r}" for name, value in BRIEF_SETTINGS.items()]
    lines += ["[grid]", f"iterations = {[*range(40, 40 + cells)]}"]
    return save("\n".join(lines), "sweep.toml")


def assert_all_like(run, sweep, count):
    cells = list((sweep / "cells").iterdir())
    assert len(cells) == count
    for cell in cells:
        assert_same_results(run, cell)


@pytest.mark.slow
def test_a_sweep_outlives_its_actors_its_nodes_and_its_driver(nodes, undisturbed, tmp_path, save):
    out, where = tmp_path / "out", ("--address", nodes.address)
    driver = spawn("sweep", grid(save, 9), *where, "--out", out)
    read_until(driver, "bingos a player")
    actors()[0].kill()
    read_until(driver, "lost an actor")
    nodes.resize(1)
    read_until(driver, "bingos a player")
    driver.kill()
    driver.communicate()
    nodes.resize(2)
    finish(spawn("resume", out, *where))
    assert_all_like(undisturbed, out, 9)


@pytest.mark.slow
@pytest.mark.usefixtures("cluster")
def test_a_sweep_that_runs_out_of_time_keeps_its_stints(undisturbed, tmp_path, save):
    out = api.sweep(grid(save, 2), out=tmp_path / "out", max_time="0.1s", workers=1).path
    assert simctl_json("status", out)["state"] == "stopped"
    api.resume(out, max_time="1h", workers=1)
    assert_all_like(undisturbed, out, 2)


@pytest.mark.slow
def test_sixty_four_workers_give_the_same_results(nodes, undisturbed, tmp_path, save):
    """Eight actors on four nodes. The sweep begins in stints, and the driver ends it."""
    nodes.resize(0)
    nodes.resize(4, cpus=16)
    try:
        driver = spawn("sweep", grid(save, 10), "--address", nodes.address, "--out", tmp_path / "s")
        read_until(driver, "Using 64 workers")
        finish(driver)
    finally:
        nodes.resize(0)
    assert json.loads((tmp_path / "s" / "status.json").read_text())["state"] == "finished"
    assert_all_like(undisturbed, tmp_path / "s", 10)
