"""Block Gibbs sweeps of an RBM, for many chains.

A chain at `beta` samples the model whose parameters are beta × the RBM's + (1 − beta) × those of
its base, whose units are independent. With a zero base, beta is the inverse temperature.
"""

from typing import Any, NamedTuple

import numpy as np

from rbmcli.backends.cpu.gibbs.changes import Changes, add_changes, band_for, propagate
from rbmcli.backends.cpu.gibbs.halves import redraw_hidden, redraw_visible, relist_visible
from rbmcli.backends.cpu.gibbs.packed import GROUP, Packed, Scratch, State
from rbmcli.backends.cpu.gibbs.screen import Screen
from rbmcli.backends.cpu.gibbs.screened import redraw_screened
from rbmcli.backends.cpu.jit import helper, lean_kernel, spliced
from rbmcli.backends.cpu.maths import larger, softplus_excess, tempered
from rbmcli.backends.cpu.simd import PANEL, if_below, load, splat, total
from rbmcli.core.arrays import Floats

# Running float32 fields drift, so they are summed afresh this often.
REBUILD_EVERY = 128


class SweepRange(NamedTuple):
    """Chains `start` to `stop`, which have made `step` sweeps, make `sweeps` more.

    With no sweeps, their hidden fields are summed afresh, as new visible units need.
    Any `betas` are one for each sweep, and moving to them adds to the chains' `log_weights`.
    """

    start: int
    stop: int
    step: int
    sweeps: int
    betas: Floats
    log_weights: Floats


@lean_kernel
def sweep(model: Packed, state: State, screen: Screen, span: SweepRange, scratch: Scratch) -> None:
    _sweep(redraw, model, state, screen, span, scratch)


@lean_kernel
def sweep_screened(
    model: Packed, state: State, screen: Screen, span: SweepRange, scratch: Scratch
) -> None:
    """A kernel of its own, so that a run compiles only the one that it uses."""
    _sweep(redraw_screened, model, state, screen, span, scratch)


@spliced
def _sweep(
    redraw: Any, model: Packed, state: State, screen: Screen, span: SweepRange, scratch: Scratch
) -> None:
    start, stop, step, sweeps, betas, log_weights = span
    for first in range(start, stop, GROUP):
        last = min(first + GROUP, stop)
        if sweeps == 0:  # A literal True would make Numba compile the helper again.
            update_hidden_field(model, state, first, last, sweeps == 0, scratch)
        for n in range(sweeps):
            for chain in range(first, last if betas.size else first):
                log_weights[chain] += _log_ratio(model, state, chain, betas[n])
                state.betas[chain] = betas[n]
            rebuild = (step + n) % REBUILD_EVERY == 0
            redraw(model, state, screen, first, last, step + n, rebuild, scratch)
            update_hidden_field(model, state, first, last, rebuild, scratch)


@lean_kernel
def log_ratios(
    model: Packed, state: State, start: int, stop: int, betas: Floats, out: Floats
) -> None:
    for chain in range(start, stop):
        out[chain] = _log_ratio(model, state, chain, betas[chain])


@lean_kernel
def redraw_layer(
    model: Packed, state: State, hidden: bool, step: int, rebuild: bool, scratch: Scratch
) -> int:
    """Half a sweep of one group of chains, whose weights threads then share out by panels.

    It returns the number of changes listed.
    """
    chains = len(state.keys)
    if hidden:
        redraw_hidden(model, state, 0, chains, step, rebuild, scratch)
    else:
        redraw_visible(model, state, 0, chains, step, scratch)
        relist_visible(model, state, 0, chains if rebuild else 0, scratch)
    words = model.hidden_units.size if hidden else model.visible_units.size
    return int(scratch.changes.edges[chains - 1, words])


@lean_kernel
def propagate_panels(
    changes: Changes, weights: Floats, fields: Floats, start: int, stop: int
) -> None:
    band = band_for(changes, len(fields), weights.shape[1])
    for panel in range(start, stop):
        add_changes(changes, band, weights[panel], fields, panel * PANEL)


@helper
def redraw(
    model: Packed,
    state: State,
    _screen: Screen,
    first: int,
    last: int,
    step: int,
    rebuild: bool,
    scratch: Scratch,
) -> None:
    """Redraw both layers of a group of chains, and list the visible changes."""
    redraw_hidden(model, state, first, last, step, rebuild, scratch)
    propagate(scratch.changes, model.to_visible, state.visible_field[first:last])
    redraw_visible(model, state, first, last, step, scratch)


@helper
def update_hidden_field(
    model: Packed, state: State, first: int, last: int, rebuild: bool, scratch: Scratch
) -> None:
    """From the listed changes, or else from all the visible units."""
    if rebuild:
        relist_visible(model, state, first, last, scratch)
    propagate(scratch.changes, model.to_hidden, state.hidden_field[first:last])


@helper
def _log_ratio(model: Packed, state: State, chain: int, beta: np.float32) -> float:
    """The change in the chain's unnormalised log p(v) if its beta became `beta`."""
    visible, field, old = state.visible[chain], state.hidden_field[chain], state.betas[chain]
    number = state.base_numbers[chain]
    visible_base, hidden_base = state.visible_bases[number], state.hidden_bases[number]
    slopes = kinks = splat(0)
    for at in range(0, visible.size, PANEL):
        lean, values = load(model.visible_bias, at) - load(visible_base, at), load(visible, at)
        stiffening = load(model.layer.precision, at) - load(state.base_precisions[number], at)
        slopes = slopes + (lean - 0.5 * stiffening * values) * values
    # Subtracting two values of max(field, 0) would lose a small step to rounding.
    for at in range(0, field.size, PANEL):
        before, after = (
            tempered(field, hidden_base, old, at),
            tempered(field, hidden_base, beta, at),
        )
        slopes = slopes + if_below(0, before + after, load(field, at) - load(hidden_base, at), 0)
        side = if_below(0, before + after, -1, 1)
        kinks = kinks + larger(side * after, 0) - larger(side * before, 0)
    # Padding has a zero field, which adds the same to both terms.
    excess = softplus_excess(field, hidden_base, beta) - softplus_excess(field, hidden_base, old)
    return float((np.float64(beta) - np.float64(old)) * total(slopes) + total(kinks) + excess)
