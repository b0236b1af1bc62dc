"""One driver for each mirror.

Stores have no locks. So the driver keeps rewriting a small file there, its *lease*. A newcomer
watches that file, and takes over only if it stays the same. No two clocks are compared.
"""

import contextlib
import json
import logging
import secrets
import socket
import threading
import time
from collections.abc import Iterator

from cluster.store.directory import now, parse_json
from cluster.store.lock import has_died_here, this_process
from cluster.store.mirror.remote import Remote
from sim.errors import InputError, RunError

LEASE = "simctl-driver.json"
UNCLAIMED = b"{}\n"  # marks a place as simctl's, before any driver has it
_BEAT_SECONDS = 10.0
_SILENT_BEATS = 4  # by hand: a driver's outage of half a minute does not cost it the mirror

log = logging.getLogger(__name__)


class Lease:
    def __init__(self, remote: Remote) -> None:
        self._remote, self._lock = remote, threading.Lock()
        self._id, self._beats, self._is_lost = secrets.token_hex(8), 0, False

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        self._wait_for_silence()
        self._write(is_live=True)
        ended = threading.Event()

        def beat() -> None:
            while not ended.wait(_BEAT_SECONDS):
                self._renew(is_live=True)

        (thread := threading.Thread(target=beat, daemon=True)).start()
        try:
            yield
        finally:
            ended.set()
            thread.join()
            self._renew(is_live=False)

    def is_ours(self) -> bool:
        """Not once another driver has taken over, as it may while this one's machine sleeps."""
        with self._lock:
            holder = {} if self._is_lost else parse_json(self._remote.get(LEASE)) or {}
            if holder.get("id", self._id) != self._id:
                self._is_lost = True
                log.warning(
                    f"another simctl, on {holder.get('host')}, has taken over {self._remote.name}; "
                    "this one goes on, but sends nothing more there"
                )
            return not self._is_lost

    def _wait_for_silence(self) -> None:
        seen = self._remote.get(LEASE)
        holder = parse_json(seen)  # None may be a write under way
        if seen is None or (holder is not None and not holder.get("is_live")):
            return
        if has_died_here(holder or {}):
            return
        seconds = _SILENT_BEATS * _BEAT_SECONDS
        log.info(
            f"Waiting up to {seconds:g} s to see if the last driver of {self._remote.name} lives"
        )
        for _ in range(5 * _SILENT_BEATS):
            time.sleep(_BEAT_SECONDS / 5)
            if (latest := self._remote.get(LEASE)) != seen:
                holder = parse_json(latest) or holder or {}
                if not holder.get("is_live", True):
                    return
                raise InputError(
                    f"{self._remote.name} is in use by another simctl "
                    f"(process {holder.get('pid')} on {holder.get('host')})"
                )

    def _renew(self, is_live: bool) -> None:
        with contextlib.suppress(RunError):  # the uploads report an outage
            if self.is_ours():
                self._write(is_live)

    def _write(self, is_live: bool) -> None:
        with self._lock:
            self._beats += 1
            holder = {"host": socket.gethostname(), **this_process()}
            facts = {"id": self._id, "is_live": is_live, "beats": self._beats, "updated": now()}
            self._remote.put(LEASE, json.dumps(facts | holder).encode())
