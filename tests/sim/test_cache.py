import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

from cluster import api
from sim import cache, cache_pruning
from tests.support.helpers import SMALL_GAME, python

DAY = 24 * 3600


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path)
    return tmp_path


def table(name, size=1):
    return cache.cached(name, lambda: {"table": np.zeros(size, np.uint8)})


def age(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)


def test_a_read_only_cache_is_used_and_nothing_is_left_behind(tmp_path):
    """The tests may run as root, who can write anywhere. So every write is made to fail."""
    signature = api.bench(games=5, **SMALL_GAME)["signature"]
    script = """
import errno, os, sys
from sim import cache
def refuse(*args, **more): raise OSError(errno.EROFS, "read-only")
def write(path, data, real=cache.write_atomically):
    (refuse if cache.cache_root() in path.parents else real)(path, data)
os.access, os.utime, cache.write_atomically = lambda *args: False, refuse, write
from cluster import api
print(api.bench(games=5, tiles=sys.argv[1], board=sys.argv[2], progress=True)["signature"])
print(len(api.prob(3, lexicon=["cat", "dog"])["words"]))
"""
    out, err = python(script, *SMALL_GAME.values(), env=os.environ | {"TMPDIR": str(tmp_path)})
    assert out.split() == [signature, "2"]
    assert "Compiling" not in err
    assert "Building" not in err
    assert not list(tmp_path.iterdir())


def test_what_the_cache_cannot_take_is_built_once(root):
    shutil.rmtree(root)
    assert table("words") is table("words")


def test_what_has_long_been_unused_goes_and_the_users_files_stay(root):
    table("old"), table("used")
    (kernels := root / f"kernels-{'0' * 16}").mkdir()
    for path in (kernels / "code.npz", root / "notes.txt", root / "mine-1.npz"):
        path.touch()
    for path in root.iterdir():
        age(path, 31)
    table("used"), table("new")
    assert {path.name.partition("-")[0] for path in root.iterdir()} == {
        *("used", "new", "notes.txt", "mine")
    }


def test_the_least_recently_used_goes_when_it_is_full(root, monkeypatch):
    monkeypatch.setattr(cache_pruning, "_MOST_BYTES", 25_000)
    for days, name in enumerate("abc", 1):
        table(name, 10_000)
        age(*root.glob(f"{name}-*"), days)
    table("d")
    assert sorted(path.name[0] for path in root.iterdir()) == ["a", "b", "d"]


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path, monkeypatch):
    """As on Windows."""
    refusals, replace = [PermissionError()] * 3, Path.replace

    def reluctant(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", reluctant)
    cache.write_atomically(tmp_path / "status", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]
