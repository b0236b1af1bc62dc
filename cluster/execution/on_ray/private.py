"""Every use of Ray's private parts, and why no public one will do. Check them with a new Ray."""

import contextlib
from collections.abc import Iterator

from ray._private import ray_constants, utils
from ray._private.node import Node
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
from ray.job_config import JobConfig

from cluster.launcher import holds_simctl

# Ray settles this as it is imported. Asking `ray.util.get_node_ip_address` would leave loopback.
IS_NETWORK_ON: bool = ray_constants.ENABLE_RAY_CLUSTER


def forget_token() -> None:
    """A process keeps the first token that it reads, even past `ray.shutdown`."""
    AuthenticationTokenLoader.instance().reset_cache()


@contextlib.contextmanager
def without_unused_services() -> Iterator[None]:
    """`ray.init` always starts an autoscaler, a forwarder of logs and a server that reports usage,
    which take 160 MB and 3 s of CPU. Even `ray.cluster_utils.Cluster` starts the last. It also
    imports all the dashboard's libraries, only to see that they are installed."""
    services = "start_monitor", "start_log_monitor", "start_api_server"
    skipped = [*((Node, name) for name in services), (utils, "get_dashboard_dependency_error")]
    with contextlib.ExitStack() as stack:
        for owner, name in skipped:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, lambda *args, **kwargs: None)
        yield


class WithoutUsersFolders(JobConfig):
    """Ray puts the driver's working folder and its script's first on every worker's path, where
    any file of the user's would stand in for the module of its name."""

    def _serialize(self) -> str:
        self._py_driver_sys_path = list(filter(holds_simctl, self._py_driver_sys_path))
        return super()._serialize()
