"""Tasks that only wait for their measured time, and return recorded results (`benchmarks.pool`).

Actors import this. Their threads, queues and caches are real: just the kernels are left out.
"""

import contextlib
import functools
import pickle
import random
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cluster.execution import actor, task_functions
from sim.cache import digest
from sim.leaves import fitting
from sim.leaves.model import RackModel
from sim.leaves.samples import SAMPLE
from sim.selfplay.shard import ShardResult
from sim.selfplay.tally import Tally

SAMPLES_PER_GAME = 20
_INTERPRETER = threading.Lock()  # stands for the interpreter's own


class Clock:
    """How time passes: a kernel's, that of Python code which `share`s the interpreter with other
    threads, and that of a few lines which `hold` it."""

    wait = share = time.sleep

    @staticmethod
    def hold(seconds):
        with _INTERPRETER:
            time.sleep(seconds)


class Record:
    """A folder of what one piece of work's batches gave. Its parent has the measured costs."""

    def __init__(self, folder):
        self.folder = Path(folder)

    def keep(self, value, *key):
        self.folder.mkdir(exist_ok=True)
        (self.folder / digest(*map(repr, key))).write_bytes(pickle.dumps(value))

    @functools.cache  # noqa: B019
    def get(self, *key):
        """That of the longest beginning of the key that was kept."""
        path = self.folder / digest(*map(repr, key))
        return pickle.loads(path.read_bytes()) if path.exists() else self.get(*key[:-1])

    def keep_games(self, tally, seed, stream, values):
        for key in ((stream, tuple(map(float, values))), (stream,), ()):
            self.keep(tally, "games", seed, *key)


class Replay:
    def __init__(self, folder):
        self.record, self.costs = Record(folder), Record(Path(folder).parent).get("costs")

    def selfplay(self, engine, conditions, tables, rival):
        self_play = type("SelfPlay", (), {})()
        self_play.play_shard = functools.partial(self.play_shard, conditions, tables.rival is None)
        return self_play

    def play_shard(self, conditions, has_bids, games, extras):
        key, count = (conditions.seed, conditions.stream, conditions.values), len(games)
        whole = self.record.get("games", *key)
        Clock.hold(self.costs["shard"])
        kind = "game" if has_bids else conditions.players[1]
        luck = random.Random(games.start).gauss(0, self.costs["game_sd"] / count**0.5)
        Clock.wait(self.costs[kind] * count * max(0.0, 1 + luck))
        tally = Tally(whole.flat * (count / whole.games))
        tally.sums["games"] = count
        samples = np.zeros(count * SAMPLES_PER_GAME * extras.samples, SAMPLE)
        return ShardResult(games, tally, samples, None, ())

    def expand(self, model, classes, tiles, each):
        for alone, pieces in self.costs["expand"] if model.weights.any() else ():
            Clock.wait(alone)
            list(each(Clock.wait, pieces))
        return np.zeros(1), np.zeros(1)

    def fit(self, model, samples, classes, tiles, forgetting, each):
        """Its model is new, so that no cache has its leaves."""

        def listed(part):
            Clock.wait(self.costs["listing"] * len(part))

        for part, _ in fitting.listed_ahead(listed, len(samples), each):
            Clock.wait(self.costs["learning"] * len(part))
        return RackModel(model.weights + np.float32(random.random()), model.doubts)

    def recorded(self, *key):
        probes, result = self.record.get(*key)
        Clock.share(probes * self.costs["probe"])
        return result

    def file(self, worker, name):
        """An actor draws one chart at a time (`analysis.report.charts`)."""
        drawing = vars(worker).setdefault("drawing", threading.Lock())
        with contextlib.nullcontext() if name == "run_result" else drawing:
            return self.recorded("files", name)


@functools.lru_cache(1)
def replaying(folder):
    """From now on, this process plays no real game."""
    replay = Replay(folder)
    task_functions.SelfPlay, actor.expand = replay.selfplay, replay.expand
    fitting.fit, actor.Engine = replay.fit, lambda *terms: None
    return replay


def reading_key(read):
    _, part, number, *_ = read.args
    return "reading", number, part


@dataclass(frozen=True)
class Replayed:
    """Stands in for a task's function."""

    function: object
    folder: str

    def __call__(self, worker, *args):
        replay = replaying(self.folder)
        if self.function is task_functions.calculate:
            return replay.recorded(*reading_key(args[0]))
        if self.function is task_functions.fit_and_read:
            task_functions.fit(worker, *args[1:])
            return replay.recorded(*reading_key(args[0]))
        if self.function is task_functions.interpret:
            name = getattr(args[0], "func", args[0]).__name__
            return actor.Errand(functools.partial(replay.file, worker, name))
        if self.function.__name__ == "_leaves_file":
            task_functions.leave_table(worker, *args[:2], args[2].tiles)
            return replay.recorded("files", "leaves_file")
        if self.function is task_functions.leave_table:
            self.function(worker, *args)
            return replay.record.get("leaves")
        return self.function(worker, *args)
