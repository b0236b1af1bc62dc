"""Replacing result files without losing what the user has changed in them.

A directory records the hashes of the results that simctl has written there. A file that has none of
its hashes is moved to a new folder, `kept-1`, `kept-2` and so on, before another takes its place.
"""

import hashlib
import itertools
import logging
from collections.abc import Mapping

from cluster.store.directory import REPORT, WRITTEN, Directory

IN_PROGRESS = "simctl, in progress"  # marks a page of progress, which is no result

log = logging.getLogger(__name__)


def replace_results(directory: Directory, files: Mapping[str, bytes | None]) -> None:
    """In their order. None removes a file."""
    recorded, hashes, changed = directory.read_json(WRITTEN) or {}, {}, []
    for name, new in files.items():
        old = directory.read(name)
        is_ours = old is not None and (old == new or _is_ours(name, old, recorded.get(name)))
        if (directory.path / name).exists() and not is_ours:
            changed.append(name)
        if not _is_progress(name, new):  # both count, so that a crash between the two is no matter
            hashes[name] = [_hash(data) for data in (old if is_ours else None, new) if data]
    if changed:
        _keep(directory, changed)
    if hashes:
        directory.write_json(WRITTEN, recorded | hashes)
    for name, new in files.items():
        if new is None:
            (directory.path / name).unlink(missing_ok=True)
        else:
            directory.write(name, new)


def note_copied(directory: Directory, names: list[str]) -> None:
    """These files are safe elsewhere, so they need not be kept just for want of a record."""
    hashes = {name: [_hash(directory.read(name) or b"")] for name in names}
    directory.write_json(WRITTEN, hashes | (directory.read_json(WRITTEN) or {}))


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _is_progress(name: str, data: bytes | None) -> bool:
    return name == REPORT and IN_PROGRESS.encode() in (data or b"")


def _is_ours(name: str, data: bytes, hashes: object) -> bool:
    return _is_progress(name, data) or (isinstance(hashes, list) and _hash(data) in hashes)


def _keep(directory: Directory, names: list[str]) -> None:
    folders = (directory.path / f"kept-{number}" for number in itertools.count(1))
    folder = next(path for path in folders if not (path.exists() or path.is_symlink()))
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (directory.path / name).rename(folder / name)
    if len(names) == 1:
        log.warning(f"{names[0]} may hold changes of yours, so it is kept as {folder / names[0]}")
    else:
        log.warning(f"{', '.join(names)} may hold changes of yours, so they are kept in {folder}")
