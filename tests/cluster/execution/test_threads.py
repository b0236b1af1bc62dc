"""An actor's threads, and sums that do not depend on how the shards were handed out."""

import itertools
import random
import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest

from cluster.execution.active import ActiveExperiment
from cluster.execution.actor import Worker
from cluster.execution.crew import Crew
from cluster.execution.jobs import Job
from cluster.execution.shard_groups import shards_of
from cluster.execution.tables import Tables
from cluster.execution.tasks import Room
from cluster.runs.run import Run
from cluster.store.directory import Directory
from cluster.store.results import leaves_file
from sim.selfplay.shard import Extras
from tests.support.helpers import commit_in, search_in


@pytest.fixture
def study(finished):
    search, state = search_in(finished), commit_in(finished).state
    batch = state.learner.batch("test", state.step.values, 0, 3000, None, "static")
    return search.game, replace(batch, sampled=1000, looks=(2000, 3000), forgetting=0.1)


def played(game, batch, threads, chance, earlier=None, games=None):
    """With tasks of any size, whose results arrive in any order."""
    job, worker = Job(Tables(), game, batch, earlier), Worker()

    def next_task():
        room = Room(chance.randint(1, 9), 0 if games else chance.choice([0, 300, 3000]))
        return job.next_calculation() or job.next_shards(room, chance.randint(1, 4), looks=2)

    while not job.is_done and job.arrived < (games or np.inf):
        tasks = list(itertools.islice(iter(next_task, None), 3))
        for task in chance.sample(tasks, len(tasks)):
            task.deliver(worker.serve(threads, task.function, *task.args)[0])
    worker.crew.resize(0)
    return job.played


@pytest.mark.parametrize("threads", [1, 3, 8])
def test_any_pool_gives_the_same_bits_even_after_a_commit(study, threads):
    expected, chance = played(*study, 0, random.Random(0)), random.Random(threads)
    earlier = played(*study, threads, chance, games=600)
    assert 0 < earlier.tally.games < expected.tally.games
    for ours in (played(*study, threads, chance), played(*study, threads, chance, earlier)):
        np.testing.assert_array_equal(ours.tally.flat, expected.tally.flat)
        np.testing.assert_array_equal(ours.fitted.weights, expected.fitted.weights)
        assert ours.tally.signature == expected.tally.signature


@pytest.mark.parametrize("games", [2, 2000, 19_322, 123_456, 2_000_000])
@pytest.mark.parametrize("rows", [False, True])
def test_shards_cover_each_game_once_from_any_group_on(study, games, rows):
    batch = replace(study[1], games=games, looks=(games // 2, games), extras=Extras(rows=rows))
    shards = list(shards_of(batch, 0))
    ends = [shard.games.stop for shard in shards]
    assert [shard.games.start for shard in shards] == [0, *ends[:-1]]
    assert {games // 2, games} <= {shard.games.stop for shard in shards if shard.is_last}
    assert ends[-1] == games
    middle = next(n for n in range(len(shards) // 2, len(shards)) if shards[n].is_last)
    assert list(shards_of(batch, ends[middle])) == shards[middle + 1 :]


def test_a_crew_has_just_so_many_threads_at_work():
    crew = Crew()
    for size in (4, 2):
        crew.resize(size)
        together = threading.Barrier(size, timeout=60)

        def meet(item, together=together):
            together.wait()
            return threading.get_ident()

        assert len(set(crew.map(meet, range(5 * size), crew.ticket()))) == size
    with pytest.raises(ZeroDivisionError):
        crew.run(lambda: 1 / 0)
    crew.resize(0)


def test_a_thread_that_wants_help_does_not_wait_for_a_busy_crew():
    (crew := Crew()).resize(2)
    released = threading.Event()
    busy = crew.map(released.wait, [60], crew.ticket())
    assert crew.run(lambda: list(crew.each(abs, [-1, -2, -3]))) == [1, 2, 3]
    released.set()
    assert list(busy) == [True]
    crew.resize(0)


def test_an_earlier_call_is_served_first_though_its_shards_come_later():
    (crew := Crew()).resize(1)
    released, done = threading.Event(), []
    busy, first, second = (crew.ticket() for _ in range(3))
    calls = [crew.map(released.wait, [60], busy)]
    calls += [crew.map(done.append, "cd", second), crew.map(done.append, "ab", first)]
    released.set()
    assert sum(len(list(call)) for call in calls) == 5
    assert "".join(done) == "abcd"
    crew.resize(0)


@pytest.mark.parametrize("passes", [True, False])
def test_the_leaves_that_are_fetched_during_a_check_are_kept_only_if_it_passes(
    finished, passes, tmp_path
):
    run, worker = Run(Directory(shutil.copytree(finished, tmp_path / "run"))), Worker()
    done = run.state
    run.state = replace(done, phase="search", step=replace(done.step, purpose="check"))
    ActiveExperiment.begin(run, Tables())
    task = run.early_task()
    task.deliver(early := worker.work(task.function, *task.args))
    assert run.early_task() is None
    later = done.learner if passes else replace(done.learner, model=done.learner.earlier)
    run.move_to(replace(done, learner=later))
    tasks = next(run.closing_tasks(), [])
    for task in tasks:
        task.deliver(worker.work(task.function, *task.args))
    run.finish()
    written = (tmp_path / "run" / "leaves.klv2").read_bytes()
    assert (written == leaves_file(run.experiment.game, early)) == passes == (not tasks)
    assert written == leaves_file(run.experiment.game, later.model)
