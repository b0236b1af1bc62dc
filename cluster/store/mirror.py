"""A copy of a run's or a sweep's directory in object storage, through fsspec."""

import contextlib
import json
import logging
import threading
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import fsspec

from cluster.store.directory import MANIFEST, STATUS, Directory, Document
from sim.errors import InputError, RunError

_UPLOAD_SECONDS = 15.0

log = logging.getLogger(__name__)


class Mirror:
    def __init__(self, url: str) -> None:
        self.url = url
        self._sent: dict[Path, tuple[int, int]] = {}
        with self._explained(InputError):
            self._store, root = fsspec.core.url_to_fs(url, use_listings_cache=False)
        self._root: str = root.rstrip("/")

    @contextlib.contextmanager
    def _explained(self, kind: type[Exception]) -> Iterator[None]:
        try:
            yield
        except ImportError as error:
            raise kind(f'mirror {self.url}: {error}; for S3, pip install ".[s3]"') from error
        except Exception as error:  # each back end has errors of its own
            raise kind(f"mirror {self.url}: {type(error).__name__}: {error}") from error

    def refuse_other_run(self, directory: Directory) -> None:
        """The mirror must be unused, or this directory's."""
        with self._explained(InputError):
            is_used = self._store.exists(f"{self._root}/{MANIFEST}")
            theirs = self._store.cat_file(f"{self._root}/{MANIFEST}") if is_used else b""
        if is_used and not (directory.has_manifest and _is_same(theirs, directory.manifest())):
            raise InputError(
                f"{self.url} already holds a run: continue it with `simctl resume`, "
                "or give another --mirror"
            )

    def check_writable(self) -> None:
        with self._explained(InputError):
            self._put(STATUS, b'{"state": "waiting"}\n')

    def download(self, directory: Directory) -> None:
        with self._explained(InputError):
            names = [name.removeprefix(self._root + "/") for name in self._store.find(self._root)]
        if MANIFEST not in names:
            raise InputError(f"{self.url} holds no run or sweep")
        for name in sorted(names, key=_manifests_last):
            if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
                raise InputError(f"{self.url} holds a file outside its run: {name}")
            with self._explained(RunError):
                data = self._store.cat_file(f"{self._root}/{name}")
            (directory.path / name).parent.mkdir(parents=True, exist_ok=True)
            directory.write(name, data)

    def _put(self, name: str, data: bytes) -> None:
        target = f"{self._root}/{name}"
        if "file" in self._store.protocol:  # object stores have no directories to make
            self._store.makedirs(target.rpartition("/")[0], exist_ok=True)
        self._store.pipe_file(target, data)

    def upload(self, directory: Directory) -> None:
        """Send what has changed. Files are replaced whole, so each is sent as one version."""
        paths = {
            path.relative_to(directory.path).as_posix(): path
            for path in directory.path.rglob("[!.]*")
        }
        with self._explained(RunError):
            for name in sorted(paths, key=_manifests_last):
                details = paths[name].stat()
                version = details.st_mtime_ns, details.st_ino
                if paths[name].is_file() and self._sent.get(paths[name]) != version:
                    self._put(name, paths[name].read_bytes())
                    self._sent[paths[name]] = version

    @contextlib.contextmanager
    def following(self, directory: Directory) -> Iterator[None]:
        """Upload in the background, and once more at the end. An outage does not stop the run."""
        ended = threading.Event()

        def follow() -> None:
            while True:
                try:
                    self.upload(directory)
                except RunError as error:
                    log.warning(f"{error}; will try again")
                if ended.wait(_UPLOAD_SECONDS):
                    return

        thread = threading.Thread(target=follow, daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()
            self.upload(directory)


def _is_same(stored: bytes, manifest: Document) -> bool:
    """Whether two manifests are one run's. Only one of them may have been upgraded so far."""
    with contextlib.suppress(ValueError, TypeError):
        return bool(json.loads(stored) | {"format_version": manifest["format_version"]} == manifest)
    return False


def _manifests_last(name: str) -> Any:
    """A manifest vouches for the files beside and below it."""
    return PurePosixPath(name).name.startswith("manifest."), -name.count("/"), name
