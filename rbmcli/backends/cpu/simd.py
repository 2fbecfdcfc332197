"""Panels: 64 numbers that kernels hold in registers and treat as one.

They are generic LLVM vectors, so any processor can run them.
Panels support + − × ÷ with each other and with scalars. They are float32, unless loaded from an
array of integers. Those also have & and ^, and wrap around in the width of the widest panel, until
they meet a float. Floats stored to an int16 array wrap too. Offsets count elements of a contiguous
array, whatever its shape, and are not checked.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

PANEL = 64

_INT = ir.IntType(32)
_WORDS = ir.VectorType(_INT, PANEL)
_VECTOR = ir.VectorType(ir.FloatType(), PANEL)


class PanelType(types.Type):  # type: ignore[misc]
    def __init__(self, lane: Any, vector: Any) -> None:
        super().__init__(f"panel of {lane}")
        self.lane, self.vector = lane, vector


_panel = PanelType(types.float32, _VECTOR)
_WHOLE = {
    bits: PanelType(types.Integer.from_bitwidth(bits), ir.VectorType(ir.IntType(bits), PANEL))
    for bits in (8, 16, 32, 64)
}
_PANEL_OF = {kind.lane: kind for kind in (_panel, *_WHOLE.values())}
register_model(PanelType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _like_first(first: Any, *_others: Any) -> Any:
    return first if isinstance(first, PanelType) else _PANEL_OF[first.dtype]


def _twice_as_wide(panel: Any) -> Any:
    return _WHOLE[2 * panel.lane.bitwidth]


def _operation(*signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn emit(builder, *values) into a function for kernels. Arrays arrive as pointers.

    The signature is the result's type, then the arguments'. Each may be a function of those given.
    """

    def resolved(given: Any) -> list[Any]:
        return [kind(*given) if inspect.isfunction(kind) else kind for kind in signature]

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, call: Any, values: Any) -> Any:
            arguments = cgutils.unpack_tuple(builder, values[0])
            given = zip(call.args[0], resolved(call.args[0])[1:], arguments, strict=True)
            return emit(builder, *(_converted(context, builder, *each) for each in given))

        def typing(_context: Any, *given: Any) -> Any:
            return resolved(given)[0](types.StarArgTuple.from_types(given)), generate

        typing.__name__ = emit.__name__
        return intrinsic(typing)

    return decorate


def _converted(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    if wanted is types.Array:
        assert given.layout == "C"
        return context.make_array(given)(context, builder, value).data
    if isinstance(given, PanelType) and given != wanted:
        if wanted == _panel:
            return builder.sitofp(value, _VECTOR)
        if given == _panel:
            return builder.trunc(builder.fptosi(value, _WORDS), wanted.vector)
        return builder.sext(value, wanted.vector)
    if isinstance(wanted, PanelType) and not isinstance(given, PanelType):
        return _spread(builder, context.cast(builder, value, given, wanted.lane), PANEL)
    return context.cast(builder, value, given, wanted)


def _spread(builder: Any, scalar: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(scalar.type, lanes)(None), scalar, _INT(0))
    return _shuffle(builder, first, [0] * lanes)


def _shuffle(builder: Any, first: Any, lanes: list[int], second: Any = None) -> Any:
    mask = ir.VectorType(_INT, len(lanes))(lanes)
    return builder.shuffle_vector(first, first if second is None else second, mask)


def _at(builder: Any, data: Any, offset: Any, lanes: int = PANEL) -> Any:
    vector = ir.VectorType(data.type.pointee, lanes)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _call(builder: Any, name: str, *values: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR] * len(values))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{PANEL}f32")
    return builder.call(function, values)


def _words(value: int) -> Any:
    return _WORDS([value] * PANEL)


def _reduce(builder: Any, combine: Any, panel: Any) -> Any:
    while (half := panel.type.count // 2) > 0:
        halves = (list(range(half)), list(range(half, 2 * half)))
        panel = combine(*(_shuffle(builder, panel, lanes) for lanes in halves))
    return builder.extract_element(panel, _INT(0))


def _define_arithmetic(function: Any, instruction: str) -> None:
    def result(*operands: Any) -> Any:
        if not (panels := [kind for kind in operands if isinstance(kind, PanelType)]):
            return None
        lanes = [kind.lane if kind in panels else kind for kind in operands]
        if instruction == "div" or not all(isinstance(lane, types.Integer) for lane in lanes):
            return _panel
        return _WHOLE[max(kind.lane.bitwidth for kind in panels)]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs, kind = zip(signature.args, values, strict=True), signature.return_type
        operands = [_converted(context, builder, given, kind, value) for given, value in pairs]
        if kind != _panel:
            return getattr(builder, instruction)(*operands)
        return getattr(builder, f"f{instruction}")(*operands, flags=["contract"])

    type_callable(function)(lambda _context: result)
    for pair in ((PanelType, PanelType), (PanelType, types.Number), (types.Number, PanelType)):
        lower_builtin(function, *pair)(generate)


for _name in ("add", "sub", "mul", "truediv", "and_", "xor"):
    _define_arithmetic(getattr(operator, _name), _name.removeprefix("true"))


@_operation(_panel, _panel)
def splat(_builder: Any, scalar: Any) -> Any:
    return scalar


@_operation(_like_first, types.Array, types.intp)
def load(builder: Any, data: Any, offset: Any) -> Any:
    return builder.load(_at(builder, data, offset), align=1)


@_operation(types.void, types.Array, types.intp, _like_first)
def store(builder: Any, data: Any, offset: Any, panel: Any) -> None:
    builder.store(panel, _at(builder, data, offset), align=1)


@_operation(_like_first, types.Array, types.intp)
def broadcast(builder: Any, data: Any, offset: Any) -> Any:
    """One element of an array, in every lane."""
    return _spread(builder, builder.load(builder.gep(data, [offset])), PANEL)


@_operation(_twice_as_wide, _twice_as_wide)
def widened(_builder: Any, integers: Any) -> Any:
    return integers


@_operation(_like_first, _like_first, _like_first)
def at_most(builder: Any, left: Any, right: Any) -> Any:
    """Of integers: all ones in the lanes where left ≤ right, and zero elsewhere."""
    return builder.sext(builder.icmp_signed("<=", left, right), left.type)


def _fetch(builder: Any, data: Any, offset: Any, to_write: bool) -> None:
    start = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
    signature = ir.FunctionType(ir.VoidType(), [start.type, _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    for line in range(0, PANEL * getattr(data.type.pointee, "width", 32) // 8, 64):
        builder.call(function, [builder.gep(start, [_INT(line)]), *map(_INT, (+to_write, 3, 1))])


@_operation(types.void, types.Array, types.intp)
def prefetch(builder: Any, data: Any, offset: Any) -> None:
    """Start to bring a panel into cache. It may lie outside the array."""
    _fetch(builder, data, offset, to_write=False)


@_operation(types.void, types.Array, types.intp)
def claim(builder: Any, data: Any, offset: Any) -> None:
    """Prefetch a panel to write to it, which takes it away from other cores' caches."""
    _fetch(builder, data, offset, to_write=True)


@_operation(_panel, _panel)
def sqrt(builder: Any, panel: Any) -> Any:
    return _call(builder, "sqrt", panel)


@_operation(_panel, _panel, _panel, _panel, _panel)
def if_below(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """In each lane: `then` if left < right, else `otherwise`."""
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


@_operation(_panel)
def lane_numbers(_builder: Any) -> Any:
    return _VECTOR([float(lane) for lane in range(PANEL)])


@_operation(_panel, _panel)
def absolute(builder: Any, panel: Any) -> Any:
    return _call(builder, "fabs", panel)


@_operation(_panel, _panel)
def rounded(builder: Any, panel: Any) -> Any:
    return _call(builder, "rint", panel)


@_operation(_panel, _panel)
def rough_log2(builder: Any, panel: Any) -> Any:
    """Of positive normal numbers, from their bits. It is up to 0.09 too low."""
    bits = builder.sub(builder.bitcast(panel, _WORDS), _words(127 << 23))
    return builder.fmul(builder.sitofp(bits, _VECTOR), _VECTOR([2.0**-23] * PANEL))


@_operation(_panel, _panel, _panel)
def times_power_of_two(builder: Any, panel: Any, whole: Any) -> Any:
    """panel × 2^whole, by adding to its exponent bits. The result must be a normal number."""
    shift = builder.shl(builder.fptosi(whole, _WORDS), _words(23))
    return builder.bitcast(builder.add(builder.bitcast(panel, _WORDS), shift), _VECTOR)


@_operation(_panel, types.uint64, types.intp)
def uniforms(builder: Any, key: Any, offset: Any) -> Any:
    """Numbers in (0, 1]: a hash of the whole key and of each lane's position, offset + lane."""

    def spread(value: Any) -> Any:
        return _spread(builder, builder.trunc(value, _INT), PANEL)

    def mix(x: Any, shift: int, factor: int) -> Any:
        return builder.mul(builder.xor(x, builder.lshr(x, _words(shift))), _words(factor))

    stride = 0x9E3779B9
    x = spread(builder.add(key, builder.mul(offset, offset.type(stride))))
    x = builder.add(x, _WORDS([lane * stride % 2**32 for lane in range(PANEL)]))
    x = builder.xor(mix(x, 16, 0x21F0AAAD), spread(builder.lshr(key, key.type(32))))
    x = mix(mix(x, 15, 0x735A2D97), 15, 0x846CA68B)
    odd = builder.sitofp(builder.or_(builder.lshr(x, _words(1)), _words(1)), _VECTOR)
    return builder.fmul(odd, _VECTOR([2.0**-31] * PANEL))


@_operation(types.float32, _panel)
def total(builder: Any, panel: Any) -> Any:
    return _reduce(builder, builder.fadd, panel)


@_operation(types.float32, _panel)
def product(builder: Any, panel: Any) -> Any:
    return _reduce(builder, builder.fmul, panel)


@_operation(types.uint64, _panel, _panel)
def differing(builder: Any, left: Any, right: Any) -> Any:
    """A word whose bit n says whether the panels differ in lane n."""
    return builder.bitcast(builder.fcmp_unordered("!=", left, right), ir.IntType(PANEL))


@_operation(types.uint64, _panel, _panel)
def lanes_below(builder: Any, left: Any, right: Any) -> Any:
    """A word whose bit n says whether left < right in lane n."""
    return builder.bitcast(builder.fcmp_ordered("<", left, right), ir.IntType(PANEL))


@_operation(types.intp, types.Array, types.intp, types.uint64, types.int32)
def list_bits(builder: Any, out: Any, count: Any, word: Any, first: Any) -> Any:
    """Write first + n for each set bit n from out[count] on, and return the new count.

    It has no branches to mispredict. It spoils up to eight more entries of the int32 array.
    """
    places = (bytes(n for n in range(8) if byte >> n & 1).ljust(8) for byte in range(256))
    table = _table(builder, b"".join(places))
    for shift in range(0, PANEL, 8):
        byte = builder.and_(builder.lshr(word, word.type(shift)), word.type(255))
        row = builder.load(_at(builder, table, builder.shl(byte, byte.type(3)), 8), align=1)
        base = _spread(builder, builder.add(first, _INT(shift)), 8)
        numbers = builder.add(builder.zext(row, base.type), base)
        builder.store(numbers, _at(builder, out, count, 8), align=4)
        count = builder.add(count, builder.ctpop(byte))
    return count


def _table(builder: Any, content: bytes) -> Any:
    name = builder.module.get_unique_name("table")
    table = cgutils.global_constant(builder.module, name, cgutils.make_bytearray(content))
    return builder.bitcast(table, cgutils.voidptr_t)


@_operation(types.int64, types.uint64)
def count_bits(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@_operation(types.int64, types.uint64)
def lowest_bit(builder: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not zero."""
    return builder.cttz(word, ir.IntType(1)(1))


@_operation(types.void, types.Array, types.intp, types.Array, types.intp)
def transpose_block(builder: Any, source: Any, start: Any, target: Any, target_start: Any) -> None:
    """Copy an 8 × 8 block, transposed, between arrays whose rows are panels."""

    def row(data: Any, first: Any, number: int) -> Any:
        offset = builder.add(first, first.type(number * PANEL))
        return _at(builder, data, offset, 8)

    rows = [builder.load(row(source, start, n), align=4) for n in range(8)]
    # Each round swaps the off-diagonal quarters of blocks of one size.
    for size in (4, 2, 1):
        low = [n + (8 - size if n & size else 0) for n in range(8)]
        for n in (n for n in range(8) if not n & size):
            pair = rows[n], rows[n + size]
            rows[n] = _shuffle(builder, pair[0], low, pair[1])
            rows[n + size] = _shuffle(builder, pair[0], [lane + size for lane in low], pair[1])
    for n in range(8):
        builder.store(rows[n], row(target, target_start, n), align=4)
