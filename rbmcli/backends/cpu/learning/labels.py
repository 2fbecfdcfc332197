"""The gradient of log p(label | the rest of the row), as extra rows of the phases.

It is the row with its true label less the row with a label drawn from that posterior.
"""

import math

import numpy as np

from rbmcli.backends.cpu.gibbs.changes import clear, copy
from rbmcli.backends.cpu.gibbs.packed import Packed, State
from rbmcli.backends.cpu.jit import helper, kernel
from rbmcli.backends.cpu.learning.phases import Phases, store_hidden_means
from rbmcli.backends.cpu.maths import larger, softplus_excess
from rbmcli.backends.cpu.random import subkey, uniform
from rbmcli.backends.cpu.simd import PANEL, load, splat, store, total
from rbmcli.core.arrays import Floats


@kernel
def contrast_labels(
    model: Packed, state: State, phases: Phases, start: int, stop: int, step: int, weight: float
) -> None:
    """Fill two extra rows for each of these data rows. The label is the layer's last block."""
    first, last = model.layer.blocks[-1, 1], model.layer.blocks[-1, 2]
    field, scores = np.empty(model.hidden_bias.size, np.float32), np.empty(last - first)
    for row in range(start, stop):
        true = first
        for unit in range(first, last):
            true = unit if state.visible[row, unit] > 0 else true
        for unit in range(first, last):
            linear = _relabel(model, state.hidden_field[row], true, unit, field)
            excess = softplus_excess(field, field, np.float32(1))
            scores[unit - first] = model.visible_bias[unit] + linear + excess
        drawn = first + _draw(scores, uniform(subkey(state.keys[row], ~step), 0))
        for side in range(2):
            extra, unit = len(state.visible) + 2 * row + side, drawn if side else true
            if drawn == true:  # The two rows would cancel, and empty ones cost nothing.
                phases.shares[extra] = 0
                clear(phases.visible[extra])
                continue
            phases.shares[extra] = (1 - 2 * side) * weight * phases.shares[row]
            copy(state.visible[row], phases.visible[extra])
            phases.visible[extra, true] = 0
            phases.visible[extra, unit] = 1
            _relabel(model, state.hidden_field[row], true, unit, field)
            store_hidden_means(field, phases, extra)


@helper
def _relabel(model: Packed, field: Floats, old: int, new: int, out: Floats) -> float:
    """Write the hidden field with the label changed, and return the sum of its positive part."""
    sums = splat(0)
    for panel in range(len(model.to_hidden)):
        weights = model.to_hidden[panel]
        moved = load(field, panel * PANEL) + load(weights, new * PANEL) - load(weights, old * PANEL)
        store(out, panel * PANEL, moved)
        sums = sums + larger(moved, 0)
    return np.float64(total(sums))


@helper
def _draw(scores: Floats, chance: np.float32) -> int:
    top, running = scores[0], 0.0
    for score in scores:
        top = max(top, score)
    for n in range(scores.size):
        running += math.exp(scores[n] - top)
        scores[n] = running
    chosen = 0
    for score in scores:
        chosen += score < running * chance
    return min(chosen, scores.size - 1)
