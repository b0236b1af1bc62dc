"""Files that a command writes for the user, outside any run. None replaces a file that exists."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from cluster.store.lock import has_died_here, this_process
from sim.cache import digest
from sim.errors import InputError, RunError


class FileAppearedError(RunError):
    pass


def make_room(paths: Sequence[Path]) -> None:
    """Refuse now what would fail, or lose a file, after the games."""
    for path in paths:
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} already exists")
    for folder in dict.fromkeys(path.parent for path in paths):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            _remove_leftovers(folder)
        except FileExistsError:
            raise InputError(f"{folder}: not a directory") from None
        except OSError as error:
            raise InputError(f"{folder}: {str(error.strerror).lower()}") from None


def _machine() -> str:
    return digest(str(this_process()["machine"]))[:8]


def _scratch_prefix() -> str:
    """It names the process, so that another can tell whether it is dead."""
    return f".simctl-{os.getpid()}-{_machine()}-"


def _remove_leftovers(folder: Path) -> None:
    """Of a process on this machine that was killed as it wrote."""
    for path in folder.glob(f".simctl-*-{_machine()}-*"):
        pid = path.name.split("-")[1]
        if path.is_dir() and pid.isdecimal() and has_died_here(this_process() | {"pid": int(pid)}):
            shutil.rmtree(path, ignore_errors=True)


@contextlib.contextmanager
def new_file(path: Path, named: list[Path] | None = None) -> Iterator[Path]:
    """Yields a path to write. The file gets its name once it is whole, if that is still free.
    It is then added to `named`."""
    with tempfile.TemporaryDirectory(prefix=_scratch_prefix(), dir=path.parent) as folder:
        yield (scratch := Path(folder, path.name).absolute())
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            kept = scratch.rename(f"{folder}-{path.name}")
            raise FileAppearedError(
                f"{path} has appeared meanwhile, so the new file is {kept}"
            ) from None
        scratch.replace(path)
        if named is not None:
            named.append(path)


def write_new(path: Path, data: bytes, named: list[Path] | None = None) -> None:
    with new_file(path, named) as scratch:
        scratch.write_bytes(data)


@contextlib.contextmanager
def removed_on_failure() -> Iterator[list[Path]]:
    """Yields a list for new files. If the rest cannot be written, they go too, so that the same
    command can be given again."""
    named: list[Path] = []
    try:
        yield named
    except FileAppearedError:  # whatever is whole is then kept
        raise
    except BaseException:
        for path in named:
            path.unlink(missing_ok=True)
        raise
