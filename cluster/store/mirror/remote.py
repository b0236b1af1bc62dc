"""Whole files at an fsspec URL. It asks of a store only what every store can do.

It lists nothing and renames nothing, and it does not count on a write being atomic.
"""

import contextlib
import ftplib
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from cluster.store.mirror.host_keys import UnknownHostError, host_key_options
from cluster.store.mirror.urls import public_url, without_secrets
from sim.errors import RunError

# A store that says one of these is working, and what it was asked for is wrong.
_REFUSALS = (
    *(ValueError, ImportError, ftplib.error_perm, UnknownHostError),
    *(FileNotFoundError, FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError),
)


class RefusalError(RunError):
    """Trying again would not help, as it might after an outage."""


def _is_refusal(error: Exception) -> bool:
    """paramiko may not be installed, so its error for a wrong password goes by name."""
    return isinstance(error, _REFUSALS) or type(error).__name__ == "AuthenticationException"


class Remote:
    """One connection, for one thread at a time. Every failure is a RunError."""

    def __init__(self, url: str) -> None:
        self._url, self.name = url, public_url(url)

    @functools.cached_property
    def _place(self) -> tuple[Any, str]:
        # No other option is passed, because some back ends hand unknown ones on to their clients.
        options = host_key_options(self._url)
        store, root = fsspec.core.url_to_fs(self._url, skip_instance_cache=True, **options)
        store.dircache.use_listings_cache = False  # other machines write here too
        return store, root.rstrip("/")

    @contextlib.contextmanager
    def _at(self, name: str) -> Iterator[tuple[Any, str]]:
        try:
            store, root = self._place
            yield store, f"{root}/{name}"
        except Exception as error:  # each back end has errors of its own
            vars(self).pop("_place", None)  # the next call connects again
            # fsspec's ImportError names the package to install.
            kind = "" if isinstance(error, ImportError) else f"{type(error).__name__}: "
            cause = without_secrets(f"{kind}{error}", self._url)
            failure = RefusalError if _is_refusal(error) else RunError
            raise failure(f"mirror {self.name}: {cause}") from None

    def is_at(self, folder: Path) -> bool:
        with self._at("") as (store, path):
            return isinstance(store, LocalFileSystem) and Path(path).resolve() == folder.resolve()

    def has(self, name: str) -> bool:
        with self._at(name) as (store, path):
            return bool(store.exists(path))

    def get(self, name: str) -> bytes | None:
        with self._at(name) as (store, path):
            try:
                return bytes(store.cat_file(path))
            except FileNotFoundError:
                if not store.isfile(path):
                    return None
                # It has just been written, or FTP has reported another failure in this way.
                return bytes(store.cat_file(path))

    def put(self, name: str, data: bytes) -> None:
        with self._at(name) as (store, path):
            try:
                store.pipe_file(path, data)
            except Exception:
                # Perhaps the store has directories. But asked for one, s3fs and gcsfs would also
                # make a bucket whose name was mistyped.
                if not path.startswith("/") and not store.exists(path.partition("/")[0]):
                    raise
                store.makedirs(path.rpartition("/")[0], exist_ok=True)
                store.pipe_file(path, data)
