"""One step of an RBM's weights up the centered gradient of the log-likelihood.

Row i of vᵀh is a sum of the hidden means of the rows where v[i] is not zero. It is summed,
centered, applied and transposed a tile at a time, while the tile is in cache.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32

from rbmcli.core.arrays import Floats, Integers
from rbmcli.kernels.changes import add_rows, clear
from rbmcli.kernels.jit import helper, inlined, spliced
from rbmcli.kernels.maths import larger
from rbmcli.kernels.optimisers import Moments, Rule, flushed, penalty, step_for
from rbmcli.kernels.packed import Packed
from rbmcli.kernels.phases import Phases
from rbmcli.kernels.simd import (
    PANEL,
    differing,
    if_below,
    load,
    lowest_bit,
    prefetch,
    splat,
    store,
    total,
    transpose_block,
)

# A Gaussian unit's spread, given the hidden units, stays from a tenth of the data's to twice it.
LEAST_PRECISION, MOST_PRECISION = 0.25, 100


class Centering(NamedTuple):
    """The offsets that units are measured from, and the gaps between the phases' means.

    A step of the weights moves the plain biases by −shift. `hidden_shifts` has a row for each
    visible panel, so that its sum does not depend on the threads. `pairs` is empty, unless vᵀh is
    summed beforehand so that it can be added up across processes. The hidden offsets follow the
    data's hidden means at `offset_rate` an update.
    """

    visible_offset: Floats
    hidden_offset: Floats
    visible_gap: Floats
    square_gap: Floats
    hidden_gap: Floats
    data_hidden: Floats
    pairs: Floats
    visible_shift: Floats
    hidden_shifts: Floats
    offset_rate: float


class Optimiser(NamedTuple):
    weights: Moments
    visible_bias: Moments
    hidden_bias: Moments
    precision: Moments


class Columns(NamedTuple):
    """For each unit of a visible panel: the rows where it is not zero, and value × share there."""

    counts: Integers
    rows: Integers
    scales: Floats


def new_columns(phases: Phases) -> Columns:
    shape = (PANEL, len(phases.shares))
    return Columns(np.empty(PANEL, np.uint32), np.empty(shape, np.uint32), np.empty(shape, f32))


@helper
def measure_hidden(phases: Phases, centering: Centering, panel: int) -> None:
    """Find the data's hidden means, and their gap from the model's."""
    hidden, sums = phases.hidden[panel], splat(0)
    for row in range(phases.shares.size):
        sums = sums + phases.shares[row] * load(hidden, row * PANEL)
        if row == phases.data_rows - 1:
            store(centering.data_hidden, panel * PANEL, sums)
    store(centering.hidden_gap, panel * PANEL, sums)


@helper
def step_biases(model: Packed, centering: Centering, optimiser: Optimiser, rule: Rule) -> None:
    """After `step_weights`. It also moves the hidden offsets."""
    for at in range(0, model.visible_bias.size, PANEL):
        step = step_for(load(centering.visible_gap, at), rule, optimiser.visible_bias, at)
        step = step - load(centering.visible_shift, at)
        store(model.visible_bias, at, load(model.visible_bias, at) + step)
        precision = load(model.layer.precision, at)
        slope = if_below(0, precision, -0.5 * load(centering.square_gap, at), 0)
        moved = larger(precision + step_for(slope, rule, optimiser.precision, at), LEAST_PRECISION)
        moved = if_below(moved, MOST_PRECISION, moved, MOST_PRECISION)
        store(model.layer.precision, at, if_below(0, precision, moved, 0))
    for at in range(0, model.hidden_bias.size, PANEL):
        data, offset = load(centering.data_hidden, at), load(centering.hidden_offset, at)
        store(centering.hidden_offset, at, offset + centering.offset_rate * (data - offset))
        pull = if_below(0, data, rule.sparsity - data, 0)  # Padding has a mean of 0.
        slope = load(centering.hidden_gap, at) + rule.sparsity_cost * pull
        step = step_for(slope, rule, optimiser.hidden_bias, at)
        for panel in range(len(centering.hidden_shifts)):
            step = step - load(centering.hidden_shifts[panel], at)
        store(model.hidden_bias, at, load(model.hidden_bias, at) + step)


@spliced
def step_weights(
    model: Packed,
    phases: Phases,
    centering: Centering,
    moments: Moments,
    rule: Rule,
    panel: int,
    columns: Columns,
) -> None:
    """Update the weights of a panel of visible units, with their shifts."""
    units = slice(panel * PANEL, (panel + 1) * PANEL)
    clear(centering.visible_shift[units])
    for hidden_panel in range(len(phases.hidden)):
        _step_tile(model, phases, centering, moments, rule, (panel, hidden_panel), columns)
        hidden_units = slice(hidden_panel * PANEL, (hidden_panel + 1) * PANEL)
        _transpose(model.to_hidden[hidden_panel, units], model.to_visible[panel, hidden_units])


@inlined
def sum_pairs(phases: Phases, centering: Centering, panel: int, columns: Columns) -> None:
    """Fill in a visible panel's `pairs`, which are laid out as the weights are."""
    for hidden_panel in range(len(phases.hidden)):
        first = hidden_panel * centering.visible_gap.size + panel * PANEL
        for n in range(PANEL):
            store(centering.pairs, (first + n) * PANEL, _pairs(phases, columns, hidden_panel, n))


@inlined
def _pairs(phases: Phases, columns: Columns, hidden_panel: int, n: int) -> Any:
    rows, scales = columns.rows[n, : columns.counts[n]], columns.scales[n, : columns.counts[n]]
    return add_rows(splat(0), phases.hidden[hidden_panel], rows, scales)


@helper
def list_columns(phases: Phases, panel: int, columns: Columns, centering: Centering) -> None:
    units = slice(panel * PANEL, (panel + 1) * PANEL)
    gap, square_gap = centering.visible_gap[units], centering.square_gap[units]
    clear(gap)
    clear(square_gap)
    for n in range(PANEL):
        columns.counts[n] = 0
    for row in range(len(phases.shares)):
        values = phases.visible[row, panel * PANEL : (panel + 1) * PANEL]
        active = differing(load(values, 0), 0)
        while active:
            unit = np.uint64(lowest_bit(active))
            count = np.uint64(columns.counts[unit])
            scale = values[unit] * phases.shares[row]
            columns.rows[unit, count] = row
            columns.scales[unit, count] = scale
            columns.counts[unit] += 1
            gap[unit] += scale
            square_gap[unit] += scale * values[unit]
            active &= active - np.uint64(1)


@helper
def _step_tile(
    model: Packed,
    phases: Phases,
    centering: Centering,
    moments: Moments,
    rule: Rule,
    tile: tuple[int, int],
    columns: Columns,
) -> None:
    panel, hidden_panel = tile
    hidden_gap = load(centering.hidden_gap, hidden_panel * PANEL)
    hidden_offset = load(centering.hidden_offset, hidden_panel * PANEL)
    hidden_shift = splat(0)
    for n in range(PANEL):
        unit = panel * PANEL + n
        offset, gap = centering.visible_offset[unit], centering.visible_gap[unit]
        at = (hidden_panel * model.visible_bias.size + unit) * PANEL
        # Both are in the shared cache at best, and the sum gives them time to arrive.
        prefetch(model.to_hidden, at)
        prefetch(model.to_visible[panel], (hidden_panel * PANEL + n) * PANEL)
        if centering.pairs.size:
            slope = load(centering.pairs, at)
        else:
            slope = _pairs(phases, columns, hidden_panel, n)
        weights = load(model.to_hidden, at)
        slope = slope - offset * hidden_gap - gap * hidden_offset - penalty(weights, rule)
        step = step_for(slope, rule, moments, at)
        store(model.to_hidden, at, flushed(weights + step))
        hidden_shift = hidden_shift + offset * step
        centering.visible_shift[unit] += total(step * hidden_offset)
    store(centering.hidden_shifts[panel], hidden_panel * PANEL, hidden_shift)


@helper
def _transpose(source: Floats, target: Floats) -> None:
    for j in range(0, PANEL, 8):
        for i in range(0, PANEL, 8):
            transpose_block(source, i * PANEL + j, target, j * PANEL + i)
