"""One or two *pairs* of 32-bit floats in a register, for kernels (see `sim.jit`). `+`, `-` and `*`
work element by element."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from sim.jit import CHECKED
from sim.jit.scalar import I32, I64, check_index, operation


class _FloatsType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width, self.llvm = width, ir.VectorType(ir.FloatType(), width)
        super().__init__(name=f"Floats{width}")


_PAIR = _FloatsType(2)
register_model(_FloatsType)(lambda manager, own: models.PrimitiveModel(manager, own, own.llvm))


def _same_floats(left: Any, right: Any) -> Any:
    return left if isinstance(left, _FloatsType) and left == right else None


for _symbol, _name in ((operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")):
    type_callable(_symbol)(lambda context: _same_floats)
    lower_builtin(_symbol, _FloatsType, _FloatsType)(
        lambda context, builder, signature, args, name=_name: getattr(builder, name)(*args)
    )


@operation
def float_pair(typing: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        half = builder.insert_element(ir.Constant(_PAIR.llvm, None), args[0], I32(0))
        return builder.insert_element(half, args[1], I32(1))

    return _PAIR(types.float32, types.float32), generate


@operation
def second_of(typing: Any, pair: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(args[0], I32(1))

    return types.float32(pair), generate


def _shuffle(places: list[int], *operands: Any) -> Any:
    """The result has these `places` of the operands, which are counted on from first to last."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = ir.Constant(ir.VectorType(I32, len(places)), places)
        return builder.shuffle_vector(args[0], args[-1], chosen)

    return _FloatsType(len(places))(*operands), generate


@operation
def side_by_side(typing: Any, left: Any, right: Any) -> Any:
    return _shuffle([0, 1, 2, 3], left, right)


@operation
def seconds(typing: Any, two: Any) -> Any:
    """Two pairs, each with its second in both places."""
    return _shuffle([1, 1, 3, 3], two)


@operation
def with_firsts(typing: Any, two: Any, others: Any) -> Any:
    """Two pairs, with the others' firsts in place of their own."""
    return _shuffle([4, 1, 6, 3], two, others)


@operation
def left_of(typing: Any, two: Any) -> Any:
    return _shuffle([0, 1], two)


@operation
def right_of(typing: Any, two: Any) -> Any:
    return _shuffle([2, 3], two)


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    if CHECKED:
        check_index(context, builder, args[1], builder.lshr(array.nitems, I64(1)))
    return builder.gep(builder.bitcast(array.data, _PAIR.llvm.as_pointer()), [args[1]])


@operation
def load_pair(typing: Any, array: Any, index: Any) -> Any:
    """Elements 2 index and 2 index + 1."""
    return _PAIR(array, types.int64), lambda *terms: terms[1].load(_pointer(*terms), align=4)


@operation
def store_pair(typing: Any, array: Any, index: Any, pair: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _pointer(context, builder, signature, args), align=4)
        return context.get_dummy_value()

    return types.none(array, types.int64, pair), generate
