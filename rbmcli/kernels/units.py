"""Drawing each type of unit from its field."""

from typing import Any

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.unit_codes import BINARY
from rbmcli.kernels.jit import helper, inlined
from rbmcli.kernels.maths import exp
from rbmcli.kernels.simd import PANEL, if_below, lane_numbers, load, store, uniforms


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
    blocks: Integers, field: Floats, base: Floats, beta: np.float32, key: np.uint64, out: Floats
) -> None:
    """Draw from beta × field + (1 − beta) × base. A row of `blocks` is (type, start, stop)."""
    for block in range(len(blocks)):
        kind, start, stop = blocks[block, 0], blocks[block, 1], blocks[block, 2]
        for at in range(start - start % PANEL, stop, PANEL):
            drawn = beta * load(field, at) + (1 - beta) * load(base, at)
            if kind == BINARY:
                drawn = draw_bits(drawn, key, at)
            if at < start:  # Earlier lanes belong to earlier blocks. Later ones will be redrawn.
                drawn = if_below(lane_numbers(), start - at, load(out, at), drawn)
            store(out, at, drawn)
