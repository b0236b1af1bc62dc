"""The embedded Ray and a job on a head, both on loopback."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from cluster.execution.on_ray import runtime
from tests.support.helpers import (
    BRIEF,
    ROOT,
    SMALL,
    assert_same_results,
    finish,
    free_port,
    python,
    read_until,
    simctl,
    spawn,
    wait_for,
)
from tests.support.namesakes import PACKAGES, folder_with, have_run

LOOPBACK = {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def command_of(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.cmdline()
    return []


def test_one_module_alone_uses_rays_private_parts():
    sources = (
        path for top in ("cluster", "analysis", "sim") for path in (ROOT / top).rglob("*.py")
    )
    pattern = re.compile(r"\bray(\.\w+)*\._[a-z]|unittest")
    assert [path.name for path in sources if pattern.search(path.read_text())] == ["private.py"]


def test_the_embedded_settings_turn_every_probe_off():
    """Ray's own code decides, with the functions that would leave the machine made to fail."""
    script = """
import socket, requests
socket.socket.connect = requests.get = None
import ray
from ray._common.usage import usage_lib
usage_lib.get_cloud_from_metadata_requests = lambda: exit("probed")
assert ray._private.services.get_node_ip_address() == "127.0.0.1"
assert not usage_lib.usage_stats_enabled()
usage_lib.get_cluster_config_to_report(__import__("os").path.expanduser("~/ray_bootstrap_config.yaml"))
"""
    with runtime.private_home() as home:
        checked = subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | runtime.embedded_environment(home),
            check=False,
        )
    assert checked.returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["normal", "kill -9"])
def test_an_embedded_ray_keeps_to_loopback_and_leaves_nothing(undisturbed, tmp_path, ending):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    driver = spawn(*BRIEF, "--workers", 64, "--out", tmp_path / "run", env=environment)
    read_until(driver, "bingos a player")
    family = psutil.Process(driver.pid).children(recursive=True)
    sockets = [
        s for s in psutil.net_connections() if s.pid in {driver.pid, *(p.pid for p in family)}
    ]
    assert sockets
    assert {address.ip for s in sockets for address in (s.laddr, s.raddr) if address} <= LOOPBACK
    scripts = {Path(word).name for process in family for word in command_of(process)}
    assert "janitor.py" in scripts
    assert not scripts & {"monitor.py", "log_monitor.py", "dashboard.py"}
    assert not [process for process in family if "Agent" in " ".join(command_of(process))]
    [home] = {Path(process.environ()["HOME"]) for process in family if process.name() == "raylet"}
    assert (home / "ray_bootstrap_config.yaml").exists()
    assert (home / "ray" / "session_latest").exists()
    if ending == "normal":
        finish(driver)
        assert_same_results(undisturbed, tmp_path / "run")
    else:
        driver.kill()
        finish(driver, -signal.SIGKILL)
    wait_for(lambda: not any(p.is_running() and p.status() != "zombie" for p in family))
    assert not home.exists()


@pytest.mark.slow
def test_an_embedded_ray_still_gives_a_job_its_environment():
    script = """
from cluster.execution.on_ray.runtime import ray_runtime
with ray_runtime(None, 1):
    import os, ray
    assert ray.get(ray.remote(lambda: os.environ["GIVEN"]).remote(), timeout=100) == "yes"
"""
    job = {"RAY_JOB_CONFIG_JSON_ENV_VAR": '{"runtime_env": {"env_vars": {"GIVEN": "yes"}}}'}
    checked = subprocess.run([sys.executable, "-c", script], env=os.environ | job, check=False)
    assert checked.returncode == 0


@pytest.mark.slow
def test_a_job_on_a_head(undisturbed, tmp_path):
    """Ray puts the folder that goes with a job on the path of its driver and of its actors."""
    work = folder_with(tmp_path / "work", dict.fromkeys(PACKAGES, "file"))
    ray, dashboard = Path(sys.executable).with_name("ray"), free_port()
    options = (
        "--head --block --node-ip-address=127.0.0.1 --dashboard-host=127.0.0.1 "
        f"--dashboard-port={dashboard} --port={free_port()} --disable-usage-stats "
        f"--dashboard-agent-listen-port={free_port()} --num-cpus=2 --object-store-memory=400000000"
    )
    with runtime.private_home() as home:
        environment = os.environ | runtime.embedded_environment(home) | {"PYTHONUNBUFFERED": "1"}
        command = [ray, "start", *options.split(), f"--temp-dir={home}"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as head:
            try:
                assert any("--block" in line for line in head.stdout)
                job = [
                    ray.with_name("simctl"),
                    *map(str, BRIEF),
                    "--workers",
                    "64",
                    "--out",
                    tmp_path / "run",
                ]
                submit = [
                    ray,
                    "job",
                    "submit",
                    "--address",
                    f"http://127.0.0.1:{dashboard}",
                    f"--working-dir={work}",
                    "--",
                    *job,
                ]
                output = subprocess.check_output(submit, env=environment, text=True, timeout=200)
            finally:
                family = psutil.Process(head.pid).children(recursive=True)
                head.terminate()
                for process in psutil.wait_procs(family, timeout=5)[1]:
                    process.kill()
    assert "Using 2 workers" in output
    assert not have_run(work)
    assert_same_results(undisturbed, tmp_path / "run")


@pytest.mark.slow
@pytest.mark.parametrize(("slow_starts", "status"), [(1, 0), (3, 1)])
def test_a_slow_start_is_tried_again_and_ends_in_no_traceback(slow_starts, status):
    """Ray has started its processes, and raises what it does when it gives up waiting for one."""
    script = f"""
import sys, psutil, ray
from cluster.commands.main import run
from tests.support.helpers import SMALL, wait_for
from ray._private import node
from cluster.execution import placement
placement._BRIEF_SECONDS = 0
start, left = node.Node.start_ray_processes, {slow_starts}
def slowly(self):
    global left
    if (left := left - 1) >= 0:
        raise Exception("The current node timed out during startup.")
    start(self)
node.Node.start_ray_processes = slowly
print(run(["match", "none", "none", "--games", "2", *map(str, SMALL)]))
wait_for(lambda: all(p.status() == "zombie" for p in psutil.Process().children(recursive=True)))
"""
    out, err = python(script)
    assert out.split()[-1] == str(status)
    assert "Ray did not start: The current node timed out" in err
    assert "Traceback" not in err


def test_on_windows_rays_folder_is_not_under_tmp(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime.tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(runtime.sys, "platform", "win32")
    with runtime.private_home() as home:
        assert home.parent == tmp_path


@pytest.mark.slow
def test_a_match_keeps_its_actors_between_its_stages(cluster, monkeypatch):
    from cluster.execution.on_ray.actors import Actors

    started, start = [], Actors._start
    monkeypatch.setattr(Actors, "_start", lambda *args: started.append(1) or start(*args))
    simctl("match", "learn", "none", "--games", 2, "--workers", 1, *SMALL)
    assert len(started) == 1
