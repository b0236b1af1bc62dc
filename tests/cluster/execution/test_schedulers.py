"""The examples for Slurm, KubeRay and a batch service, and the limits that those set."""

import json
import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

import botocore.session
import pytest
import ray
import yaml
from botocore.validate import validate_parameters

from cluster.execution import allowance
from cluster.execution.on_ray import runtime
from tests.support.helpers import BRIEF, ROOT, assert_same_results, finish, parsed

EXAMPLES = ROOT / "docs" / "examples"
# `srun` runs its command here. `ray start --address` refuses to run on loopback, so that one line
# is parsed by Ray's own command, and its node is started as Ray's test clusters start one.
# A head would probe cloud metadata addresses but for a file in its HOME, so none starts without.
# `simctl` waits for the second node, since so brief a run could end before that has joined.
STAND_INS = {
    "ray": f"""#!/bin/bash
[[ " $* " != *" --head "* || -f $HOME/ray_bootstrap_config.yaml ]] || exit 9
exec {Path(sys.executable).with_name("ray")} "$@"
""",
    "srun": """#!/bin/bash
while [[ $1 == --* ]]; do shift; done
PATH=$(dirname "$0")/worker:$PATH exec "$@"
""",
    "worker/ray": f"""#!{sys.executable}
import pathlib, signal, sys
from ray._private import node, parameter
from ray.scripts.scripts import start

given = start.make_context("start", sys.argv[2:]).params
kept = "num_cpus object_store_memory min_worker_port max_worker_port dashboard_agent_listen_port"
settings = {{name: given[name] for name in kept.split()}}
node.Node(parameter.RayParams(gcs_address=given["address"], **settings), head=False)
pathlib.Path(__file__).with_name("joined").touch()
signal.pause()
""",
    "simctl": f"""#!/bin/bash
until [[ ${{SLURM_JOB_NUM_NODES:-1}} == 1 || -f $(dirname "$0")/worker/joined ]]; do sleep 0.1; done
exec {Path(sys.executable).with_name("simctl")} "$@"
""",
}


def sbatch(script, folder, **slurm):
    for name, text in STAND_INS.items():
        (path := folder / "bin" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
    with runtime.private_home() as home:
        variables = os.environ | runtime.embedded_environment(home) | {"RAY_TMPDIR": str(home)}
        variables["HOME"] = str(folder)  # as a user's, it does not hold that file
        variables |= {f"SLURM_{name}": str(value) for name, value in slurm.items()}
        places = folder / "bin", Path(sys.executable).parent, os.environ["PATH"]
        variables |= {"SLURMD_NODENAME": "127.0.0.1", "PATH": os.pathsep.join(map(str, places))}
        command = ["bash", EXAMPLES / script, *map(str, BRIEF[1:]), "--out", folder / "run"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return finish(subprocess.Popen(command, env=variables, text=True, **pipes))[1]


@pytest.mark.slow
def test_slurm_on_one_node(undisturbed, tmp_path):
    err = sbatch("slurm-one-node.sh", tmp_path, CPUS_PER_TASK=32, MEM_PER_NODE=1300)
    assert "Using 1 worker on 1 CPU" in err
    assert_same_results(undisturbed, tmp_path / "run")


@pytest.mark.slow
def test_slurm_on_several_nodes(undisturbed, tmp_path):
    job = random.randrange(10_000)  # picks the port
    err = sbatch("slurm-several-nodes.sh", tmp_path, JOB_ID=job, JOB_NUM_NODES=2, CPUS_PER_TASK=1)
    assert "Using 2 workers on 2 CPUs" in err
    assert_same_results(undisturbed, tmp_path / "run")


def assert_can_be_retried(line):
    assert line[:2] == ["simctl", "launch"]
    given = parsed(*line[1:])
    assert given.resume
    assert given.mirror


def test_the_ray_job():
    account, job = yaml.safe_load_all((EXAMPLES / "rayjob.yaml").read_text())
    job = job["spec"]
    head = job["rayClusterSpec"]["headGroupSpec"]["template"]["spec"]
    assert account["kind"] == "ServiceAccount"
    assert head["serviceAccountName"] == account["metadata"]["name"]
    assert_can_be_retried(shlex.split(job["entrypoint"]))
    assert job["rayClusterSpec"]["rayVersion"] == ray.__version__


def test_the_batch_job_and_its_image():
    job = json.loads((EXAMPLES / "aws-batch.json").read_text())
    service = botocore.session.get_session().get_service_model("batch")
    validate_parameters(job, service.operation_model("RegisterJobDefinition").input_shape)
    assert_can_be_retried(job["containerProperties"]["command"])
    lines = map(str.split, (EXAMPLES / "Dockerfile").read_text().splitlines())
    copied = {name for words in lines if words[0] == "COPY" for name in words[1:-1]}
    packages = {path.parent.name for path in ROOT.glob("*/py.typed")}
    assert copied == {*packages, "pyproject.toml", "constraints.txt", "README.md"}


GB = 1 << 30


@pytest.mark.parametrize(
    ("membership", "files", "slurm", "workers"),
    [
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, {}, 64),
        ("0::/", {"cpu.max": "450000 100000"}, {}, 4),
        ("0::/", {"cpu.max": "50000 100000", "memory.max": GB // 2}, {}, 1),
        ("0::/job/step", {"job/cpu.max": "800000 100000", "job/step/cpu.max": "max 1"}, {}, 8),
        ("0::/job/step", {"job/memory.max": 4 * GB, "other/memory.max": GB}, {}, 48),
        ("4:memory:/docker/a", {"memory/memory.limit_in_bytes": 2 * GB}, {}, 14),
        (
            "3:cpu,cpuacct:/a",
            {"cpu,cpuacct/a/cpu.cfs_quota_us": 600, "cpu,cpuacct/a/cpu.cfs_period_us": 100},
            {},
            6,
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100}, {}, 64),
        ("0::/", {}, {"CPUS_PER_TASK": 12, "CPUS_ON_NODE": 24, "MEM_PER_NODE": 0}, 12),
        ("0::/", {}, {"CPUS_ON_NODE": 16, "MEM_PER_CPU": 100}, 6),
    ],
    ids=range(10),
)
def test_the_allowance_on_64_cores(membership, files, slurm, workers, tmp_path, monkeypatch):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(allowance, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(allowance, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64))
    memory = allowance.psutil.virtual_memory()._replace(total=256 * GB)
    monkeypatch.setattr(allowance.psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(os, "environ", {f"SLURM_{name}": str(n) for name, n in slurm.items()})
    assert allowance.usable_workers() == workers
