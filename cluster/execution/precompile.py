"""Compiling a run's kernels on two cores, on a machine's first run.

A process of its own compiles the turn loop, which is half of the work. The driver meanwhile builds
its tables, and then compiles the rest while Ray starts. An actor that needs a kernel before it is
ready waits for it (`sim.jit.kernel_cache`), and if its compiler fails, compiles it itself.
"""

import contextlib
import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from typing import Any

import numba
import numpy as np

from cluster import HOME
from cluster.execution.allowance import usable_cpus
from cluster.execution.tables import build_tables
from sim.cache import CACHE_VARIABLE, cache_root, can_cache
from sim.constants import RACK_SIZE
from sim.game import Game
from sim.jit import KERNEL_CACHE
from sim.leaves.fitting import fit
from sim.leaves.model import RackModel, expand
from sim.leaves.samples import SAMPLE
from sim.players.humanlike import CarelessPlayer
from sim.players.static import StaticPlayer
from sim.rules.tiles import TileSet
from sim.selfplay.loop import play_games
from sim.shape import Shape

_LOOP_ARGUMENTS = (0, 0, 0, 0), 0, 0


@contextlib.contextmanager
def precompiling(game: Game) -> Iterator[None]:
    shape = game.rules.shape
    is_compiled = any(KERNEL_CACHE.glob(f"*.{shape.of(play_games).__name__}-*.npz"))
    if is_compiled or usable_cpus() < 2 or not can_cache():
        yield
        return
    path = os.pathsep.join([str(HOME), *sys.path])  # a user's `sim` may lie on the rest
    settings = {CACHE_VARIABLE: str(cache_root()), "PYTHONPATH": path}
    with contextlib.ExitStack() as stack:
        thread = ThreadPoolExecutor(1)
        stack.callback(thread.shutdown, cancel_futures=True)
        process = subprocess.Popen(
            [sys.executable, "-P", __file__, *map(str, astuple(shape))],
            env=os.environ | settings,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        stack.callback(stack.enter_context(process).kill)
        build_tables(game)
        for step in OTHER_STEPS:
            thread.submit(step, shape)
        yield


def compile_loop(shape: Shape) -> None:
    loop: Any = shape.of(play_games)
    loop.compile(tuple(map(numba.typeof, _LOOP_ARGUMENTS)))


def _compile_learning(_: Shape) -> None:
    tiles = TileSet(("A",), ("a",), ("A",), (3 * RACK_SIZE, 0), (1, 0))  # the least set will do
    model, classes = RackModel.untrained(tiles.kinds), np.zeros(RACK_SIZE + 1, np.uint8)
    expand(fit(model, np.ones(1, SAMPLE), classes, tiles, 1.0), classes, tiles)


# In the order in which a run needs them. The last player is of its closing matches.
OTHER_STEPS = StaticPlayer.locate, _compile_learning, CarelessPlayer.locate

if __name__ == "__main__":
    gc.disable()  # it would search all that numba keeps, and this process soon ends
    compile_loop(Shape(*map(int, sys.argv[1:])))
