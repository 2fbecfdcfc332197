"""Drawing each type of unit from its field."""

import numpy as np
from numpy import float32 as f32

from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.unit_codes import BINARY
from rbmcli.kernels.jit import helper, inlined
from rbmcli.kernels.maths import exp32
from rbmcli.kernels.random import subkey, uniform


@inlined
def _draw_bit(field: np.float32, key: np.uint64, unit: int) -> np.float32:
    # u ≤ sigmoid(field), without the division.
    return f32(1) if uniform(key, unit) * (f32(1) + exp32(-field)) <= f32(1) else f32(0)


@helper
def draw_hidden(field: Floats, beta: np.float32, key: np.uint64, out: Floats) -> None:
    for j in range(field.size):
        out[j] = _draw_bit(beta * field[j], key, j)


@helper
def draw_visible(
    blocks: Integers, field: Floats, base: Floats, beta: np.float32, key: np.uint64, out: Floats
) -> None:
    """Draw from beta × field + (1 − beta) × base. A row of `blocks` is (type, start, stop)."""
    for i in range(field.size):
        out[i] = beta * field[i] + (f32(1) - beta) * base[i]
    for block in range(len(blocks)):
        units = out[blocks[block, 1] : blocks[block, 2]]
        if blocks[block, 0] == BINARY:
            _draw_binary(units, subkey(key, block))


@helper
def _draw_binary(units: Floats, key: np.uint64) -> None:
    for i in range(units.size):
        units[i] = _draw_bit(units[i], key, i)
