"""Drawing each type of unit from its field."""

from typing import Any, NamedTuple

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.unit_codes import BINARY, CATEGORICAL, SPIN
from rbmcli.kernels.jit import helper, inlined
from rbmcli.kernels.maths import exp
from rbmcli.kernels.random import subkey, uniform
from rbmcli.kernels.simd import PANEL, if_below, lane_numbers, load, store, uniforms


class Visible(NamedTuple):
    """A row of `blocks` is (type, start, stop, width). Only Gaussian units have a precision."""

    blocks: Integers
    precision: Floats
    base_bias: Floats


@inlined
def draw_bits(field: Any, key: np.uint64, offset: int) -> Any:
    # 1 where u ≤ sigmoid(field), without the division.
    return if_below(1, uniforms(key, offset) * (1 + exp(-1 * field)), 0, 1)


@helper
def draw_hidden(field: Floats, beta: np.float32, key: np.uint64, out: Floats) -> None:
    for at in range(0, field.size, PANEL):
        store(out, at, draw_bits(beta * load(field, at), key, at))


@helper
def draw_visible(
    layer: Visible, field: Floats, beta: np.float32, key: np.uint64, out: Floats
) -> None:
    """Draw from beta × the model's parameters + (1 − beta) × the base's."""
    blocks = layer.blocks
    for block in range(len(blocks)):
        kind, start, stop = blocks[block, 0], blocks[block, 1], blocks[block, 2]
        for at in range(start - start % PANEL, stop, PANEL):
            mixed = beta * load(field, at) + (1 - beta) * load(layer.base_bias, at)
            if kind == BINARY:
                mixed = draw_bits(mixed, key, at)
            elif kind == SPIN:
                mixed = 2 * draw_bits(2 * mixed, key, at) - 1
            _store_from(out, at, start, mixed)
        if kind == CATEGORICAL:
            _draw_categories(out, start, stop, blocks[block, 3], key)
        elif kind != BINARY and kind != SPIN:
            _draw_normals(out, start, stop, layer.precision, beta, key)


@inlined
def _store_from(out: Floats, at: int, start: int, panel: Any) -> None:
    """Lanes before `start` belong to earlier blocks. Those past this block will be redrawn."""
    if at < start:
        panel = if_below(lane_numbers(), start - at, load(out, at), panel)
    store(out, at, panel)


@helper
def _draw_categories(out: Floats, start: int, stop: int, width: int, key: np.uint64) -> None:
    """Turn fields into one-hot columns, in place."""
    for first in range(start, stop, width):
        column = out[first : first + width]
        top = column[0]
        for n in range(width):
            top = max(top, column[n])
        for n in range(width):
            column[n] -= top
    for at in range(start - start % PANEL, stop, PANEL):
        _store_from(out, at, start, exp(load(out, at)))
    for first in range(start, stop, width):
        column, running = out[first : first + width], np.float32(0)
        for n in range(width):
            running += column[n]
            column[n] = running
        point, chosen = running * uniform(key, first), 0
        for n in range(width):
            chosen += column[n] < point
            column[n] = 0
        column[min(chosen, width - 1)] = 1


@helper
def _draw_normals(
    out: Floats, start: int, stop: int, precisions: Floats, beta: np.float32, key: np.uint64
) -> None:
    """Turn fields into values, in place, by the Box-Muller transform."""
    for unit in range(start, stop):
        own = subkey(key, unit)
        noise = np.sqrt(-2 * np.log(uniform(own, 0))) * np.cos(
            np.float32(2 * np.pi) * uniform(own, 1)
        )
        precision = beta * precisions[unit] + (1 - beta)
        out[unit] = out[unit] / precision + noise / np.sqrt(precision)
