"""A command that was cut short leaves nothing, so the same line can be given again."""

import errno
import signal

import pytest

from cluster.store import outputs
from tests.support.helpers import SMALL, finish, python, read_until, refusal, simctl, spawn

pytestmark = pytest.mark.usefixtures("in_process")


def line(folder):
    saved = "--save-games", folder, "--sample", 20, "--save-data", folder
    return "evaluate", *SMALL, "--leaves", "none", "--workers", 0, *saved


@pytest.mark.slow
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_after_a_signal(number, status, tmp_path):
    process = spawn(*line(tmp_path), "--games", 10**7)
    read_until(process, "evaluation: ")
    process.send_signal(number)
    finish(process, status)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("last", ["game-0007.gcg", "draws.parquet"])
def test_after_a_full_disk(last, tmp_path, monkeypatch):
    touch = outputs.Path.touch

    def filling(path, **options):
        if path.name == last:
            raise OSError(errno.ENOSPC, "No space left on device")
        touch(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(outputs.Path, "touch", filling)
        assert "No space" in simctl(*line(tmp_path), "--games", 50, status=1)[1]
    assert not list(tmp_path.iterdir())
    simctl(*line(tmp_path), "--games", 50)
    assert len(list(tmp_path.iterdir())) == 24


def test_the_scratch_folder_of_a_killed_writer_goes_and_a_live_ones_stays(tmp_path):
    script = """
import os, pathlib, sys
from cluster.store.outputs import new_file
with new_file(pathlib.Path(sys.argv[1], "file")): os._exit(0)
"""
    python(script, tmp_path)
    [dead] = tmp_path.iterdir()
    with outputs.new_file(tmp_path / "other") as scratch:
        outputs.make_room([tmp_path / "file"])
        scratch.write_text("whole")
    assert not dead.exists()
    assert (tmp_path / "other").read_text() == "whole"


def test_a_vast_sample_is_refused(tmp_path):
    assert "is more than 100000" in refusal(*line(tmp_path), "--games", 10**8, "--sample", 10**8)
