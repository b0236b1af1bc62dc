"""What the directories of runs and of sweeps share: a manifest, a lock and a status."""

import contextlib
import datetime
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sim.cache import write_atomically
from sim.errors import InputError

FORMAT_VERSION = 2
MANIFEST, STATUS, SUMMARY, REPORT = "manifest.json", "status.json", "summary.json", "report.html"
SPARE_MANIFEST = "manifest.spare.json"
LOCK, CELLS = ".lock", "cells"
# What a new run would overwrite.
_OURS = (
    MANIFEST,
    SPARE_MANIFEST,
    SUMMARY,
    REPORT,
    "values.csv",
    "history.parquet",
    "state.npz",
    "leaves.klv2",
    "comparison.csv",
    "tiles.magpie.csv",
    "tiles.macondo.csv",
    "tiles.quackle_alphabet",
)

Document = dict[str, Any]

log = logging.getLogger(__name__)


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def check_version(version: object, what: object) -> None:
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{what} has format version {version}, and this simctl reads versions up to "
            f"{FORMAT_VERSION}: upgrade simctl"
        )


class Directory:
    def __init__(self, path: Path) -> None:
        self.path = path

    def write(self, name: str, data: bytes | str) -> None:
        write_atomically(self.path / name, data.encode() if isinstance(data, str) else data)

    def write_json(self, name: str, document: Document) -> None:
        self.write(name, json.dumps(document, indent=1, allow_nan=False) + "\n")

    def read_json(self, name: str) -> Document | None:
        """None if the file is missing or damaged."""
        with contextlib.suppress(OSError, ValueError):
            document = json.loads((self.path / name).read_bytes())
            return document if isinstance(document, dict) else None
        return None

    def refuse_if_used(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path}: not a directory")
        if self.has_manifest:
            raise InputError(
                f"{self.path} already holds a run: continue it with `simctl resume`, "
                "or give another --out"
            )
        for name in _OURS:
            if (self.path / name).exists():
                raise InputError(f"{self.path / name} would be overwritten: give another --out")

    @property
    def has_manifest(self) -> bool:
        return any((self.path / name).exists() for name in (MANIFEST, SPARE_MANIFEST))

    def write_manifest(self, kind: str, contents: Document) -> None:
        manifest = {"format_version": FORMAT_VERSION, "kind": kind, "created": now(), **contents}
        for name in (MANIFEST, SPARE_MANIFEST):
            self.write_json(name, manifest)

    def upgrade(self) -> None:
        """Call this before writing to a directory that may be of an earlier format, so that an
        earlier simctl refuses it and does not take the new files for damaged ones."""
        manifest = self.manifest()
        if manifest["format_version"] < FORMAT_VERSION:
            self.write_manifest(manifest["kind"], manifest | {"format_version": FORMAT_VERSION})

    def manifest(self) -> Document:
        if not self.has_manifest:
            raise InputError(f"{self.path}: not the directory of a run or a sweep")
        manifest = self.read_json(MANIFEST)
        if manifest is None and (manifest := self.read_json(SPARE_MANIFEST)):
            log.warning(f"{self.path / MANIFEST} is damaged; using its spare copy")
        if manifest is None or not {"format_version", "kind"} <= manifest.keys():
            raise InputError(f"{self.path / MANIFEST}: damaged or truncated")
        check_version(manifest["format_version"], self.path)
        return manifest

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Be the directory's only driver. The system frees the lock if the process dies."""
        lock = FileLock(self.path / LOCK, timeout=1)  # `status` may hold it for an instant
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise InputError(f"{self.path} is in use by another simctl") from None
        except (NotADirectoryError, FileExistsError, FileNotFoundError, PermissionError) as error:
            raise InputError(f"{self.path}: {str(error.strerror).lower()}") from None
        try:
            for scratch in self.path.glob(".*.tmp"):  # left by a driver that was killed
                scratch.unlink()
            yield
        finally:
            lock.release()

    @property
    def is_live(self) -> bool:
        if not (self.path / LOCK).exists():
            return False
        try:
            with FileLock(self.path / LOCK, timeout=0):
                return False
        except Timeout:
            return True
        except OSError:  # a read-only copy
            return False

    def write_status(self, state: str, **details: Any) -> None:
        self.write_json(STATUS, {"state": state, "updated": now(), **details})

    def status(self, is_live: bool) -> Document:
        """`state` is waiting, running, interrupted, stopped (for time), failed or finished."""
        status = self.read_json(STATUS)
        if status is None:
            summary = self.read_json(SUMMARY) or {}
            known: Document = {
                key: summary[key]
                for key in ("converged", "total_games", "iterations")
                if key in summary
            }
            ended = "stopped" if summary.get("stop_reason") == "time" else "finished"
            status = {"state": ended if summary else "waiting", **known}
        if status["state"] == "running" and not is_live:
            status["state"] = "interrupted"
        return status

    def cell_statuses(self) -> list[Document]:
        """For a sweep."""
        cells = [(c, Directory(self.path / CELLS / c["name"])) for c in self.manifest()["cells"]]
        return [
            {"name": cell["name"], "axes": cell["axes"], **place.status(place.is_live)}
            for cell, place in cells
        ]
