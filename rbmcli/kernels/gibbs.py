"""Block Gibbs sweeps of an RBM, for many chains.

A chain at `beta` samples the model whose parameters are beta × the RBM's + (1 − beta) × those of
a base model with independent visible units. With a zero base, beta is the inverse temperature.
"""

from typing import NamedTuple

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.kernels.changes import Changes, clear, copy, propagate, record_changes
from rbmcli.kernels.jit import helper, kernel
from rbmcli.kernels.maths import larger, softplus_excess
from rbmcli.kernels.random import subkey
from rbmcli.kernels.simd import PANEL, if_below, load, splat, total
from rbmcli.kernels.units import Visible, draw_hidden, draw_visible

# This many chains share each panel of weights while it is in cache.
GROUP = 128
# Running float32 fields drift, so they are summed afresh this often.
REBUILD_EVERY = 256


class Packed(NamedTuple):
    """An RBM in the kernels' layout. The `_units` words mark real units, as against padding."""

    to_hidden: Floats
    to_visible: Floats
    visible_bias: Floats
    hidden_bias: Floats
    layer: Visible
    visible_units: Array
    hidden_units: Array


class State(NamedTuple):
    """A row for each chain. Visible units outside its `free` words are clamped."""

    visible: Floats
    hidden: Floats
    visible_field: Floats
    hidden_field: Floats
    free: Array
    keys: Array
    betas: Floats


class Scratch(NamedTuple):
    changes: Changes
    row: Floats


@kernel
def sweep(
    model: Packed, state: State, start: int, stop: int, step: int, sweeps: int, rebuild: bool
) -> None:
    """Advance chains start to stop, which have made `step` sweeps so far.

    After setting the visible units, `rebuild` the fields with no sweeps. After a change of the
    weights, `rebuild` in the next sweep: its hidden units still follow the old weights.
    """
    scratch = _new_scratch(model, stop - start)
    for first in range(start, stop, GROUP):
        last = min(first + GROUP, stop)
        if rebuild and sweeps == 0:
            _rebuild_hidden_field(model, state, first, last, scratch)
        for now in range(step, step + sweeps):
            _sweep_group(model, state, first, last, now, rebuild and now == step, scratch)


@kernel
def anneal(
    model: Packed, state: State, start: int, stop: int, step: int, betas: Floats, log_w: Floats
) -> None:
    """Move to each of `betas` in turn, adding the log importance weight, and sweep there."""
    scratch = _new_scratch(model, stop - start)
    for first in range(start, stop, GROUP):
        last = min(first + GROUP, stop)
        for n in range(betas.size):
            for chain in range(first, last):
                log_w[chain] += _log_ratio(model, state, chain, betas[n])
                state.betas[chain] = betas[n]
            _sweep_group(model, state, first, last, step + n, False, scratch)


@kernel
def log_ratios(
    model: Packed, state: State, start: int, stop: int, betas: Floats, out: Floats
) -> None:
    for chain in range(start, stop):
        out[chain] = _log_ratio(model, state, chain, betas[chain])


@kernel
def _new_scratch(model: Packed, chains: int) -> Scratch:
    width = max(model.visible_bias.size, model.hidden_bias.size)
    capacity = min(chains, GROUP) * width
    starts = np.empty(GROUP + 1, np.int32)
    starts[0] = 0
    changes = Changes(starts, np.empty(capacity, np.int32), np.empty(capacity, np.float32))
    return Scratch(changes, np.empty(width, np.float32))


@helper
def _sweep_group(
    model: Packed, state: State, first: int, last: int, step: int, rebuild: bool, scratch: Scratch
) -> None:
    changes, new = scratch
    rebuild |= step % REBUILD_EVERY == 0
    for chain in range(first, last):
        key = subkey(state.keys[chain], 2 * step)
        draw_hidden(state.hidden_field[chain], state.betas[chain], key, new)
        if rebuild:
            clear(state.hidden[chain])
            copy(model.visible_bias, state.visible_field[chain])
        record_changes(changes, chain - first, new, state.hidden[chain], model.hidden_units)
    propagate(changes, model.to_visible, state.visible_field[first:last])
    for chain in range(first, last):
        key = subkey(state.keys[chain], 2 * step + 1)
        field = state.visible_field[chain]
        draw_visible(model.layer, field, state.betas[chain], key, new)
        record_changes(changes, chain - first, new, state.visible[chain], state.free[chain])
    if rebuild:
        _rebuild_hidden_field(model, state, first, last, scratch)
    else:
        propagate(changes, model.to_hidden, state.hidden_field[first:last])


@helper
def _rebuild_hidden_field(
    model: Packed, state: State, first: int, last: int, scratch: Scratch
) -> None:
    changes, blank = scratch
    for chain in range(first, last):
        copy(model.hidden_bias, state.hidden_field[chain])
        clear(blank)
        record_changes(changes, chain - first, state.visible[chain], blank, model.visible_units)
    propagate(changes, model.to_hidden, state.hidden_field[first:last])


@helper
def _log_ratio(model: Packed, state: State, chain: int, beta: np.float32) -> float:
    """The change in the chain's unnormalised log p(v) if its beta became `beta`."""
    visible, field, old = state.visible[chain], state.hidden_field[chain], state.betas[chain]
    slopes = splat(0)
    for at in range(0, visible.size, PANEL):
        lean = load(model.visible_bias, at) - load(model.layer.base_bias, at)
        precision, values = load(model.layer.precision, at), load(visible, at)
        stiffening = if_below(0, precision, precision - 1, 0)  # The base's precision is 1.
        slopes = slopes + (lean - 0.5 * stiffening * values) * values
    for at in range(0, field.size, PANEL):
        slopes = slopes + larger(load(field, at), 0)
    # Padding has a zero field, which adds the same to both terms.
    excess = softplus_excess(field, beta) - softplus_excess(field, old)
    return float((np.float64(beta) - np.float64(old)) * total(slopes) + excess)
