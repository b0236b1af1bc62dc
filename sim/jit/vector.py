"""Short vectors of 32-bit integers for kernels (see `sim.jit`).

Arithmetic, bit and comparison operators work element by element, and a plain integer stands for
itself in every element. These are LLVM's portable vectors: AVX2 here, SSE2 or NEON elsewhere.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from sim.jit import CHECKED
from sim.jit.scalar import I32, I64, Intrinsic, call_llvm, check_index, operation

Vector = Any  # a vector, seen from inside a kernel


class _VectorType(types.Type):  # type: ignore[misc]
    """Elements have 32 bits, or 1 in the result of a comparison."""

    def __init__(self, width: int, bits: int = 32) -> None:
        self.width, self.bits = width, bits
        super().__init__(name=f"Vector{width}x{bits}")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.IntType(self.bits), self.width)


register_model(_VectorType)(
    lambda manager, vector: models.PrimitiveModel(manager, vector, vector.llvm)
)


def _spread(context: Any, builder: Any, value: Any, given: Any, width: int) -> Any:
    if isinstance(given, _VectorType):
        return value
    zeros = ir.Constant(_VectorType(width).llvm, None)
    first = builder.insert_element(zeros, context.cast(builder, value, given, types.int32), I32(0))
    return builder.shuffle_vector(first, zeros, zeros)


def _operands(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    width = next(given.width for given in signature.args if isinstance(given, _VectorType))
    pairs = zip(args, signature.args, strict=True)
    return [_spread(context, builder, value, given, width) for value, given in pairs]


def _define(symbol: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    def typer(left: Any, right: Any) -> Any:
        vector = left if isinstance(left, _VectorType) else right
        if not isinstance(vector, _VectorType):
            return None
        return _VectorType(vector.width, 1) if compares else vector

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *_operands(context, builder, signature, args))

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
for _symbol, _sign in ((operator.eq, "=="), (operator.ne, "!="), (operator.ge, ">=")):
    _define(_symbol, _compare(_sign), compares=True)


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

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            elements = builder.load(
                _pointer(context, builder, array, args[0], args[1], width, spare), align=1
            )
            return builder.zext(elements, _VectorType(width).llvm)

        return _VectorType(width)(array, types.int64), generate

    return operation(load)


load8, load16 = _loader(8), _loader(16)
# Only the first element need lie in the array. The caller sees to it that the rest can be read.
load16_beyond = _loader(16, spare=15)


@operation
def store(typing: Any, array: Any, start: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _pointer(context, builder, array, args[0], args[1], vector.width)
        elements = ir.VectorType(ir.IntType(array.dtype.bitwidth), vector.width)
        builder.store(builder.trunc(args[2], elements), pointer, align=1)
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
    """Element i of the result is element places[i] of `vector`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = args[0]
        for index in map(I32, range(vector.width)):
            element = builder.extract_element(args[0], builder.extract_element(args[1], index))
            result = builder.insert_element(result, element, index)
        return result

    return vector(vector, places), generate


@operation
def advance(typing: Any, vector: Any) -> Any:
    """Element i of the result is element i + 1 of `vector`, and the last is 0."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = ir.Constant(vector.llvm, list(range(1, vector.width + 1)))
        return builder.shuffle_vector(args[0], ir.Constant(vector.llvm, None), places)

    return vector(vector), generate


@operation
def where(typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(*_operands(context, builder, signature, args))

    return _VectorType(condition.width)(condition, chosen, otherwise), generate


@operation
def to_bits(typing: Any, condition: Any) -> Any:
    """A comparison's elements as the bits of an integer."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(condition.width)), I64)

    return types.int64(condition), generate


@operation
def equal16(typing: Any, array: Any, number: Any) -> Any:
    """The mask of the first 16 elements that equal `number`, when it is cut to their width."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        elements = builder.load(_pointer(context, builder, array, args[0], I64(0), 16), align=1)
        numbers = builder.trunc(_spread(context, builder, args[1], types.int64, 16), elements.type)
        equal = builder.icmp_unsigned("==", elements, numbers)
        return builder.zext(builder.bitcast(equal, ir.IntType(16)), I64)

    return types.int64(array, types.int64), generate


def _reducer(name: str) -> Intrinsic:
    def reduce(typing: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            function = f"llvm.vector.reduce.{name}.v{vector.width}i32"
            return builder.sext(call_llvm(builder, function, I32, args[0]), I64)

        return types.int64(vector), generate

    return operation(reduce)


largest, total, union = _reducer("smax"), _reducer("add"), _reducer("or")
