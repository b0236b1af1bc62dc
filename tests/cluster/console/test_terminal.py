"""Work goes on when nobody is left to watch it."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from cluster.store import checkpoint
from tests.support.helpers import (
    BRIEF,
    SIMCTL,
    SMALL,
    assert_same_results,
    finish,
    read_until,
    spawn,
    wait_for,
)


@pytest.fixture(autouse=True)
def hearing_hangups():
    """Under `nohup`, a driver would ignore SIGHUP too. A handler is not inherited."""
    before = signal.signal(signal.SIGHUP, lambda *_: None)
    yield
    signal.signal(signal.SIGHUP, before)


@pytest.mark.slow
def test_a_run_outlives_its_terminal(undisturbed, tmp_path):
    """With an embedded Ray, whose processes get the SIGHUP too."""
    window, terminal = pty.openpty()
    variables = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    command = [SIMCTL, *map(str, BRIEF), "--out", tmp_path]
    streams = {"stdin": terminal, "stderr": terminal, "stdout": subprocess.PIPE}
    driver = subprocess.Popen(command, env=variables, text=True, start_new_session=True, **streams)
    os.close(terminal)
    shown = b""
    while b"bingos" not in shown:
        shown += os.read(window, 4096)
    os.close(window)
    for _ in range(2):  # from the system, and from the shell
        os.killpg(driver.pid, signal.SIGHUP)
    assert "Converged" in finish(driver)[0]
    assert_same_results(undisturbed, tmp_path)


@pytest.mark.slow
def test_a_closed_pipe_stops_nothing_and_a_hangup_commits(cluster, tmp_path):
    long = "--games", 10**6, "--address", cluster.address, "--out", tmp_path
    script = "import pytest, runpy; "
    script += "pytest.MonkeyPatch().setattr('cluster.runs.committing._COMMIT_SECONDS', 1e9); "
    script += "runpy.run_module('cluster.commands.main', run_name='__main__')"
    command = [sys.executable, "-c", script, "launch", *map(str, (*SMALL, *long))]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as driver:
        try:
            read_until(driver, "Using")
            driver.stderr.close()
            status = tmp_path / "status.json"  # by 5,000 games, progress has been printed
            wait_for(lambda: json.loads(status.read_text())["total_games"] > 5000)
            assert not (tmp_path / "state.npz").exists()
            driver.send_signal(signal.SIGHUP)
            wait_for(lambda: checkpoint.reach(tmp_path / "state.npz").games > 0, 30)
            driver.terminate()
            assert driver.wait(60) == 143
        finally:
            driver.kill()


@pytest.mark.slow
@pytest.mark.parametrize(("saves", "status"), [(False, 129), (True, 0)])
def test_a_hangup_ends_only_work_whose_result_nobody_would_see(cluster, tmp_path, saves, status):
    options = "--leaves", "none", "--games", 1000, "--address", cluster.address
    driver = spawn("evaluate", *SMALL, *options, *("--save-data", tmp_path) * saves)
    read_until(driver, "Using")
    driver.send_signal(signal.SIGHUP)
    finish(driver, status)
    assert (tmp_path / "games.parquet").exists() == saves


def test_a_pipe_gets_utf_8_whatever_its_code_page():
    line = "prob", "żółw", "--edition", "polish"
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}  # a pipe's on Windows
    assert "ŻÓŁW" in finish(spawn(*line, env=variables, encoding="utf-8"))[0]
