"""Machine operations for kernels (see `sim.jit`). LLVM lowers each for any processor."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model

from sim.jit import CHECKED

I1, I8, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 32, 64))
Intrinsic = Callable[..., Any]
_BYTE = types.uint8

# numba makes a float of a value that is signed on one branch and unsigned on another.
signed = cast(Callable[[Any], int], np.int64)
byte = cast(Callable[[Any], int], np.uint8)  # for an index that is known to be below 256


def operation(function: Intrinsic) -> Intrinsic:
    """numba's `intrinsic`: the function takes types and returns a signature and a generator."""
    compiled: Intrinsic = intrinsic(function)
    return compiled


def call_llvm(builder: Any, name: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _on_integers(arity: int, emit: Callable[..., Any]) -> tuple[Any, Any]:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *args)

    return types.int64(*[types.int64] * arity), generate


@operation
def lowest_bit(typing: Any, mask: Any) -> Any:
    """The index of the lowest set bit; 64 if there is none."""
    return _on_integers(1, lambda b, mask: b.cttz(mask, I1(0)))


@operation
def highest_bit(typing: Any, mask: Any) -> Any:
    """The index of the highest set bit; -1 if there is none."""
    return _on_integers(1, lambda b, mask: b.sub(I64(63), b.ctlz(mask, I1(0))))


@operation
def count_bits(typing: Any, mask: Any) -> Any:
    return _on_integers(1, lambda b, mask: b.ctpop(mask))


@operation
def only_if(typing: Any, condition: Any, number: Any) -> Any:
    """The number or else 0, with no branch: for a condition that the processor cannot foresee."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(args[0], args[1], I64(0))
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64), generate


class _BitIterator(types.SimpleIteratorType):  # type: ignore[misc]
    """A pointer to the mask of the bits that are still to come."""


register_model(_BitIterator)(
    lambda manager, iterator: models.PrimitiveModel(manager, iterator, I64.as_pointer())
)


@operation
def each_bit(typing: Any, mask: Any) -> Any:
    """For a `for` loop: the index of each set bit, from the lowest."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once_value(builder, args[0])

    return _BitIterator("bits", types.int64)(types.int64), generate


def _next_bit(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    mask = builder.load(args[0])
    result.set_valid(is_valid := builder.icmp_unsigned("!=", mask, I64(0)))
    with builder.if_then(is_valid):
        result.yield_(builder.cttz(mask, I1(0)))
        builder.store(builder.and_(mask, builder.sub(mask, I64(1))), args[0])


lower_builtin("iternext", _BitIterator)(iternext_impl(RefType.UNTRACKED)(_next_bit))


@operation
def scramble(typing: Any, state: Any, extra: Any) -> Any:
    """SplitMix64's output for step `extra` from `state`, as a non-negative 63-bit number.

    Written in LLVM because numba assumes that signed sums never wrap around.
    """

    def emit(builder: Any, state: Any, extra: Any) -> Any:
        mixed = builder.add(state, builder.mul(extra, I64(0x9E3779B97F4A7C15)))
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            mixed = builder.mul(builder.xor(mixed, builder.lshr(mixed, I64(shift))), I64(factor))
        return builder.lshr(mixed, I64(1))

    return _on_integers(2, emit)


def check_index(context: Any, builder: Any, index: Any, size: Any) -> None:
    """Raise IndexError unless 0 <= index < size."""
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, size)):
        message = f"{builder.module.name} went past a table's end"  # the kernel's name
        context.call_conv.return_user_exc(builder, IndexError, (message,))


def _element(context: Any, builder: Any, table: Any, index: Any, element: Any) -> Any:
    layout = context.get_data_type(element)
    if CHECKED:
        extent = builder.inttoptr(table, I64.as_pointer())
        table, size = (builder.load(builder.gep(extent, [I64(n)])) for n in range(2))
        check_index(
            context, builder, index, builder.udiv(size, I64(context.get_abi_sizeof(layout)))
        )
    return builder.gep(builder.inttoptr(table, layout.as_pointer()), [index])


@operation
def at(typing: Any, table: Any, index: Any, dtype: Any) -> Any:
    """Element `index` of the table at address `table`: a number, or a reference to a struct."""
    element = dtype.dtype

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _element(context, builder, args[0], args[1], element)
        return pointer if isinstance(element, types.Record) else builder.load(pointer)

    return element(types.int64, types.int64, dtype), generate


@operation
def at_byte(typing: Any, table: Any, offset: Any, dtype: Any) -> Any:
    """A reference to the struct that starts `offset` bytes into a table."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _element(context, builder, args[0], builder.add(args[1], I64(dtype.dtype.size - 1)), _BYTE)
        pointer = _element(context, builder, args[0], args[1], _BYTE)
        return builder.bitcast(pointer, context.get_value_type(dtype.dtype))

    return dtype.dtype(types.int64, types.int64, dtype), generate


@operation
def prefetch(typing: Any, table: Any, index: Any, dtype: Any) -> Any:
    """Start to load what `at` will be asked for. An index past the table does no harm."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not CHECKED:
            pointer = _element(context, builder, args[0], args[1], dtype.dtype)
            pointer = builder.bitcast(pointer, I8.as_pointer())
            hints = I32(0), I32(3), I32(1)  # to read, into every level of cache, as data
            call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, *hints)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64, dtype), generate


@operation
def copy_struct(typing: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(builder, args[0], args[1], I64(1), target.size)
        return context.get_dummy_value()

    return (types.none(target, source), generate) if target == source else None
