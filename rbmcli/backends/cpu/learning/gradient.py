"""One step of an RBM's weights up the centered gradient of the log-likelihood.

Row i of vᵀh is a sum of the hidden means of the rows where v[i] is not zero. It is summed,
centered, applied and transposed a tile at a time, while the tile is in cache.
"""

from typing import NamedTuple

from numpy import uint64 as u64

from rbmcli.backends.cpu.gibbs.changes import Changes, add_changes, band_for, clear, new_changes
from rbmcli.backends.cpu.gibbs.packed import Packed
from rbmcli.backends.cpu.jit import helper, inlined, spliced
from rbmcli.backends.cpu.layout import aligned_zeros
from rbmcli.backends.cpu.learning.optimisers import Moments, flushed, penalty, step_for
from rbmcli.backends.cpu.learning.phases import Phases
from rbmcli.backends.cpu.maths import larger
from rbmcli.backends.cpu.simd import (
    PANEL,
    claim,
    differing,
    if_below,
    load,
    lowest_bit,
    splat,
    store,
    total,
    transpose_block,
)
from rbmcli.backends.step_rule import LEAST_PRECISION, MOST_PRECISION, StepRule
from rbmcli.core.arrays import Floats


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
    """For each unit of a visible panel: the rows where it is not zero, and value × share there.

    `tile` takes their products with one panel of hidden means.
    """

    entries: Changes
    tile: Floats


def new_columns(phases: Phases) -> Columns:
    return Columns(new_changes(PANEL, len(phases.shares)), aligned_zeros(PANEL, PANEL))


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
def step_biases(model: Packed, centering: Centering, optimiser: Optimiser, rule: StepRule) -> None:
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
    rule: StepRule,
    panel: int,
    columns: Columns,
) -> None:
    """Update the weights of a panel of visible units, with their shifts."""
    units = slice(panel * PANEL, (panel + 1) * PANEL)
    clear(centering.visible_shift[units])
    for hidden_panel in range(len(phases.hidden)):
        if centering.pairs.size:
            pairs = centering.pairs[hidden_panel, units]
        else:
            pairs = columns.tile
            _multiply(columns.entries, phases.hidden[hidden_panel], pairs)
        _step_tile(model, centering, moments, rule, panel, hidden_panel, pairs)
        hidden_units = slice(hidden_panel * PANEL, (hidden_panel + 1) * PANEL)
        _transpose(model.to_hidden[hidden_panel, units], model.to_visible[panel, hidden_units])


@spliced
def sum_pairs(phases: Phases, centering: Centering, panel: int, columns: Columns) -> None:
    """Fill in a visible panel's `pairs`, which are laid out as the weights are."""
    for hidden_panel in range(len(phases.hidden)):
        pairs = centering.pairs[hidden_panel, panel * PANEL : (panel + 1) * PANEL]
        _multiply(columns.entries, phases.hidden[hidden_panel], pairs)


@inlined
def _multiply(entries: Changes, hidden: Floats, pairs: Floats) -> None:
    clear(pairs)
    add_changes(entries, band_for(entries, len(pairs), len(hidden)), hidden, pairs, 0)


@helper
def list_columns(phases: Phases, panel: int, columns: Columns, centering: Centering) -> None:
    """It also finds the gaps of the panel's units."""
    edges, rows, scales = columns.entries
    count, width = phases.visible.shape
    gap = square_gap = splat(0)
    # The last edge of each unit moves on as its entries are written.
    last = u64(edges.shape[1] - 1)
    for n in range(PANEL):
        edges[n, last] = n * count
    for row in range(count):
        for n in range(0 if row % PANEL else PANEL):
            edges[n, row // PANEL] = edges[n, last]
        at, share = row * width + panel * PANEL, phases.shares[row]
        values = load(phases.visible, at)
        gap, square_gap = gap + share * values, square_gap + share * values * values
        active = differing(values, 0)
        while active:
            unit = u64(lowest_bit(active))
            entry = edges[unit, last]
            rows[entry] = row
            scales[entry] = share * phases.visible[u64(row), u64(panel * PANEL) + unit]
            edges[unit, last] = entry + 1
            active &= active - u64(1)
    store(centering.visible_gap, panel * PANEL, gap)
    store(centering.square_gap, panel * PANEL, square_gap)


@helper
def _step_tile(
    model: Packed,
    centering: Centering,
    moments: Moments,
    rule: StepRule,
    panel: int,
    hidden_panel: int,
    pairs: Floats,
) -> None:
    hidden_gap = load(centering.hidden_gap, hidden_panel * PANEL)
    hidden_offset = load(centering.hidden_offset, hidden_panel * PANEL)
    hidden_shift = splat(0)
    for n in range(PANEL):
        unit = panel * PANEL + n
        offset, gap = centering.visible_offset[unit], centering.visible_gap[unit]
        at = (hidden_panel * model.visible_bias.size + unit) * PANEL
        claim(model.to_hidden, at + model.visible_bias.size * PANEL)
        claim(model.to_visible[panel], (hidden_panel * PANEL + n) * PANEL)
        slope = load(pairs, n * PANEL)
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
