"""Starting an embedded Ray that keeps to loopback, or joining the user's cluster.

Ray reads its settings when it is imported, so nothing may import it before `ray_runtime` runs.
"""

import contextlib
import logging
import os
import secrets
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from cluster.console import signals
from cluster.execution.allowance import usable_cpus, usable_memory, usable_workers
from cluster.execution.on_ray import janitor
from sim.cache import CACHE_VARIABLE, cache_root, can_cache
from sim.errors import InputError, RunError

# By default Ray finds its address through a public DNS server and posts usage reports.
LOOPBACK_ONLY = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
_STORE_BYTES = 1 << 30  # address space; only the pages in use take memory
_LONGEST_TEMP_PATH = 16  # Ray's sockets lie 84 characters deeper, and a socket's path is short
_TRIES = 3  # to start the embedded Ray
_OWN_RAY = threading.RLock()  # held for as long as a Ray that simctl has started is running

log = logging.getLogger(__name__)


def cluster_address(given: str | None) -> str | None:
    """None stands for an embedded Ray."""
    address = given or os.environ.get("RAY_ADDRESS") or "local"
    if address in ("local", "auto"):
        return None if address == "local" else address
    host, _, port = address.rpartition(":")
    if "://" in address or not host or not port.isdecimal() or int(port) > 65535:
        raise InputError(
            f"the Ray address {address!r} is not `auto` or the head's HOST:PORT; "
            "from outside a cluster, use `ray job submit`"
        )
    return address


@contextlib.contextmanager
def private_home() -> Iterator[Path]:
    """A HOME for Ray that keeps it from probing cloud metadata addresses.

    No variable stops that probe; a cluster configuration in HOME does.
    """
    has_room = sys.platform == "win32" or len(tempfile.gettempdir()) <= _LONGEST_TEMP_PATH
    parent = None if has_room else "/tmp"  # on Windows, Ray's sockets are no files
    with tempfile.TemporaryDirectory("", "simctl-", parent, ignore_cleanup_errors=True) as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        yield Path(home)


def embedded_environment(home: Path) -> dict[str, str]:
    return {
        **LOOPBACK_ONLY,
        "HOME": str(home),
        "USERPROFILE": str(home),  # its name on Windows
        "RAY_TMPDIR": str(home),
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        # What would otherwise be looked for under the real HOME.
        CACHE_VARIABLE: str(cache_root()),
        "PYTHONUSERBASE": site.getuserbase(),
        "MPLCONFIGDIR": str((cache_root() if can_cache() else home) / "matplotlib"),
        # Ray would keep an idle process for each CPU.
        "RAY_enable_worker_prestart": "0",
        "RAY_prestart_worker_first_driver": "0",
        # With no dashboard, nothing would read these.
        "RAY_enable_metrics_collection": "0",
        "RAY_task_events_report_interval_ms": "0",
        # The actors' own threads fill the cores.
        "OPENBLAS_NUM_THREADS": "1",
        # glibc would keep a heap for each thread, and in each the tables that it has freed.
        "MALLOC_ARENA_MAX": "2",
    }


@contextlib.contextmanager
def _environment(changes: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in changes.keys() & os.environ.keys()}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name in changes.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def is_ray_running() -> bool:
    return "ray" in sys.modules and bool(sys.modules["ray"].is_initialized())


def is_ray_at_hand() -> bool:
    """Whether this thread could use a Ray without starting one. Another thread's is not for it."""
    if not _OWN_RAY.acquire(blocking=False):
        return False
    try:
        return is_ray_running()
    finally:
        _OWN_RAY.release()


@contextlib.contextmanager
def ray_runtime(address: str | None, workers: int | None) -> Iterator[None]:
    """A Ray that the caller already runs is used as it is, and left running. One that is started
    here ends here, so calls in other threads wait for their turn instead of sharing it."""
    with _OWN_RAY:
        if not is_ray_running():
            with _own_ray(address, workers):
                yield
            return
    yield


@contextlib.contextmanager
def _own_ray(address: str | None, workers: int | None) -> Iterator[None]:
    with signals.deferred(), contextlib.ExitStack() as stack:
        # Ray reports a lost node on standard output, which is kept for results.
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        if address:
            _join(address, stack)
        else:
            cpus = min(workers or usable_cpus(), usable_cpus())
            if (most := usable_workers()) < cpus:
                log.info(f"{usable_memory() >> 20:,} MB of memory allow {most} of {cpus} workers")
            _keep_trying(min(cpus, most), stack)
        yield


def _keep_trying(cpus: int, stack: contextlib.ExitStack) -> None:
    """Ray gives each of its processes half a minute to start, which a busy machine may exceed."""
    for left in reversed(range(_TRIES)):
        try:
            with contextlib.ExitStack() as attempt:
                _start_embedded(cpus, attempt)
                stack.push(attempt.pop_all())
                return
        except RunError:
            raise
        except Exception as error:  # Ray raises plain ones
            cause = f"Ray did not start: {str(error).strip().partition(chr(10))[0]}"
            if not left:
                raise RunError(f"{cause}. Is the machine busy? --workers 0 needs no Ray") from error
            log.warning(f"{cause}; trying again")
            signals.check()


def _start_embedded(cpus: int, stack: contextlib.ExitStack) -> None:
    home = stack.enter_context(private_home())
    entrust = stack.enter_context(_janitor(home))
    with _environment(embedded_environment(home)):
        import ray

        from cluster.execution.on_ray import private

        if private.IS_NETWORK_ON:
            raise RunError(
                "Ray was imported with its network on, so an embedded one would leave loopback; "
                "set RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 before importing it"
            )
        private.forget_token()  # each embedded Ray has its own
        stack.callback(private.forget_token)
        stack.callback(ray.shutdown)
        stack.callback(entrust)  # runs before the shutdown orphans any worker
        job = private.WithoutUsersFolders()
        with signals.kept(), private.without_unused_services(), private.without_agents(job):
            ray.init(
                address="local",
                num_cpus=cpus,
                num_gpus=0,
                include_dashboard=False,
                object_store_memory=min(_STORE_BYTES, usable_memory() // 4),
                log_to_driver=False,
                logging_level=logging.ERROR,
                job_config=job,
            )
    entrust()


@contextlib.contextmanager
def _janitor(home: Path) -> Iterator[Callable[[], None]]:
    """Yields a function that hands the janitor every process started since."""
    command = [sys.executable, "-P", janitor.__file__, str(home)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, text=True, start_new_session=True
    ) as child:
        earlier = set(psutil.Process().children(recursive=True))

        def entrust() -> None:
            for process in set(psutil.Process().children(recursive=True)) - earlier:
                print(process.pid, file=child.stdin, flush=True)

        yield entrust


def _join(address: str, stack: contextlib.ExitStack) -> None:
    host, _, port = address.rpartition(":")
    settings = dict(LOOPBACK_ONLY)
    if host not in ("127.0.0.1", "localhost", "[::1]"):
        del settings["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"]
    try:
        if host:  # Ray itself would retry for many minutes
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        with _environment(settings), signals.kept():
            import ray

            from cluster.execution.on_ray import private

            stack.callback(ray.shutdown)
            ray.init(
                address=address,
                log_to_driver=False,
                logging_level=logging.ERROR,
                job_config=private.WithoutUsersFolders(),
            )
    except Exception as error:
        raise RunError(f"cannot join the Ray cluster at {address}: {error}") from error
