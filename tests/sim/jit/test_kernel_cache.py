import contextlib
import os
import resource
import shutil

import numba
import numpy as np

from cluster.execution import endgames
from sim.game import load_game
from sim.jit.stored import StoredKernel
from tests.support.helpers import ROOT, SMALL_GAME, python


def test_the_kernels_key_covers_every_source_file_and_numbas_settings(tmp_path):
    shutil.copytree(ROOT / "sim", tmp_path / "sim", ignore=shutil.ignore_patterns("data", "*.pyc"))
    script = """
import os, pathlib, sim.cache, sim.jit
assert pathlib.Path(sim.__file__).is_relative_to(pathlib.Path.cwd())
paths, keys = list(pathlib.Path("sim").rglob("*.py")), {sim.jit._kernel_key()}
for path in paths:
    path.write_bytes(path.read_bytes() + b"#")
    sim.cache.source_digest.cache_clear()
    keys.add(sim.jit._kernel_key())
os.environ["NUMBA_OPT"] = "1"
print(len(keys | {sim.jit._kernel_key()}) - len(paths))
"""
    assert python(script, cwd=tmp_path, env=os.environ)[0] == "2\n"


def test_the_kernels_that_are_compiled_ahead_are_those_that_games_use(tmp_path):
    """In an empty cache: any other would supply them as games had compiled them."""
    script = """
from cluster import api
from cluster.execution import precompile
from tests.support.helpers import SMALL_GAME
precompile.main()
api.bench(games=1, **SMALL_GAME)
print([len(k.overloads) for k in (precompile.play_games, precompile.StaticPlayer.choose)])
"""
    assert python(script, env=os.environ | {"SIMCTL_CACHE_DIR": str(tmp_path)})[0] == "[1, 1]\n"


def total(numbers):
    found = 0
    for number in numbers:
        found += number
    return found


def stored_total(folder):
    """A new dispatcher knows no more than a new process would."""
    dispatcher = numba.njit(total)
    StoredKernel(folder, dispatcher)
    assert dispatcher(np.arange(5)) == 10
    return bool(dispatcher.stats.cache_hits)


def test_damaged_machine_code_is_never_run(tmp_path):
    assert [stored_total(tmp_path), stored_total(tmp_path)] == [False, True]
    [path] = tmp_path.glob("*.npz")
    whole = path.read_bytes()
    code = whole.index(b"\x7fELF") + 64
    for damaged in (b"", whole[:-30], whole[:code] + b"\xcc" * 64 + whole[code + 64 :]):
        path.write_bytes(damaged)
        assert [stored_total(tmp_path), stored_total(tmp_path)] == [False, True]


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    assert not stored_total(tmp_path / "file" / "kernels")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))  # as on a full disk
    try:
        assert [stored_total(tmp_path), stored_total(tmp_path)] == [False, False]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_damage_cannot_change_a_remembered_endgame(tmp_path, monkeypatch):
    monkeypatch.setattr(endgames, "cache_root", lambda: tmp_path)
    game, results = load_game(**SMALL_GAME), {"a": -1, "b": 0, "c": 1}

    def remembered():
        with contextlib.closing(endgames._Memory(game)) as memory:
            known = {cgp: memory.get(cgp) for cgp in results}
            for cgp, result in results.items():
                memory.add(cgp, result)
            return known

    assert [remembered(), remembered()] == [dict.fromkeys(results), results]
    [path] = tmp_path.iterdir()
    whole = path.read_bytes()
    for place in np.flatnonzero(np.frombuffer(whole, dtype=np.uint8))[::3]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x81]) + whole[place + 1 :])
        assert all(found in (None, results[cgp]) for cgp, found in remembered().items())
