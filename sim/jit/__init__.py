"""How kernels are compiled and cached.

A *kernel* is a function that numba compiles. Kernels take *structs*, as in C: elements of numpy
structured arrays. They neither allocate nor count references: passing arrays costs some 25 times as
much per call. A struct refers to a large table by its address, and the Python object that owns the
struct keeps the table alive.

Most kernels are compiled for one shape of game at a time: see `sim.shape`.

An index must not be negative: it does not count from the end.

Nothing checks an index or an address, except in *checked mode*: SIMCTL_CHECKED=1. That compiles
other kernels, which check every access to a table or a struct, and the board and the racks after
every move. It plays the same games, many times more slowly.
"""

import functools
import logging
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

from sim.cache import cache_root, digest, source_digest
from sim.jit.compiler import DisjointCompiler, EntryCompiler, InnerCompiler, widening_integers
from sim.jit.kernel_cache import StoredKernel
from sim.jit.shaping import DECORATORS
from sim.shape import is_shaped, shaped

Struct = Any  # one element of a structured array, seen from inside a kernel
Array = Any  # an array, or an array field of a struct, seen from inside a kernel
Function = TypeVar("Function", bound=Callable[..., Any])
_Fields = tuple[tuple[str, Any], ...]

CHECKED = os.environ.get("SIMCTL_CHECKED", "0") not in ("", "0")
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "boundscheck": CHECKED}
_INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": InnerCompiler}
_CACHE_LINE = 64
# No kernel depends on the code that reads files, so a change there compiles nothing again.
# `tests/sim/jit/test_kernel_cache.py` holds the rest of `sim` to that.
READERS = (
    *("sim/formats/", "sim/records/", "sim/game.py", "sim/errors.py"),
    *("sim/lexicon/words.py", "sim/lexicon/vocabulary.py", "sim/lexicon/named.py"),
    "sim/lexicon/derived.py",
)

log = logging.getLogger(__name__)


def _kernel_key() -> str:
    """All that a kernel can depend on, but for its arguments' types and the processor."""
    versions = numba.__version__, llvmlite.__version__, np.__version__
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    return digest(source_digest(without=READERS), repr((versions, settings, CHECKED)))


KERNEL_CACHE = cache_root() / f"kernels-{_kernel_key()[:16]}"


def _decorator(compile_lazily: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        DECORATORS[dispatcher := compile_lazily(function)] = compile_lazily
        return cast(Function, dispatcher)

    return decorate


@_decorator
def kernel(function: Any) -> Any:
    """A compiled function that only other compiled functions call."""
    # Unless told, it takes `forceinline` from its first caller, and is copied into all of them.
    return widening_integers(numba.njit(function, forceinline=False, **_INNER_OPTIONS))


@_decorator
def inline(function: Any) -> Any:
    """A small kernel that is always compiled into its callers."""
    return widening_integers(numba.njit(function, forceinline=True, **_INNER_OPTIONS))


@_decorator
def disjoint(function: Any) -> Any:
    """An `inline` one whose arguments never overlap. Unless LLVM is told that, a short loop over
    two arrays takes one element at a time."""
    options = _INNER_OPTIONS | {"pipeline_class": DisjointCompiler}
    return widening_integers(numba.njit(function, forceinline=True, **options))


@_decorator
def entry(function: Any) -> Any:
    """A kernel that Python calls. It is cached on disk, and releases the GIL."""
    dispatcher = numba.njit(function, nogil=True, pipeline_class=EntryCompiler, **_OPTIONS)
    StoredKernel(KERNEL_CACHE, dispatcher)
    return dispatcher


def struct_type(**fields: Any) -> Any:
    """A naturally aligned struct. A field is a type, or a tuple of a type and its dimensions."""
    return _laid_out(_plain_type, fields)


def vector_struct_type(**fields: Any) -> Any:
    """A field of a cache line or more starts on one, so that loading a vector reads just one."""
    return _laid_out(_vector_type, fields)


def _laid_out(lay_out: Callable[[_Fields], np.dtype[np.void]], fields: dict[str, Any]) -> Any:
    named = tuple(fields.items())
    return shaped(lay_out, named) if is_shaped(named) else lay_out(named)


def _plain_type(fields: _Fields) -> np.dtype[np.void]:
    specs = [
        (name, spec[0], spec[1:]) if isinstance(spec, tuple) else (name, spec)
        for name, spec in fields
    ]
    return np.dtype(specs, align=True)


def _vector_type(fields: _Fields) -> np.dtype[np.void]:
    plain, names, offsets, end = _plain_type(fields), [name for name, _ in fields], [], 0
    for kind in (plain[name] for name in names):
        end += -end % (_CACHE_LINE if kind.itemsize >= _CACHE_LINE else kind.alignment)
        offsets.append(end)
        end += kind.itemsize
    layout: Any = {"names": names, "formats": [plain[name] for name in names]}
    layout |= {"offsets": offsets, "itemsize": end + -end % _CACHE_LINE}
    return cast(np.dtype[np.void], np.dtype(layout, align=True))


def new_struct(dtype: np.dtype[np.void]) -> Struct:
    """A zeroed struct that starts on a cache line."""
    memory = np.zeros(dtype.itemsize + _CACHE_LINE, dtype=np.uint8)
    skip = -memory.ctypes.data % _CACHE_LINE
    return np.ndarray(1, dtype, memory, skip)[0]


def address(table: NDArray[Any] | np.void) -> int:
    """Of a table, or of a struct from `new_struct`, for `sim.jit.scalar.at`."""
    array = np.asarray(table)
    if not array.flags.c_contiguous:
        raise ValueError("kernels need contiguous tables")
    return int((_extent(array.ctypes.data, array.nbytes) if CHECKED else array).ctypes.data)


@functools.cache
def _extent(start: int, size: int) -> NDArray[np.int64]:
    """In checked mode an address leads to these two numbers, which are never freed."""
    return np.array([start, size], dtype=np.int64)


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
