"""One real Ray for all tests: a head with no CPU and two nodes with one each, on loopback."""

import contextlib
import os
import tempfile

import pytest

# Before anything imports numba's kernels or Ray. Set SIMCTL_CACHE_DIR to keep compiled code.
_cleanup = contextlib.ExitStack()
if "SIMCTL_CACHE_DIR" not in os.environ:
    os.environ["SIMCTL_CACHE_DIR"] = _cleanup.enter_context(tempfile.TemporaryDirectory())
os.environ.pop("RAY_ADDRESS", None)

from cluster.execution import runtime  # noqa: E402
from cluster.execution.placement import Placement  # noqa: E402

HOME = _cleanup.enter_context(runtime.private_home())
os.environ.update(runtime.embedded_environment(HOME), RAY_TMPDIR=str(HOME))

_FOR_THE_SECOND = {"test_a_job_on_a_head", "test_a_run_outlives_its_machine"}


def pytest_unconfigure():
    _cleanup.close()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests run in two processes, with about equal work. Each starts one cluster at most."""
    for item in items:
        is_first = "cluster" in item.fixturenames and item.originalname not in _FOR_THE_SECOND
        item.add_marker(pytest.mark.xdist_group("first" if is_first else "second"))


class Nodes:
    def __init__(self):
        from ray.cluster_utils import Cluster

        head = {"num_cpus": 0, "include_dashboard": False}
        self.cluster, self.workers = Cluster(), []
        self.cluster.add_node(object_store_memory=400 << 20, **head)
        self.address = self.cluster.address

    def resize(self, count, gracefully=False):
        while len(self.workers) < count:
            self.workers.append(self.cluster.add_node(num_cpus=1, object_store_memory=400 << 20))
        while len(self.workers) > count:
            self.cluster.remove_node(self.workers.pop(), allow_graceful=gracefully)


@pytest.fixture(scope="session")
def _nodes():
    import ray

    nodes = Nodes()
    ray.init(address=nodes.address, log_to_driver=False)
    yield nodes
    ray.shutdown()
    nodes.cluster.shutdown()


@pytest.fixture(scope="session")
def cluster(_nodes):
    _nodes.resize(2)
    return _nodes


@pytest.fixture
def nodes(cluster):
    """For tests that add and remove nodes."""
    yield cluster
    cluster.resize(2)


@pytest.fixture
def in_process(monkeypatch):
    """Commands use the executor of `workers=0`, where starting actors is not what is tested."""
    monkeypatch.setattr("cluster.api.options.placement_of", lambda options: Placement(workers=0))


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """`helpers.LAUNCH`, undisturbed and with no Ray. Runs on Ray must equal it."""
    from cluster import api
    from tests.helpers import SMALL_GAME

    out = tmp_path_factory.mktemp("finished") / "run"
    return api.launch(out=out, tolerance=2, games=3000, seed=5, workers=0, **SMALL_GAME).path
