"""Keeping the cache small. Its folder may be the user's, so only simctl's own names are touched."""

import contextlib
import re
import shutil
import time
from pathlib import Path

_MOST_BYTES = 2 << 30
_HOUR = 3600.0  # what was used more recently may still be in use, and always stays
_MOST_SECONDS = 30 * 24 * _HOUR
_ENTRY = r"[a-z]+-[0-9a-f]{32}\.(npz|txt)"
_OWN = re.compile(rf"{_ENTRY}|\.{_ENTRY}\.\d+\.tmp|(kernels|list)-[0-9a-f]{{16}}")


def prune(root: Path) -> None:
    """Remove what has not been used for a month, and the least recently used beyond the limit."""
    entries, total, now = [], 0, time.time()
    for path in root.iterdir():
        with contextlib.suppress(OSError):  # another process may be pruning too
            if _OWN.fullmatch(path.name) and not path.is_symlink():
                files = path.iterdir() if path.is_dir() else [path]
                entries.append(
                    (now - path.stat().st_mtime, sum(f.stat().st_size for f in files), path)
                )
    for age, size, path in sorted(entries):
        total += size
        if age > _MOST_SECONDS or (total > _MOST_BYTES and age > _HOUR):
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(
                missing_ok=True
            )
