"""Short vectors of integers for kernels (see `sim.jit`).

Arithmetic, bit and comparison operators work element by element, and a plain integer stands for
itself in every element. Elements have 32 bits, unless they come from an array of 64.
These are LLVM's portable vectors: AVX2 here, SSE2 or NEON elsewhere.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from sim.constants import WIDTH
from sim.jit import CHECKED
from sim.jit.scalar import I32, I64, Intrinsic, call_llvm, check_index, operation
from sim.shape import shaped

Vector = Any  # a vector, seen from inside a kernel
INDICES = np.arange(8, dtype=np.int32)


class _VectorType(types.Type):  # type: ignore[misc]
    """Elements have 32 or 64 bits, or 1 in the result of a comparison.

    LLVM takes a vector apart between blocks, unless its length is a power of two. So in registers
    it has `room` for so many elements, of which only the first `width` mean anything."""

    def __init__(self, width: int, bits: int = 32) -> None:
        self.width, self.bits, self.room = width, bits, 1 << (width - 1).bit_length()
        super().__init__(name=f"Vector{width}x{bits}")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.IntType(self.bits), self.room)


register_model(_VectorType)(
    lambda manager, vector: models.PrimitiveModel(manager, vector, vector.llvm)
)


def _shuffled(builder: Any, vector: Any, start: int, stop: int, length: int) -> Any:
    """Its elements from `start` to `stop`, and then zeros."""
    places = [*range(start, stop), *[vector.type.count] * length][:length]
    order = ir.Constant(ir.VectorType(I32, length), places)
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), order)


def _resized(builder: Any, vector: Any, kind: Any) -> Any:
    is_longer = kind.element.width > vector.type.element.width
    return builder.sext(vector, kind) if is_longer else builder.trunc(vector, kind)


def _spread(context: Any, builder: Any, value: Any, given: Any, vector: _VectorType) -> Any:
    if isinstance(given, _VectorType):
        return _resized(builder, value, vector.llvm)
    number = context.cast(builder, value, given, types.Integer.from_bitwidth(vector.bits))
    zeros, places = (ir.Constant(one.llvm, None) for one in (vector, _VectorType(vector.width)))
    return builder.shuffle_vector(builder.insert_element(zeros, number, I32(0)), zeros, places)


def _widest(*kinds: Any) -> Any:
    """Of those that are vectors, if any is."""
    vectors = (kind for kind in kinds if isinstance(kind, _VectorType))
    return max(vectors, key=operator.attrgetter("bits"), default=None)


def _operands(context: Any, builder: Any, kinds: Any, args: Any, vector: Any) -> list[Any]:
    return [_spread(context, builder, *pair, vector) for pair in zip(args, kinds, strict=True)]


def _define(symbol: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    def typer(left: Any, right: Any) -> Any:
        vector = _widest(left, right)
        return _VectorType(vector.width, 1) if vector and compares else vector

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kinds = signature.args
        return emit(builder, *_operands(context, builder, kinds, args, _widest(*kinds)))

    type_callable(symbol)(lambda context: typer)
    vector, number = _VectorType, types.Integer
    for pair in ((vector, vector), (vector, number), (number, vector)):
        lower_builtin(symbol, *pair)(generate)


def _compare(sign: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.icmp_signed(sign, left, right)


def _pick(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.icmp_signed(sign, a, b), a, b)


def maximum(left: Vector, right: Vector) -> Vector:
    raise NotImplementedError("exists only in kernels")


def minimum(left: Vector, right: Vector) -> Vector:
    raise NotImplementedError("exists only in kernels")


_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.mul, ir.IRBuilder.mul)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.lshift, ir.IRBuilder.shl)
_define(operator.rshift, ir.IRBuilder.lshr)
_define(maximum, _pick(">"))
_define(minimum, _pick("<"))
for _name, _sign in {"eq": "==", "ne": "!=", "ge": ">=", "gt": ">"}.items():
    _define(getattr(operator, _name), _compare(_sign), compares=True)


def _pointer(
    context: Any, builder: Any, array: Any, value: Any, start: Any, width: int, spare: int = 0
) -> Any:
    parts = context.make_array(array)(context, builder, value)
    if CHECKED:
        check_index(context, builder, start, parts.nitems)
        check_index(context, builder, builder.add(start, I64(width - 1 - spare)), parts.nitems)
    elements = ir.VectorType(ir.IntType(array.dtype.bitwidth), width)
    return builder.bitcast(builder.gep(parts.data, [start]), elements.as_pointer())


def _loader(width: int, spare: int = 0) -> Intrinsic:
    def load(typing: Any, array: Any, start: Any) -> Any:
        """`width` elements from flat index `start`. Narrower integers are read as unsigned."""
        vector = _VectorType(width, max(array.dtype.bitwidth, 32))

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            elements = builder.load(
                _pointer(context, builder, array, args[0], args[1], width, spare), align=1
            )
            return builder.zext(_shuffled(builder, elements, 0, width, vector.room), vector.llvm)

        return vector(array, types.int64), generate

    return operation(load)


load8, load16, load32, load40 = map(_loader, (8, 16, 32, 40))
load_lane = shaped(_loader, WIDTH)  # an element for each square of a row or a column
# Only the first element need lie in the array. The caller sees to it that the rest can be read.
load_lane_beyond = shaped(_loader, WIDTH, WIDTH - 1)


@operation
def store(typing: Any, array: Any, start: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _pointer(context, builder, array, args[0], args[1], vector.width)
        elements = ir.VectorType(ir.IntType(array.dtype.bitwidth), vector.width)
        meant = _shuffled(builder, args[2], 0, vector.width, vector.width)
        builder.store(_resized(builder, meant, elements), pointer, align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, vector), generate


@operation
def add8(typing: Any, array: Any, target: Any, source: Any, amount: Any) -> Any:
    """array[target : target + 8] = array[source : source + 8] + amount, for 64-bit integers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to, start = (_pointer(context, builder, array, args[0], at, 8) for at in args[1:3])
        amounts = builder.insert_element(ir.Constant(to.type.pointee, None), args[3], I32(0))
        amounts = builder.shuffle_vector(amounts, amounts, ir.Constant(_VectorType(8).llvm, None))
        builder.store(builder.add(builder.load(start, align=1), amounts), to, align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64, types.int64), generate


@operation
def permute(typing: Any, vector: Any, places: Any) -> Any:
    """Element i of the result is element places[i] of `vector`, which has eight. It is built eight
    at a time, since LLVM knows the instruction for just that."""
    result = _VectorType(places.width, vector.bits)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = []
        for first in range(0, result.room, 8):
            own, part = _shuffled(builder, args[1], first, first + 8, 8), args[0]
            for index in map(I32, range(8)):
                element = builder.extract_element(args[0], builder.extract_element(own, index))
                part = builder.insert_element(part, element, index)
            parts.append(part)
        while len(parts) > 1:
            both = 2 * parts[0].type.count
            order = ir.Constant(ir.VectorType(I32, both), list(range(both)))
            halves = zip(parts[::2], parts[1::2], strict=True)
            parts = [builder.shuffle_vector(low, high, order) for low, high in halves]
        return parts[0]

    return result(vector, places), generate


@operation
def where(typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    vector = _widest(chosen, otherwise) or _VectorType(condition.width)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        choices = _operands(context, builder, signature.args[1:], args[1:], vector)
        return builder.select(args[0], *choices)

    return vector(condition, chosen, otherwise), generate


@operation
def to_bits(typing: Any, condition: Any) -> Any:
    """A comparison's elements as the bits of an integer."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.zext(builder.bitcast(args[0], ir.IntType(condition.room)), I64)
        return builder.and_(bits, I64((1 << condition.width) - 1))

    return types.int64(condition), generate


@operation
def equal16(typing: Any, array: Any, number: Any) -> Any:
    """The mask of the first 16 elements that equal `number`, when it is cut to their width."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        elements = builder.load(_pointer(context, builder, array, args[0], I64(0), 16), align=1)
        numbers = _spread(context, builder, args[1], types.int64, _VectorType(16))
        numbers = builder.trunc(numbers, elements.type)
        equal = builder.icmp_unsigned("==", elements, numbers)
        return builder.zext(builder.bitcast(equal, ir.IntType(16)), I64)

    return types.int64(array, types.int64), generate


def _reducer(name: str) -> Intrinsic:
    def reduce(typing: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            meant = _shuffled(builder, args[0], 0, vector.width, vector.width)
            function = f"llvm.vector.reduce.{name}.v{vector.width}i{vector.bits}"
            return builder.sext(call_llvm(builder, function, vector.llvm.element, meant), I64)

        return types.int64(vector), generate

    return operation(reduce)


largest, total, union = _reducer("smax"), _reducer("add"), _reducer("or")
