"""Files that a command writes for the user, outside any run. None replaces a file that exists."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from sim.errors import InputError, RunError


def make_room(paths: Sequence[Path]) -> None:
    """Refuse now what would fail, or lose a file, after the games."""
    for path in paths:
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} already exists")
    for folder in dict.fromkeys(path.parent for path in paths):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except FileExistsError:
            raise InputError(f"{folder}: not a directory") from None
        except OSError as error:
            raise InputError(f"{folder}: {str(error.strerror).lower()}") from None


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yields a path to write. The file gets its name once it is whole, if that is still free."""
    with tempfile.TemporaryDirectory(prefix=".simctl-", dir=path.parent) as folder:
        yield (scratch := Path(folder, path.name).absolute())
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            kept = scratch.rename(f"{folder}-{path.name}")
            raise RunError(f"{path} has appeared meanwhile, so the new file is {kept}") from None
        scratch.replace(path)


def write_new(path: Path, data: bytes) -> None:
    with new_file(path) as scratch:
        scratch.write_bytes(data)
