"""The few operations that LLVM will not vectorise from plain loops, as portable vector code.

All of them work on panels: runs of 64 consecutive float32 values.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rbmcli.core.arrays import Array

PANEL = 64

_FLOATS = ir.VectorType(ir.FloatType(), PANEL)
_LANE_ZERO = ir.Constant(ir.VectorType(ir.IntType(32), PANEL), None)


def _element(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])


def _load(builder: Any, pointer: Any) -> Any:
    return builder.load(builder.bitcast(pointer, _FLOATS.as_pointer()), align=4)


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(_FLOATS, None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _LANE_ZERO)


def _add_rows(_typing: Any, out: Any, offset: Any, panel: Any, rows: Any, scales: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        total = cgutils.alloca_once_value(builder, ir.Constant(_FLOATS, None))
        count = context.make_array(rows)(context, builder, args[3]).nitems
        with cgutils.for_range(builder, count) as loop:
            row = builder.load(_element(context, builder, rows, args[3], loop.index))
            scale = builder.load(_element(context, builder, scales, args[4], loop.index))
            start = builder.mul(builder.sext(row, count.type), count.type(PANEL))
            values = _load(builder, _element(context, builder, panel, args[2], start))
            term = builder.fmul(values, _splat(builder, scale), flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        target = _element(context, builder, out, args[0], args[1])
        result = builder.fadd(_load(builder, target), builder.load(total))
        builder.store(result, builder.bitcast(target, _FLOATS.as_pointer()), align=4)

    return types.void(out, types.intp, panel, rows, scales), generate


def _differing(_typing: Any, first: Any, second: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        left = _load(builder, _element(context, builder, first, args[0], args[2]))
        right = _load(builder, _element(context, builder, second, args[1], args[2]))
        return builder.bitcast(builder.fcmp_unordered("!=", left, right), ir.IntType(PANEL))

    return types.uint64(first, second, types.intp), generate


def _lowest_bit(_typing: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.int64(types.uint64), generate


if TYPE_CHECKING:

    def add_rows(out: Array, offset: int, panel: Array, rows: Array, scales: Array) -> None:
        """out[offset : offset + 64] += scales @ panel[rows], summed in registers."""

    def differing(first: Array, second: Array, offset: int) -> np.uint64:
        """A word whose bit n says whether the two arrays differ at offset + n."""

    def lowest_bit(word: np.uint64) -> int:
        """The position of the lowest set bit of a word that is not zero."""
else:
    add_rows, differing, lowest_bit = map(intrinsic, (_add_rows, _differing, _lowest_bit))
