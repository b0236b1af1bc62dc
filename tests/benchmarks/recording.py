"""The real work behind `pool`: what each kind of task costs, and what each batch gives."""

import contextlib
import functools
import statistics
import time

import pytest

from analysis.measure.skill import JUDGED
from analysis.play.batches import match_batch, unequal_match
from analysis.play.warm_up import WarmUp
from cluster import api
from cluster.execution.driver import conduct
from cluster.execution.jobs import Job
from cluster.execution.placement import Placement
from cluster.store.directory import Directory
from cluster.store.results import leaves_file, run_result
from sim.leaves.classes import rack_classes
from sim.leaves.fitting import fit
from sim.leaves.model import expand
from sim.search.engine import engine_for
from sim.selfplay.shard import Extras, RackTables, SelfPlay
from tests.benchmarks.virtual_time import probe
from tests.support.helpers import commit_in, search_in
from tests.support.recorded_tasks import Record, reading_key

_ROUNDS, _QUICKEST = 60, 11
SEEDS = 5  # of the default run, so that a sweep's cells differ as real ones do


def timed(function, *args):
    began, result = time.thread_time(), function(*args)
    return time.thread_time() - began, result


def in_probes(function, *args):
    """Its time as a multiple of a `probe`'s, which drifts as much, and its result."""
    before, (seconds, result) = probe(), timed(function, *args)
    return 2 * seconds / (before + probe()), result


def steps_of(function):
    """For each time that it offers pieces to other threads: its own time before, and theirs."""
    steps, began = [], time.thread_time()

    def each(piece, items):
        nonlocal began
        alone, pieces = time.thread_time() - began, [timed(piece, item) for item in items]
        steps.append((alone, [seconds for seconds, _ in pieces]))
        began = time.thread_time()
        return (result for _, result in pieces)

    function(each)
    return [*steps, (time.thread_time() - began, [])]


def total(steps):
    return sum(alone + sum(pieces) for alone, pieces in steps)


def measure_costs(run):
    """In seconds, under the run's last values. All are timed in turn, many times, and the medians
    are of the rounds in which the machine was quickest. Quick games are the hardest to keep up
    with."""
    game, state = search_in(run).game, commit_in(run).state
    tiles, model, values = game.rules.tiles, state.learner.model, state.step.values
    classes, engine = rack_classes(game.words, tiles), engine_for(game)
    leaves, forecasts = expand(model, classes, tiles)
    batches = {
        "game": state.learner.batch("costs", values, 0, 1, None, "static"),
        "static": match_batch("costs", values, 0, 2, leaves, leaves, ("static",) * 2),
    }
    unequal = (unequal_match("costs", values, 0, 2, leaves, pair) for pair in JUDGED)
    batches |= {batch.conditions.players[1]: batch for batch in unequal}

    def play(kind, first, games):
        tables = RackTables(leaves, forecasts, batches[kind].rival)
        selfplay = SelfPlay(engine, batches[kind].conditions, tables)
        return selfplay.play_shard(range(first, first + games), Extras(samples=True))

    samples = play("game", 0, 12_000).samples

    def one_round(number):
        before, setting_up = probe(), [timed(play, "game", 0, 0)[0] for _ in range(9)]
        costs = {"shard": (shard := statistics.median(setting_up))}
        for kind in batches:
            play(kind, 0, 20)
            costs[kind] = (timed(play, kind, 200 * number, 200)[0] - shard) / 200
        pairs = [timed(play, "game", 2 * (50 * number + n), 2)[0] - shard for n in range(50)]
        costs["game_sd"] = statistics.stdev(pairs) / statistics.mean(pairs) * 2**0.5
        middle, steps = (
            probe(),
            steps_of(lambda each: fit(model, samples, classes, tiles, 0.1, each)),
        )
        learning = sum(alone for alone, _ in steps) / len(samples)
        costs |= {"listing": total(steps) / len(samples) - learning, "learning": learning}
        expansion = steps_of(lambda each: expand(model, classes, tiles, each))
        return costs | {"probe": statistics.mean([before, middle, probe()])}, expansion

    rounds = sorted(map(one_round, range(_ROUNDS)), key=lambda one: one[0]["probe"])[:_QUICKEST]
    costs = {key: statistics.median(one[key] for one, _ in rounds) for key in rounds[0][0]}
    return costs | {"expand": sorted((steps for _, steps in rounds), key=total)[_QUICKEST // 2]}


@contextlib.contextmanager
def keeping(record):
    """Every batch that the driver sees to its end. Yields those that were read."""
    withdraw, read = Job.withdraw, []

    def keep(job):
        if job.is_done:
            played, conditions = job.played, job.batch.conditions
            if job.batch.games:
                record.keep_games(
                    played.tally, conditions.seed, conditions.stream, conditions.values
                )
            if job.batch.read:
                read.append((job.batch.read, played))
        withdraw(job)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Job, "withdraw", keep)
        yield read


def record_games(run, record, tolerance, seed):
    """A run that has finished in that directory is not played again, but for its warm-up."""
    api.launch(out=run, resume=True, tolerance=tolerance, seed=seed)
    search, state = search_in(run), commit_in(run).state
    with keeping(record):
        conduct(WarmUp(search.game, seed, most_games=4000), Placement(workers=0))
    for number, played in enumerate(state.rounds, 1):
        stream = f"iteration {number}" + " (check)" * (played.purpose != "iteration")
        record.keep_games(played.tally, seed, stream, played.values)
    for name, tally in state.matches.items():
        record.keep(tally, "games", seed, name)


def record_files(run, record):
    search, state = search_in(run), commit_in(run).state
    classes, manifest = rack_classes(search.game.words, search.tiles), Directory(run).manifest()
    record.keep(leaves := expand(state.learner.model, classes, search.tiles)[0], "leaves")
    makers = [functools.partial(run_result, manifest, search, state)]
    makers += [functools.partial(leaves_file, search.game, leaves), *makers[0]().charts().values()]
    for make in makers:
        timings = sorted((in_probes(make) for _ in range(5)), key=lambda timing: timing[0])
        record.keep(timings[2], "files", make.func.__name__)


def record_design(out, record):
    with keeping(record) as read:
        api.design(out=out)
    for function, played in read:
        record.keep(in_probes(function, played.tally, played.fitted), *reading_key(function))


def record_all(folder):
    """What is there from before is kept."""
    for name, tolerance, seeds in (("static", 1, SEEDS), ("builtin", 0.25, 1)):
        if not (record := Record(folder / f"{name}.record")).folder.exists():
            for seed in range(seeds):
                record_games(folder / f"{name}{seed or ''}", record, tolerance, seed)
        record_files(folder / name, record)
    if not (folder / "design.record").exists():
        record_design(folder / "design", Record(folder / "design.record"))
    Record(folder).keep(costs := measure_costs(folder / "static"), "costs")
    return costs
