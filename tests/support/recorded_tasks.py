"""Tasks that are played once and then only waited for (`benchmark_pool`). Actors import this."""

import pickle
import time
from dataclasses import dataclass, replace
from pathlib import Path

from cluster.execution import actor
from sim.cache import digest
from sim.leaves.model import RackModel
from sim.selfplay.shard import Conditions

SPARE = "spare"  # the file of any one shard


@dataclass(frozen=True)
class Kept:
    """Stands in for a task's function: it takes as long, and returns the same."""

    function: object
    folder: str

    def path(self, args):
        parts = [self.function.__name__]
        parts += [digest(arg.weights[:64]) for arg in args if isinstance(arg, RackModel)]
        parts += [arg.stream for arg in args if isinstance(arg, Conditions)]
        parts += [repr(arg) for arg in args if isinstance(arg, range)]
        return Path(self.folder, digest(*parts))

    def seconds_and_result(self, args):
        if (path := self.path(args)).exists():
            return pickle.loads(path.read_bytes())
        # A shard past the look that ended its check. Its result counts for nothing.
        assert self.function is actor.play_shard
        seconds, result = pickle.loads(Path(self.folder, SPARE).read_bytes())
        games = next(arg for arg in args if isinstance(arg, range))
        return seconds * len(games) / len(result.games), replace(result, games=games)

    def __call__(self, worker, *args):
        began, (seconds, result) = time.perf_counter(), self.seconds_and_result(args)
        time.sleep(max(0, began + seconds - time.perf_counter()))
        return result


class Keeping(Kept):
    """Really runs the task."""

    def __call__(self, worker, *args):
        began, result = time.perf_counter(), self.function(worker, *args)
        kept = pickle.dumps((time.perf_counter() - began, result))
        self.path(args).write_bytes(kept)
        if self.function is actor.play_shard and not len(result.samples):
            Path(self.folder, SPARE).write_bytes(kept)
        return result
