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
    assert_same_results,
    finish,
    free_port,
    read_until,
    spawn,
    wait_for,
)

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


def test_a_job_on_a_head(undisturbed, tmp_path):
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
                    tmp_path,
                ]
                submit = [
                    ray,
                    "job",
                    "submit",
                    "--address",
                    f"http://127.0.0.1:{dashboard}",
                    "--",
                    *job,
                ]
                output = subprocess.check_output(submit, env=environment, text=True, timeout=200)
            finally:
                family = psutil.Process(head.pid).children(recursive=True)
                head.terminate()
                for process in psutil.wait_procs(family, timeout=5)[1]:
                    process.kill()
    assert "Using 2 actors" in output
    assert_same_results(undisturbed, tmp_path)
