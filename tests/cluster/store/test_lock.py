"""One driver for each directory, on a file system that has no locks."""

import errno
import fcntl
import json
import os
import shutil
import time

import pytest

from cluster.store import lock
from cluster.store.directory import Directory
from tests.support.helpers import assert_same_results, python, simctl, simctl_json

KILLED = """
import errno, fcntl, os, pathlib, sys
from cluster.store.directory import Directory
def flock(*args): raise OSError(errno.ENOSYS, "no locks")
fcntl.flock = flock
with (directory := Directory(pathlib.Path(sys.argv[1]))).locked():
    directory.write_status({"state": "running"})
    os._exit(0)
"""


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK], ids=errno.errorcode.get)
def run(request, begun, tmp_path, monkeypatch):
    def flock(*args):
        raise OSError(request.param, "no locks")

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(lock, "_BEAT_SECONDS", 0.5)
    monkeypatch.setattr(lock, "_SETTLING_SECONDS", 0)
    return shutil.copytree(begun, tmp_path / "run")


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_a_killed_run_resumes(run, undisturbed):
    python(KILLED, run)
    (run / lock.LOCK).write_text("1234\nhost\n")  # as earlier releases left it
    assert simctl_json("status", run)["state"] == "interrupted"
    simctl("resume", run, "--max-time", "1h")
    assert_same_results(undisturbed, run)
    assert not (run / lock.HOLDER).exists()


def test_a_live_driver_keeps_its_directory(run):
    with Directory(run).locked():
        assert Directory(run).is_live
        assert "in use by another simctl" in simctl("resume", run, status=2)[1]
    assert not Directory(run).is_live


@pytest.mark.slow
def test_a_driver_on_another_machine_is_dead_once_it_is_silent(run):
    (run / lock.HOLDER).write_text(json.dumps({"machine": "another", "pid": 1}))
    os.utime(run / lock.HOLDER, (time.time() + 1, time.time() + 1))
    assert Directory(run).is_live
    with Directory(run).locked():
        assert json.loads((run / lock.HOLDER).read_text())["pid"] == os.getpid()
