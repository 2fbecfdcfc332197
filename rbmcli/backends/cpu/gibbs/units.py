"""Drawing each type of unit from its field."""

import math
from typing import Any

import numpy as np
from numpy import uint64 as u64

from rbmcli.backends.cpu.gibbs.packed import CATEGORICAL, GAUSSIAN, SPIN, State, Visible
from rbmcli.backends.cpu.jit import helper, inlined, spliced
from rbmcli.backends.cpu.maths import exp, log, sine, tempered
from rbmcli.backends.cpu.random import subkey, uniform
from rbmcli.backends.cpu.simd import (
    PANEL,
    if_below,
    lane_numbers,
    lanes_below,
    load,
    lowest_bit,
    splat,
    sqrt,
    store,
    uniforms,
)
from rbmcli.core.arrays import Floats

# A column's odds that sum to within these were not harmed by the limits of `exp`.
_LEAST_ODDS, _MOST_ODDS = 1e-20, 1e25


@inlined
def draw_bits(field: Any, key: np.uint64, offset: int) -> Any:
    # 1 where u ≤ sigmoid(field), without the division.
    return if_below(1, uniforms(key, offset) * (1 + exp(-1 * field)), 0, 1)


@inlined
def draw_normals(key: np.uint64, offset: int) -> Any:
    """By the Box-Muller transform. Half a turn of the sine has the spread of a whole one."""
    angle = math.pi * (uniforms(subkey(key, -1), offset) - 0.5)
    return sqrt(-2 * log(uniforms(key, offset))) * sine(angle)


@spliced
def draw_visible(
    layer: Visible, state: State, chain: int, key: np.uint64, out: Floats, spare: Floats
) -> None:
    """Draw from beta × the model's parameters + (1 − beta) × the base's.

    `spare` is a panel longer than the layer.
    """
    blocks, field, beta = layer.blocks, state.visible_field[chain], state.betas[chain]
    base = state.visible_bases[state.base_numbers[chain]]
    base_precision = state.base_precisions[state.base_numbers[chain]]
    for block in range(len(blocks)):
        kind, start, stop = blocks[block, 0], blocks[block, 1], blocks[block, 2]
        for at in range(start - start % PANEL, stop, PANEL):
            mixed = tempered(field, base, beta, at)
            if kind == CATEGORICAL:
                store(spare, at, exp(mixed))
                drawn = splat(0)
            elif kind == GAUSSIAN:
                precision = tempered(layer.precision, base_precision, beta, at)
                drawn = (mixed + sqrt(precision) * draw_normals(key, at)) / precision
            else:
                gap = 2 if kind == SPIN else 1
                drawn = gap * draw_bits(gap * mixed, key, at) + (1 - gap)
            # Lanes before `start` belong to earlier blocks. Those past this block will be redrawn.
            if at < start:
                drawn = if_below(lane_numbers(), start - at, load(out, at), drawn)
            store(out, at, drawn)
        if kind == CATEGORICAL:
            width = blocks[block, 3]
            for first in range(start, stop, width):
                if not _LEAST_ODDS < _accumulate(spare, first, width) < _MOST_ODDS:
                    _accumulate_extreme(field, base, beta, first, width, spare)
            for first in range(start, stop, width):
                out[u64(_choose(spare, first, width, uniform(key, first)))] = 1


@inlined
def _accumulate(odds: Floats, first: int, width: int) -> np.float32:
    running = np.float32(0)
    for unit in range(u64(first), u64(first + width)):
        running += odds[unit]
        odds[unit] = running
    return running


@helper
def _accumulate_extreme(
    field: Floats, base: Floats, beta: np.float32, first: int, width: int, odds: Floats
) -> None:
    """The running odds of a column, relative to its likeliest category."""
    top, running = -math.inf, 0.0
    for unit in range(first, first + width):
        odds[unit] = beta * field[unit] + (1 - beta) * base[unit]
        top = odds[unit] if odds[unit] > top else top
    for unit in range(first, first + width):
        running += math.exp(odds[unit] - top)
        odds[unit] = running


@inlined
def _choose(running_odds: Floats, first: int, width: int, chance: np.float32) -> int:
    """The first unit of a column whose running odds reach `chance` of the column's total."""
    last = first + width - 1
    point = chance * running_odds[u64(last)]
    for at in range(first, last, PANEL):
        reached = ~lanes_below(load(running_odds, at), point)
        if reached:
            return int(at + lowest_bit(reached))
    return last
