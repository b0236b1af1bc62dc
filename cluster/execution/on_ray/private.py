"""Every use of Ray's private parts, and why no public one will do. Check them with a new Ray."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from ray._private import ray_constants, services, utils
from ray._private.node import Node
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
from ray.job_config import JobConfig

from cluster.launcher import holds_simctl

# Ray settles this as it is imported. Asking `ray.util.get_node_ip_address` would leave loopback.
IS_NETWORK_ON: bool = ray_constants.ENABLE_RAY_CLUSTER
# A program that waits until its parent has gone.
_IDLE = "import os, time\nparent = os.getppid()\nwhile os.getppid() == parent: time.sleep(1)"


def forget_token() -> None:
    """A process keeps the first token that it reads, even past `ray.shutdown`."""
    AuthenticationTokenLoader.instance().reset_cache()


@contextlib.contextmanager
def _replaced(owner: object, name: str, function: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, function)
    try:
        yield
    finally:
        setattr(owner, name, original)


@contextlib.contextmanager
def without_unused_services() -> Iterator[None]:
    """`ray.init` always starts an autoscaler, a forwarder of logs and a server that reports usage,
    which take 160 MB and 3 s of CPU. Even `ray.cluster_utils.Cluster` starts the last. It also
    imports all the dashboard's libraries, only to see that they are installed."""
    starters = "start_monitor", "start_log_monitor", "start_api_server"
    skipped = [*((Node, name) for name in starters), (utils, "get_dashboard_dependency_error")]
    with contextlib.ExitStack() as stack:
        for owner, name in skipped:
            stack.enter_context(_replaced(owner, name, lambda *args, **kwargs: None))
        yield


@contextlib.contextmanager
def without_agents(job: JobConfig) -> Iterator[None]:
    """A raylet starts two agents, one for the dashboard and one for runtime environments, and waits
    for their ports. They take 140 MB and a second. It insists on a command for each, so it is given
    one that only waits, and the port -1, which is Ray's mark for a service that is not there.
    `ray.init` may give the job an environment from its variables, and then that agent stays."""
    start = services.start_ray_process

    def start_lean(command: list[str], kind: str, *args: Any, **kwargs: Any) -> Any:
        if kind == ray_constants.PROCESS_TYPE_RAYLET:  # of two equal flags, the last counts
            idle = subprocess.list2cmdline([sys.executable, "-IS", "-c", _IDLE])
            ports = "metrics-agent-port", "metrics_export_port", "dashboard_agent_listen_port"
            command = [*command, f"--dashboard_agent_command={idle}"]
            command += [f"--{port}=-1" for port in ports]
            if not job.runtime_env:
                command += [f"--runtime_env_agent_command={idle}", "--runtime_env_agent_port=-1"]
        return start(command, kind, *args, **kwargs)

    with _replaced(services, "start_ray_process", start_lean):
        yield


class WithoutUsersFolders(JobConfig):
    """Ray puts the driver's working folder and its script's first on every worker's path, where
    any file of the user's would stand in for the module of its name."""

    def _serialize(self) -> str:
        self._py_driver_sys_path = list(filter(holds_simctl, self._py_driver_sys_path))
        return super()._serialize()
