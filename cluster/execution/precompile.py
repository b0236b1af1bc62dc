"""Compiling most of a run's kernels in a process of their own, on a machine's first run.

The driver meanwhile builds its tables and starts Ray. An actor that needs a kernel before it is
ready waits for it (`sim.jit.kernel_cache`), and if this process fails, compiles it itself.
"""

import contextlib
import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import astuple
from typing import Any

import numba
import numpy as np

from cluster import HOME
from cluster.execution.allowance import usable_cpus
from sim.cache import CACHE_VARIABLE, cache_root, can_cache
from sim.constants import RACK_SIZE
from sim.jit import KERNEL_CACHE
from sim.leaves.fitting import fit
from sim.leaves.model import RackModel, expand
from sim.leaves.samples import SAMPLE
from sim.players.humanlike import CarelessPlayer
from sim.rules.tiles import TileSet
from sim.selfplay.loop import play_games
from sim.shape import Shape

_LOOP_ARGUMENTS = (0, 0, 0, 0), 0, 0


@contextlib.contextmanager
def precompiling(shape: Shape) -> Iterator[None]:
    is_compiled = any(KERNEL_CACHE.glob(f"*.{shape.of(play_games).__name__}-*.npz"))
    if is_compiled or usable_cpus() < 2 or not can_cache():
        yield
        return
    path = os.pathsep.join([str(HOME), *sys.path])  # a user's `sim` may lie on the rest
    settings = {CACHE_VARIABLE: str(cache_root()), "PYTHONPATH": path}
    with subprocess.Popen(
        [sys.executable, "-P", __file__, *map(str, astuple(shape))],
        env=os.environ | settings,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        try:
            yield
        finally:
            process.kill()


def main(shape: Shape) -> None:
    """The search is left to the first worker, which asks for it first."""
    loop: Any = shape.of(play_games)
    loop.compile(tuple(map(numba.typeof, _LOOP_ARGUMENTS)))
    tiles = TileSet(("A",), ("a",), ("A",), (3 * RACK_SIZE, 0), (1, 0))  # the least set will do
    model, classes = RackModel.untrained(tiles.kinds), np.zeros(RACK_SIZE + 1, np.uint8)
    expand(fit(model, np.ones(1, SAMPLE), classes, tiles, 1.0), classes, tiles)
    CarelessPlayer.locate(shape)  # of the closing matches


if __name__ == "__main__":
    gc.disable()  # it would search all that numba keeps, and this process soon ends
    main(Shape(*map(int, sys.argv[1:])))
