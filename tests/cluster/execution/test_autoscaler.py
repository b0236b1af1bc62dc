"""What Ray's own autoscaler makes of a real driver's demand, given ray-cluster.yaml."""

import contextlib
from collections import Counter

import pytest
import ray
import yaml
from ray.autoscaler.v2.instance_manager.config import AutoscalingConfig
from ray.autoscaler.v2.scheduler import ResourceDemandScheduler, SchedulingRequest
from ray.autoscaler.v2.schema import AutoscalerInstance
from ray.autoscaler.v2.sdk import get_cluster_resource_state
from ray.core.generated.instance_manager_pb2 import Instance, NodeKind

from cluster.execution.on_ray.demand import Claim, asked
from tests.support.helpers import ROOT, SMALL, read_until, spawn, wait_for


def cluster_state():
    return get_cluster_resource_state(ray._private.worker.global_worker.gcs_client)


def demand():
    state = cluster_state()
    assert not any(c.resource_requests for c in state.cluster_resource_constraints)
    return len(state.pending_gang_resource_requests)


def launches(**availabilities):
    """The machines that the scheduler starts, beside the head. As its reconciler calls it."""
    config = AutoscalingConfig(yaml.safe_load((ROOT / "ray-cluster.yaml").read_text()), True)
    state = cluster_state()
    [node] = [n for n in state.node_states if "node:__internal_head__" in n.total_resources]
    head = Instance(instance_type="head", status=Instance.RAY_RUNNING, node_kind=NodeKind.HEAD)
    request = SchedulingRequest(
        disable_launch_config_check=True,
        node_type_configs=config.get_node_type_configs(),
        max_num_nodes=config.get_max_num_nodes(),
        resource_requests=state.pending_resource_requests,
        gang_resource_requests=state.pending_gang_resource_requests,
        cluster_resource_constraints=state.cluster_resource_constraints,
        current_instances=[AutoscalerInstance(ray_node=node, im_instance=head)],
        recoverable_resource_availabilities=availabilities,
    )
    reply = ResourceDemandScheduler().schedule(request)
    return Counter({launch.instance_type: launch.count for launch in reply.to_launch})


@contextlib.contextmanager
def driver(nodes, out, *options):
    """A run that would take hours, and is ended by `kill -9`."""
    long = "--tolerance", 0.01, "--address", nodes.address, "--out", out
    with spawn("launch", *SMALL, *long, *options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.slow
def test_demand_is_met_in_part_adds_up_and_ends_with_its_driver(nodes, tmp_path):
    nodes.resize(0, gracefully=True)
    for workers, cpus, machines in ((64, 64, 4), (128, 128, 4), (None, 16, 1), (8, 8, 1)):
        with driver(nodes, tmp_path / f"{workers}", *(("--workers", workers) if workers else ())):
            wait_for(lambda cpus=cpus: demand() == cpus)
            assert launches().total() == machines
            assert launches(c7a=0.0, m7a=0.0, c7i=0.0) == {"c6a": machines}  # the others ran out
            if workers == 8:
                with driver(nodes, tmp_path / "second", "--workers", 32):
                    wait_for(lambda: demand() == 40)
                    assert launches().total() == 3
                wait_for(lambda: demand() == 8)
        wait_for(lambda: demand() == 0)
        assert not launches()


@pytest.mark.slow
def test_two_jobs_share_a_full_cluster(nodes, tmp_path):
    with driver(nodes, tmp_path / "first", "--workers", 64) as first:
        read_until(first, "Using 2 workers")
        wait_for(lambda: "CPU" not in ray.available_resources())
        with driver(nodes, tmp_path / "second", "--workers", 64, "--max-wait", "1m") as second:
            read_until(first, "Using 1 worker on 2 CPUs, which other jobs share")
            read_until(second, "bingos a player")
            read_until(first, "bingos a player")
    wait_for(lambda: ray.available_resources().get("CPU") == 2)


@pytest.mark.slow
def test_another_programs_actors_are_not_taken_for_a_job_that_wants_a_share(nodes, tmp_path):
    """They have the name that simctl's once had, and wait for a resource that no node has."""

    class Worker:
        pass

    waiting = [ray.remote(resources={"rare": 1})(Worker).remote() for _ in range(4)]
    try:
        with driver(nodes, tmp_path, "--workers", 2) as process:
            assert "Using 2 workers on 2 CPUs" in read_until(process, "Using")
    finally:
        for actor in waiting:
            ray.kill(actor)


@pytest.mark.parametrize(
    ("ceiling", "cpus", "others", "expected"),
    [
        (128, 0, [Claim(0, 64)], 128),
        (64, 64, [Claim(0, 64)], 32),
        (64, 64, [Claim(32, 64)], 64),
        (64, 64, [Claim(0, 4)], 60),
        (8, 64, [Claim(0, 64)], 8),
        (None, 90, [Claim(45, 90), Claim(0, 90)], 30),
        (None, 90, [], 90),
        (10**6, 64, [], 320),
    ],
)
def test_what_a_pool_asks_for(ceiling, cpus, others, expected):
    assert asked(ceiling, cpus, others) == expected
