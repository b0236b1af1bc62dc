"""Derived tables on disk: named by content hash, written atomically, rebuilt if damaged."""

import contextlib
import functools
import hashlib
import io
import os
import threading
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from sim.cache_pruning import prune

Arrays = dict[str, NDArray[Any]]
CACHE_VARIABLE = "SIMCTL_CACHE_DIR"
_REPLACING_TRIES, _REPLACING_SECONDS = 20, 0.05
_MOST_UNSAVED = 8
_unsaved: dict[Path, Arrays] = {}  # the latest that the cache could not take


@functools.cache
def cache_root() -> Path:
    """It may be read-only, as in a container's image, or not there at all."""
    root = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("simctl"))
    with contextlib.suppress(OSError):
        root.mkdir(parents=True, exist_ok=True)
    return root.resolve()


def can_cache() -> bool:
    return cache_root().is_dir() and os.access(cache_root(), os.W_OK)


def note_use(entry: Path) -> None:
    """So that it is not pruned."""
    with contextlib.suppress(OSError):
        os.utime(entry)


def digest(*parts: bytes | str | NDArray[Any]) -> str:
    """SHA-256 over several parts, each framed by its length."""
    total = hashlib.sha256()
    for part in parts:
        data = part.encode() if isinstance(part, str) else part
        view = memoryview(data if isinstance(data, bytes) else data.reshape(-1).view(np.uint8).data)
        total.update(view.nbytes.to_bytes(8, "little"))
        total.update(view)
    return total.hexdigest()


@functools.cache
def _sources(folder: Path) -> dict[str, str]:
    """The text of each Python file, by a name such as `sim/cache.py`. Line endings are left out,
    so that a checkout on Windows has the same version."""
    paths = folder.rglob("*.py")
    return {path.relative_to(folder.parent).as_posix(): path.read_text("utf-8") for path in paths}


@functools.cache
def source_digest(*folders: Path, without: tuple[str, ...] = ()) -> str:
    """A hash of all the code in `sim`, and so of all that a derived table can use, and of that in
    any other `folders`. Files whose names start with one of `without` are left out."""
    sources = (item for one in (Path(__file__).parent, *folders) for item in _sources(one).items())
    return digest(*(f"{n}\n{text}" for n, text in sorted(sources) if not n.startswith(without)))


def write_atomically(path: Path, data: bytes) -> None:
    """Readers see the old file or the whole new one, even after a crash or a full disk."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}{threading.get_native_id()}.tmp")
    try:
        with scratch.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(scratch, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()


def _replace(source: Path, target: Path) -> None:
    """Windows refuses while anyone reads the target, which takes a moment."""
    for _ in range(_REPLACING_TRIES):
        with contextlib.suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(_REPLACING_SECONDS)
    source.replace(target)


def pack_arrays(arrays: Arrays) -> bytes:
    """An .npz archive. Each member carries a checksum, which `read_arrays` verifies."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def read_arrays(path: Path | IO[bytes]) -> Arrays | None:
    """The arrays of an .npz archive, or None if it is missing or damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            arrays = {}
            for name in archive.namelist():
                with archive.open(name) as member:
                    arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member)
                    if member.read():  # reading to the end is what triggers the checksum
                        return None
            return arrays or None
    except Exception:  # damage surfaces as any of a dozen types from zipfile, zlib and numpy
        return None


def _path(kind: str, *inputs: bytes | str | NDArray[Any]) -> Path:
    return cache_root() / f"{kind}-{digest(source_digest(), *inputs)[:32]}.npz"


def recalled(kind: str, *inputs: bytes | str | NDArray[Any]) -> Arrays | None:
    """What `cached` has for these inputs, if anything."""
    path = _path(kind, *inputs)
    if arrays := _unsaved.get(path) or read_arrays(path):
        note_use(path)
    return arrays


def cached(kind: str, build: Callable[[], Arrays], *inputs: bytes | str | NDArray[Any]) -> Arrays:
    """The arrays that this code derives from these inputs, built first if need be."""
    if arrays := recalled(kind, *inputs):
        return arrays
    path, arrays = _path(kind, *inputs), build()
    try:
        prune(path.parent)
        write_atomically(path, pack_arrays(arrays))
    except OSError:  # a full or read-only cache costs time, not the result
        _unsaved[path] = arrays
        for oldest in list(_unsaved)[:-_MOST_UNSAVED]:
            _unsaved.pop(oldest, None)
    return arrays
