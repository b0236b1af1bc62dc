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
os.environ.pop("SIMCTL_LEXICA", None)

from cluster.execution.on_ray import runtime  # noqa: E402
from cluster.execution.placement import Placement  # noqa: E402

HOME = _cleanup.enter_context(runtime.private_home())
os.environ.update(runtime.embedded_environment(HOME), RAY_TMPDIR=str(HOME))

# Each process compiles another half of the kernels, as its first work.
_FIRST = ["cluster", "finished"]


def pytest_unconfigure():
    _cleanup.close()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two processes share the tests, in groups: one for each costly fixture, and else by file."""

    def group(item):
        costly = (name for name in ("cluster", "finished", "saved") if name in item.fixturenames)
        return next(costly, item.path.stem)

    items.sort(key=lambda item: [*_FIRST, group(item)].index(group(item)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.fixture(scope="session", autouse=True)
def _outside_the_checkout(tmp_path_factory):
    """As users are, so that nothing is found only because it lies in the working folder."""
    with contextlib.chdir(tmp_path_factory.mktemp("work")):
        yield


class Nodes:
    def __init__(self):
        from ray.cluster_utils import Cluster

        head = {"num_cpus": 0, "include_dashboard": False}
        self.cluster, self.workers = Cluster(), []
        self.cluster.add_node(object_store_memory=400 << 20, **head)
        self.address = self.cluster.address

    def resize(self, count, gracefully=False, cpus=1):
        while len(self.workers) < count:
            self.workers.append(self.cluster.add_node(num_cpus=cpus, object_store_memory=400 << 20))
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
    monkeypatch.setattr(Placement, "of", lambda options: Placement(workers=0))


@pytest.fixture
def save(tmp_path):
    def write(data, name="file.txt"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return tmp_path / name

    return write


def _launched(tmp_path_factory, **settings):
    from cluster import api
    from tests.support.helpers import SMALL_GAME

    out = tmp_path_factory.mktemp("launched") / "run"
    return api.launch(out=out, seed=5, workers=0, **settings, **SMALL_GAME).path


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """`helpers.LAUNCH`."""
    return _launched(tmp_path_factory, tolerance=2, games=3000)


@pytest.fixture(scope="session")
def begun(tmp_path_factory):
    """`helpers.BRIEF`, stopped for time as soon as it began."""
    return _launched(tmp_path_factory, tolerance=5, games=1000, max_time=0.1)


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """`helpers.BRIEF`, with no Ray. Runs on Ray must equal it, whatever happens to them."""
    return _launched(tmp_path_factory, tolerance=5, games=1000)


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """A folder of records, and the evaluation that played them."""
    from tests.support.saved_records import GAMES, evaluated

    return (folder := tmp_path_factory.mktemp("saved")), evaluated(folder, GAMES)


@pytest.fixture(scope="session")
def _aws_url():
    from moto.server import ThreadedMotoServer

    from tests.support.helpers import free_port

    server = ThreadedMotoServer("127.0.0.1", free_port(), verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def aws(_aws_url, monkeypatch):
    """Every AWS client talks to moto's server, and none asks the metadata address."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", _aws_url)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "test")


@pytest.fixture
def bucket(aws):
    """A store with one empty bucket, `runs`."""
    import s3fs

    (store := s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)).mkdir("runs")
    yield store
    store.rm("runs", recursive=True)
