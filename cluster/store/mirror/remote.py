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

from cluster.store.mirror.urls import public_url, without_secrets
from sim.errors import RunError

# The longest that an FTP or SFTP server may be silent. The end of a run waits for it up to six
# times: an upload under way, the last upload and the lease's release, each behind a lease's beat.
_TIMEOUT_SECONDS = 20.0

# A store that says one of these is working, and what it was asked for is wrong.
_REFUSALS = (
    *(ValueError, ImportError, ftplib.error_perm),
    *(FileNotFoundError, FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError),
)


class RefusalError(RunError):
    """Trying again would not help, as it might after an outage."""


def _is_refusal(error: Exception) -> bool:
    """fsspec reports an FTP download that was cut short as a missing file."""
    return isinstance(error, _REFUSALS) and not isinstance(error.__cause__, ftplib.error_temp)


def _connect(url: str) -> tuple[Any, str]:
    # Options go by protocol, so that they also reach a link of a chained URL. No others are
    # passed, because some back ends hand unknown ones on to their clients.
    links, options = [], {}
    for link in url.split("::"):
        protocol, separator, rest = link.partition("://")
        if separator and protocol in ("ftp", "sftp", "ssh"):
            if protocol != "ftp":
                from cluster.store.mirror import sftp  # paramiko is an extra

                protocol = sftp.PROTOCOL
            options[protocol] = {"timeout": _TIMEOUT_SECONDS}
        links.append(protocol + separator + rest)
    store, root = fsspec.core.url_to_fs("::".join(links), skip_instance_cache=True, **options)
    store.dircache.use_listings_cache = False  # other machines write here too
    return store, root.rstrip("/")


def _kind(store: Any, path: str) -> str | None:
    """fsspec's `exists` and `isfile` would answer no in an outage."""
    try:
        return str(store.info(path)["type"])
    except (FileNotFoundError, NotADirectoryError):
        return None


class Remote:
    """One connection, for one thread at a time. Every failure is a RunError."""

    def __init__(self, url: str) -> None:
        self._url, self.name = url, public_url(url)

    @functools.cached_property
    def _place(self) -> tuple[Any, str]:
        return _connect(self._url)

    def _disconnect(self) -> None:
        """The next call connects again."""
        store, _ = vars(self).pop("_place", (None, ""))
        if client := getattr(store, "ftp", None):  # FTP's or SFTP's
            client.close()

    @contextlib.contextmanager
    def _at(self, name: str) -> Iterator[tuple[Any, str]]:
        try:
            store, root = self._place
            yield store, f"{root}/{name}"
        except Exception as error:  # each back end has errors of its own
            self._disconnect()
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
            return _kind(store, path) is not None

    def get(self, name: str) -> bytes | None:
        with self._at(name) as (store, path):
            try:
                return bytes(store.cat_file(path))
            except FileNotFoundError:
                if _kind(store, path) != "file":
                    return None
                # It has just been written, or FTP has reported another failure in this way.
                return bytes(store.cat_file(path))

    def put(self, name: str, data: bytes) -> None:
        with self._at(name) as (store, path):
            try:
                store.pipe_file(path, data)
            except (TimeoutError, ConnectionError, EOFError):
                raise
            except Exception:
                # Perhaps the store has directories. But asked for one, s3fs and gcsfs would also
                # make a bucket whose name was mistyped.
                if not path.startswith("/") and not store.exists(path.partition("/")[0]):
                    raise
                store.makedirs(path.rpartition("/")[0], exist_ok=True)
                store.pipe_file(path, data)
