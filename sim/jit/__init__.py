"""How kernels are compiled and cached.

Kernels take structured records and neither allocate nor count references: passing arrays costs
some 25 times as much per call. A record refers to a large table by its address, and the Python
object that owns the record keeps the table alive.
"""

import contextlib
import functools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core import event
from numpy.typing import NDArray

from sim.cache import cache_root, digest

Record = Any  # one element of a structured array, seen from inside a kernel
Array = Any  # an array, or an array field of a record, seen from inside a kernel
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CACHE_LINE = 64

log = logging.getLogger(__name__)


def _source_digest() -> str:
    """numba checks only an entry point's own file, so its cache is keyed on all that it can use."""
    package = Path(__file__).parent.parent
    shared = ("constants.py", "multisets.py", "lexica.py")
    sources = ((path, path.read_bytes()) for path in sorted(package.rglob("*.py")))
    return digest(*(text for path, text in sources if b"sim.jit" in text or path.name in shared))


KERNEL_CACHE = cache_root() / f"kernels-{_source_digest()[:16]}"


def kernel(function: Function) -> Function:
    """A compiled function that only other compiled functions call."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def inline(function: Function) -> Function:
    """A small kernel that is always compiled into its callers."""
    options = {"no_cpython_wrapper": True, "forceinline": True, **_OPTIONS}
    return cast(Function, numba.njit(function, **options))


def entry(function: Function) -> Function:
    """A kernel that Python calls. It is cached on disk, and releases the GIL."""
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(KERNEL_CACHE)
    try:
        dispatcher = numba.njit(function, cache=True, nogil=True, **_OPTIONS)
    finally:
        numba.config.CACHE_DIR = before
    dispatcher.compile = functools.partial(_compile_once, dispatcher, dispatcher.compile)
    return cast(Function, dispatcher)


def _compile_once(dispatcher: Any, compile_or_load: Callable[[Any], Any], signature: Any) -> Any:
    """numba's cache has no lock and no repair. Here one process compiles while others wait."""
    name = dispatcher.py_func.__name__
    stored = list(KERNEL_CACHE.glob(f"*/*.{name}-*.nb?"))
    if stored:
        with contextlib.suppress(Exception):  # a damaged pickle can raise anything
            return compile_or_load(signature)
        for path in stored:
            path.unlink(missing_ok=True)
    with FileLock(KERNEL_CACHE / f"{name}.lock"):
        return compile_or_load(signature)


def record_type(**fields: Any) -> np.dtype[np.void]:
    """A naturally aligned record. A field is a type, or a tuple of a type and its dimensions."""
    specs = [
        (name, spec[0], spec[1:]) if isinstance(spec, tuple) else (name, spec)
        for name, spec in fields.items()
    ]
    return np.dtype(specs, align=True)


def new_record(dtype: np.dtype[np.void]) -> Record:
    """A zeroed record that starts on a cache line."""
    memory = np.zeros(dtype.itemsize + _CACHE_LINE, dtype=np.uint8)
    skip = -address(memory) % _CACHE_LINE
    return memory[skip : skip + dtype.itemsize].view(dtype)[0]


def address(table: NDArray[Any]) -> int:
    if not table.flags.c_contiguous:
        raise ValueError("kernels need contiguous tables")
    return int(table.ctypes.data)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says once why a first run is slow."""

    said = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__
        if not self.said and module.startswith("sim."):
            self.said = True
            log.info("Compiling the engine for this machine (once; under a minute)")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
