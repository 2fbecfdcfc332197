"""One step of an RBM's weights up the centered gradient of the log-likelihood.

Row i of vᵀh is a sum of the hidden means of the rows where v[i] is not zero. It is summed,
centered, applied and transposed a tile at a time, while the tile is in cache.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from rbmcli.core.arrays import Floats, Integers
from rbmcli.kernels.changes import clear
from rbmcli.kernels.gibbs import Packed
from rbmcli.kernels.jit import helper, kernel
from rbmcli.kernels.maths import dot, sigmoid32
from rbmcli.kernels.simd import PANEL, add_rows, differing, lowest_bit


class Phases(NamedTuple):
    """The rows of both phases: visible values, hidden means in panels, and each row's share.

    The shares of the data's rows sum to 1, and those of the model's rows to −1.
    """

    visible: Floats
    hidden: Floats
    shares: Floats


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
def hidden_means(fields: Floats, units: int, phases: Phases, first_row: int) -> None:
    """Padding keeps a zero mean, and so never gains a weight."""
    for row in range(len(fields)):
        for panel in range(len(phases.hidden)):
            field = fields[row, panel * PANEL : min((panel + 1) * PANEL, units)]
            means = phases.hidden[panel, first_row + row]
            for j in range(field.size):
                # A floor far below any effect keeps slow subnormal numbers out of the sums.
                means[j] = sigmoid32(max(field[j], f32(-30)))


@kernel
def sum_hidden(phases: Phases, rows: Integers, out: Floats) -> None:
    """out = Σ share × hidden means, over the first len(rows) rows; `rows` is their range."""
    clear(out)
    for panel in range(len(phases.hidden)):
        add_rows(out, panel * PANEL, phases.hidden[panel], rows, phases.shares)


@kernel
def step_weights(
    model: Packed, phases: Phases, centering: Centering, rule: Rule, panels: Integers
) -> None:
    """Update the weights of the visible units in `panels`, with their gaps and shifts."""
    shape = (PANEL, len(phases.shares))
    columns = _Columns(
        np.empty(PANEL, np.int32), np.empty(shape, np.int32), np.empty(shape, np.float32)
    )
    row = np.empty(PANEL, np.float32)
    for panel in panels:
        units = slice(panel * PANEL, (panel + 1) * PANEL)
        _list_columns(phases, panel, columns, centering.visible_gap[units], row)
        clear(centering.visible_shift[units])
        clear(centering.hidden_shifts[panel])
        for hidden_panel in range(len(phases.hidden)):
            _step_tile(model, phases, centering, rule, panel, hidden_panel, columns, row)
            hidden_units = slice(hidden_panel * PANEL, (hidden_panel + 1) * PANEL)
            _transpose(model.to_hidden[hidden_panel, units], model.to_visible[panel, hidden_units])


@helper
def _list_columns(phases: Phases, panel: int, columns: _Columns, gap: Floats, zero: Floats) -> None:
    clear(zero)
    clear(gap)
    for n in range(PANEL):
        columns.counts[n] = 0
    for row in range(len(phases.shares)):
        values = phases.visible[row, panel * PANEL : (panel + 1) * PANEL]
        active = differing(values, zero, 0)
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
    step: Floats,
) -> None:
    hidden = slice(hidden_panel * PANEL, (hidden_panel + 1) * PANEL)
    hidden_gap, hidden_offset = centering.hidden_gap[hidden], centering.hidden_offset[hidden]
    hidden_shift = centering.hidden_shifts[panel, hidden]
    rate, l2 = f32(rule.rate), f32(rule.l2)
    for n in range(PANEL):
        unit, count = panel * PANEL + n, columns.counts[n]
        offset, gap = centering.visible_offset[unit], centering.visible_gap[unit]
        weights = model.to_hidden[hidden_panel, unit]
        for j in range(step.size):
            step[j] = -offset * hidden_gap[j] - gap * hidden_offset[j] - l2 * weights[j]
        rows, scales = columns.rows[n, :count], columns.scales[n, :count]
        add_rows(step, 0, phases.hidden[hidden_panel], rows, scales)
        for j in range(step.size):
            step[j] *= rate
            weights[j] += step[j]
            hidden_shift[j] += offset * step[j]
        centering.visible_shift[unit] += dot(step, hidden_offset)


@helper
def _transpose(source: Floats, target: Floats) -> None:
    for j in range(PANEL):
        for i in range(PANEL):
            target[j, i] = source[i, j]
