"""Lanes: 64 integers of one width, one for each replica, that kernels treat as one number.

They are generic LLVM vectors, so any processor can run them. + − × & ^ wrap around, and need
equal widths. Offsets count elements of a contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 64


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"lanes{bits}")


def _vector(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), LANES)


register_model(Lanes)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _vector(kind.bits))
)


def _operation(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Turn emit(builder, *values) into a function for kernels. Arrays arrive as pointers.

    `result` gives the type of the result from those of the arguments.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            given = zip(signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True)
            return emit(builder, *(_unwrapped(context, builder, *each) for each in given))

        def typing(_context: Any, *given: Any) -> Any:
            return result(*given)(types.StarArgTuple.from_types(given)), generate

        typing.__name__ = emit.__name__
        return intrinsic(typing)

    return decorate


def _unwrapped(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if not isinstance(kind, types.Array):
        return value
    assert kind.layout == "C"
    return context.make_array(kind)(context, builder, value).data


def _define_arithmetic(function: Any, instruction: str) -> None:
    def result(left: Any, right: Any) -> Any:
        return left if isinstance(left, Lanes) and left == right else None

    type_callable(function)(lambda _context: result)
    lower_builtin(function, Lanes, Lanes)(
        lambda _context, builder, _signature, values: getattr(builder, instruction)(*values)
    )


for _name in ("add", "sub", "mul", "and_", "xor"):
    _define_arithmetic(getattr(operator, _name), _name)


def _at(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _vector(_bits(data)).as_pointer())


def _bits(data: Any) -> int:
    return int(data.type.pointee.width)


@_operation(lambda array, _offset: Lanes(array.dtype.bitwidth))
def load(builder: Any, data: Any, offset: Any) -> Any:
    return builder.load(_at(builder, data, offset), align=1)


@_operation(lambda *_: types.void)
def store(builder: Any, data: Any, offset: Any, lanes: Any) -> None:
    builder.store(lanes, _at(builder, data, offset), align=1)


@_operation(lambda array, _offset: Lanes(array.dtype.bitwidth))
def spread(builder: Any, data: Any, offset: Any) -> Any:
    """One element of an array, in every lane."""
    value = builder.load(builder.gep(data, [offset]))
    first = builder.insert_element(_vector(_bits(data))(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _vector(32)(None))


@_operation(lambda left, _right: left)
def at_most(builder: Any, left: Any, right: Any) -> Any:
    """All ones in the lanes where left ≤ right, and zero elsewhere."""
    return builder.sext(builder.icmp_signed("<=", left, right), left.type)


@_operation(lambda lanes: Lanes(2 * lanes.bits))
def widened(builder: Any, lanes: Any) -> Any:
    return builder.sext(lanes, _vector(2 * lanes.type.element.width))


@_operation(lambda array: Lanes(2 * array.dtype.bitwidth))
def wide_zeros(_builder: Any, data: Any) -> Any:
    """Zeros twice as wide as an array's elements."""
    return _vector(2 * _bits(data))(None)


@_operation(lambda *_: types.void)
def add_to(builder: Any, data: Any, lanes: Any) -> None:
    """Add to an array of 64 integers that are at least as wide."""
    totals = _at(builder, data, ir.IntType(64)(0))
    wide = builder.sext(lanes, _vector(_bits(data)))
    builder.store(builder.add(builder.load(totals, align=1), wide), totals, align=1)
