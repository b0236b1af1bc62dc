"""The embedded Ray, a job, the cluster file and a mirror: all on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import yaml

from cluster.execution import runtime
from cluster.studies.grid import read_grid
from tests.helpers import (
    BRIEF,
    ROOT,
    assert_same_results,
    finish,
    read_until,
    refusal,
    simctl,
    spawn,
    wait_for,
)

LOOPBACK = {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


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
    [home] = {Path(process.environ()["HOME"]) for process in family if process.name() == "raylet"}
    assert (home / "ray_bootstrap_config.yaml").exists()
    if ending == "normal":
        finish(driver)
        assert_same_results(undisturbed, tmp_path / "run")
    else:
        driver.kill()
        finish(driver, -signal.SIGKILL)
    wait_for(lambda: not any(p.is_running() and p.status() != "zombie" for p in family))
    assert not (home / "ray_bootstrap_config.yaml").exists()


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


def test_the_cluster_file():
    import botocore.session
    from botocore.validate import validate_parameters
    from ray.autoscaler._private.util import prepare_config, validate_config

    config = prepare_config(yaml.safe_load((ROOT / "ray-cluster.yaml").read_text()))
    validate_config(config)
    nodes = config["available_node_types"].values()
    assert sum(node["resources"]["CPU"] * node["max_workers"] for node in nodes) == 64
    assert "nightly" not in (text := json.dumps(config))
    assert "ray-wheels" not in text
    assert "0.0.0.0" not in text
    # Ray does not look inside node_config, so it is checked against EC2's own description.
    shape = (
        botocore.session.get_session()
        .get_service_model("ec2")
        .operation_model("RunInstances")
        .input_shape
    )
    for node in nodes:
        validate_parameters({**node["node_config"], "MinCount": 1, "MaxCount": 1}, shape)
        assert node["node_config"]["InstanceType"] in shape.members["InstanceType"].enum


def test_the_example_sweeps():
    sizes = {
        path.stem: len(read_grid(path).cells) for path in (ROOT / "docs/examples").glob("*.toml")
    }
    assert sizes == {"two-lexica": 2, "hold-a-letter": 3}


@pytest.fixture
def bucket(monkeypatch):
    import s3fs
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", free_port(), verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://{}:{}".format(*server.get_host_and_port()))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "test")
    (store := s3fs.S3FileSystem(skip_instance_cache=True)).mkdir("runs")
    yield store
    server.stop()


def test_a_run_outlives_its_machine(cluster, undisturbed, bucket, tmp_path):
    url = "s3://runs/small"
    driver = spawn(
        *BRIEF, "--address", cluster.address, "--mirror", url, "--out", tmp_path / "lost"
    )
    read_until(driver, "iteration 1")
    driver.terminate()
    finish(driver, 143)
    shutil.rmtree(tmp_path / "lost")
    assert "already holds a run" in refusal(*BRIEF, "--mirror", url, "--out", tmp_path / "other")
    assert "bucket does not exist" in refusal(
        *BRIEF, "--mirror", "s3://typo/small", "--out", tmp_path / "other"
    )
    _, err = simctl("resume", url, "--out", tmp_path / "new")
    assert "warm-up" not in err
    assert_same_results(undisturbed, tmp_path / "new")
    assert bucket.cat("runs/small/summary.json") == (undisturbed / "summary.json").read_bytes()
