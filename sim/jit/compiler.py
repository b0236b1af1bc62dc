"""Changes to numba's compiler, for kernels (see `sim.jit`).

numba optimises each function, with all that it calls, and makes machine code of it; then it does
so again for each caller. An inner kernel's own machine code is never run. So here it stays as LLVM
code, and is optimised once, in the `entry` that it ends up in.

An index is never negative, so it does not count from the end. That spares a test at every access.

Compiling is most of a first command's time. So numba's passes for features that no kernel uses are
left out, each function is only tidied before it is linked, and an inner kernel is compiled once for
all kinds of integer.

This relies on how numba's `CPUCodeLibrary.finalize` and `Lower` work, which is one reason that its
version is pinned.
"""

import functools
from types import SimpleNamespace
from typing import Any

from llvmlite import binding
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

# Kernels' loops are short, so unrolling one of unknown length only adds branches to guess. And a
# choice that is written without a branch is one that the processor cannot foresee.
for _option in ("-unroll-runtime=false", "-x86-cmov-converter=false"):
    binding.set_option("", _option)
# numba spells out a function's arguments before every pass, and the engine's struct takes pages.
types.Record.__repr__ = functools.cache(types.Record.__repr__)

_UNUSED_PASSES = (
    *("with_lifting", "inline_closure_likes", "make_function_op_code_to_jit_function"),
    *("find_literally", "literal_unroll", "LiteralPropagation", "nopython_rewrites"),
)


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Only enough to make it small, since it will be copied into its callers."""
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class _EntryLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """numba's first of two rounds serves only to remove reference counts. numba leaves
        the SLP vectoriser off, and without it a short loop that has been unrolled stays scalar.

        Once inner kernels are private to the entry, LLVM sees that most cannot raise an exception,
        and drops the test for one that follows each call. It also changes how they are called, so
        they must have no symbol, as `internal` ones would: later code would be linked to that.
        """
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage.name == "linkonce_odr":
                function.linkage = "private"
        passes, builder = self._codegen._module_pass_manager(slp_vectorize=True)
        passes.run(self._final_module, builder)


class _InnerLibrary(_Library):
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


def _unsigned(signature: Any) -> Any:
    """The signature of reading or writing an element, with indices that cannot be negative."""
    target, index, *value = signature.args
    parts = index if isinstance(index, types.BaseTuple) else [index]
    if not isinstance(target, types.Array) or not all(isinstance(p, types.Integer) for p in parts):
        return signature
    index = types.UniTuple(types.uintp, len(parts)) if parts is index else types.uintp
    return signature.return_type(target, index, *value)


class _Lower(Lower):  # type: ignore[misc]
    def lower_getitem(self, result: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        return super().lower_getitem(result, expr, array, index, _unsigned(signature))

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        return super().lower_setitem(array, index, value, _unsigned(signature))


class _Lowering(NativeLowering):  # type: ignore[misc]
    _name, lowering_class = "kernel_lowering", _Lower


register_pass(mutates_CFG=True, analysis_only=False)(_Lowering)


class EntryCompiler(Compiler):  # type: ignore[misc]
    library_type: type[JITCodeLibrary] = _EntryLibrary

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_Lowering if step is NativeLowering else step, purpose)
            for step, purpose in pipeline.passes
            if step.name() not in _UNUSED_PASSES
        ]
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_type(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class InnerCompiler(EntryCompiler):
    library_type = _InnerLibrary


class DisjointCompiler(InnerCompiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.flags.noalias = True
        return super().compile_extra(function)


def widening_integers(dispatcher: Any) -> Any:
    """numba would compile it again for each width of an argument, and for each constant."""
    resolve = dispatcher.get_call_template

    def widened(kind: Any) -> Any:
        return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)

    dispatcher.get_call_template = lambda args, named: resolve(tuple(map(widened, args)), named)
    return dispatcher
