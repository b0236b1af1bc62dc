"""One driver for each directory.

The system's own lock does that, and is freed if its process dies. Where a file system has none, as
on some Lustre mounts, the driver keeps touching a small file instead, and so shows that it lives.
"""

import contextlib
import errno
import json
import logging
import os
import secrets
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock, Timeout

LOCK, HOLDER = ".lock", ".simctl-driver"
_NO_LOCKS = errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP
_BEAT_SECONDS, _SILENT_BEATS = 10.0, 4
_SETTLING_SECONDS = 1.0  # in which two drivers that take over at once both write their names

log = logging.getLogger(__name__)


def this_process() -> dict[str, Any]:
    """Its machine is the same for two processes just if each can see the other's id."""
    machine = None
    with contextlib.suppress(OSError):
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        machine = f"{boot} {Path('/proc/self/ns/pid').stat().st_ino}"
    return {"machine": machine, "pid": os.getpid()}


def has_died_here(process: Mapping[str, Any]) -> bool:
    if process.get("machine") is None or process["machine"] != this_process()["machine"]:
        return False
    try:
        return psutil.Process(process["pid"]).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextlib.contextmanager
def held(folder: Path) -> Iterator[None]:
    """Raises Timeout if another has it."""
    with contextlib.ExitStack() as stack:
        try:  # `status` may hold it for an instant
            stack.enter_context(FileLock(folder / LOCK, timeout=1, fallback_to_soft=False))
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            stack.enter_context(_beating(folder / HOLDER))
        yield


def is_held(folder: Path) -> bool:
    if (folder / LOCK).exists():
        try:
            with FileLock(folder / LOCK, timeout=0, fallback_to_soft=False):
                pass
        except Timeout:
            return True
        except OSError:  # a read-only copy, or no locks
            pass
    return _last_beat(folder / HOLDER) is not None


def _last_beat(path: Path) -> float | None:
    """None if nobody holds it, or its holder is dead or has long been silent."""
    try:
        beat, text = path.stat().st_mtime, path.read_bytes()
    except OSError:
        return None
    with contextlib.suppress(ValueError):  # it may be half written
        if has_died_here(json.loads(text)):
            return None
    return beat if time.time() - beat < _SILENT_BEATS * _BEAT_SECONDS else None


@contextlib.contextmanager
def _beating(path: Path) -> Iterator[None]:
    name, ended = json.dumps(this_process() | {"id": secrets.token_hex(8)}), threading.Event()
    try:
        with path.open("x") as file:
            file.write(name)
    except FileExistsError:
        _take_over(path, name)

    def beat() -> None:
        while not ended.wait(_BEAT_SECONDS):
            with contextlib.suppress(OSError):
                os.utime(path)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        with contextlib.suppress(OSError):
            if path.read_text() == name:
                path.unlink()


def _take_over(path: Path, name: str) -> None:
    if seen := _last_beat(path):
        seconds = _SILENT_BEATS * _BEAT_SECONDS
        log.info(f"Waiting up to {seconds:g} s to see if the last driver of {path.parent} lives")
    while latest := _last_beat(path):
        if latest != seen:
            raise Timeout(str(path))
        time.sleep(_BEAT_SECONDS / 10)
    path.write_text(name)
    time.sleep(_SETTLING_SECONDS)
    if path.read_text() != name:
        raise Timeout(str(path))
