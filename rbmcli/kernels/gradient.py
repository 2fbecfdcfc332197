"""One step of an RBM's weights up the centered gradient of the log-likelihood.

Row i of vᵀh is a sum of the hidden means of the rows where v[i] is not zero. It is summed,
centered, applied and transposed a tile at a time, while the tile is in cache.
"""

from typing import NamedTuple

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.kernels.changes import add_rows, clear
from rbmcli.kernels.gibbs import Packed
from rbmcli.kernels.jit import helper, kernel
from rbmcli.kernels.phases import Phases
from rbmcli.kernels.simd import (
    PANEL,
    differing,
    load,
    lowest_bit,
    splat,
    store,
    total,
    transpose_block,
)


class Centering(NamedTuple):
    """The offsets that units are measured from, and the gaps between the phases' means.

    A step of the weights moves the plain biases by −shift. `hidden_shifts` has a row for each
    visible panel, so that its sum does not depend on the threads.
    """

    visible_offset: Floats
    hidden_offset: Floats
    visible_gap: Floats
    hidden_gap: Floats
    visible_shift: Floats
    hidden_shifts: Floats


class Rule(NamedTuple):
    rate: float
    l2: float


class _Columns(NamedTuple):
    """For each unit of a visible panel: the rows where it is not zero, and value × share there."""

    counts: Integers
    rows: Integers
    scales: Floats


@kernel
def step_weights(
    model: Packed, phases: Phases, centering: Centering, rule: Rule, panels: Integers
) -> None:
    """Update the weights of the visible units in `panels`, with their gaps and shifts."""
    shape = (PANEL, len(phases.shares))
    columns = _Columns(
        np.empty(PANEL, np.int32), np.empty(shape, np.int32), np.empty(shape, np.float32)
    )
    for panel in panels:
        units = slice(panel * PANEL, (panel + 1) * PANEL)
        _list_columns(phases, panel, columns, centering.visible_gap[units])
        clear(centering.visible_shift[units])
        for hidden_panel in range(len(phases.hidden)):
            _step_tile(model, phases, centering, rule, panel, hidden_panel, columns)
            hidden_units = slice(hidden_panel * PANEL, (hidden_panel + 1) * PANEL)
            _transpose(model.to_hidden[hidden_panel, units], model.to_visible[panel, hidden_units])


@helper
def _list_columns(phases: Phases, panel: int, columns: _Columns, gap: Floats) -> None:
    clear(gap)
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
            active &= active - np.uint64(1)


@helper
def _step_tile(
    model: Packed,
    phases: Phases,
    centering: Centering,
    rule: Rule,
    panel: int,
    hidden_panel: int,
    columns: _Columns,
) -> None:
    hidden_gap = load(centering.hidden_gap, hidden_panel * PANEL)
    hidden_offset = load(centering.hidden_offset, hidden_panel * PANEL)
    hidden_shift = splat(0)
    tile = model.to_hidden[hidden_panel]
    for n in range(PANEL):
        unit, count = panel * PANEL + n, columns.counts[n]
        offset, gap = centering.visible_offset[unit], centering.visible_gap[unit]
        rows, scales = columns.rows[n, :count], columns.scales[n, :count]
        slope = add_rows(splat(0), phases.hidden[hidden_panel], rows, scales)
        weights = load(tile, unit * PANEL)
        slope = slope - offset * hidden_gap - gap * hidden_offset - rule.l2 * weights
        step = rule.rate * slope
        store(tile, unit * PANEL, weights + step)
        hidden_shift = hidden_shift + offset * step
        centering.visible_shift[unit] += total(step * hidden_offset)
    store(centering.hidden_shifts[panel], hidden_panel * PANEL, hidden_shift)


@helper
def _transpose(source: Floats, target: Floats) -> None:
    for j in range(0, PANEL, 8):
        for i in range(0, PANEL, 8):
            transpose_block(source, i * PANEL + j, target, j * PANEL + i)
