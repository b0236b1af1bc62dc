"""Compiling a kernel that only other kernels call (see `sim.jit`).

numba optimises each function, with all that it calls, and makes machine code of it; then it does
so again for each caller. An inner kernel's own machine code is never run. So here it stays as LLVM
code, and is optimised once, in the `entry` that it ends up in. That halves the time to compile.

This relies on how numba's `CPUCodeLibrary.finalize` works, which is one reason that its version is
pinned.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _UnfinishedLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()  # numba refuses to cache code that has any
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        """numba asks for this only to point the machine code at Python objects."""
        return SimpleNamespace(set_env=lambda name, environment: None)


class InnerCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _UnfinishedLibrary(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)
