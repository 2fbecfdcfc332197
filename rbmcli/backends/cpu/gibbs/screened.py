"""A sweep that draws the visible units through a screen."""

import math

import numpy as np
from numpy import uint64 as u64

from rbmcli.backends.cpu.gibbs.changes import clear, copy, record_changes
from rbmcli.backends.cpu.gibbs.packed import Packed, Scratch, State
from rbmcli.backends.cpu.gibbs.screen import Screen
from rbmcli.backends.cpu.gibbs.units import draw_bits
from rbmcli.backends.cpu.jit import helper, inlined, spliced
from rbmcli.backends.cpu.maths import exp, tempered
from rbmcli.backends.cpu.random import subkey
from rbmcli.backends.cpu.simd import (
    PANEL,
    absolute,
    if_below,
    lanes_below,
    list_bits,
    load,
    lowest_bit,
    prefetch,
    splat,
    store,
    total,
    uniforms,
)
from rbmcli.core.arrays import Array, Floats


@helper
def redraw_screened(
    model: Packed,
    state: State,
    screen: Screen,
    first: int,
    last: int,
    step: int,
    rebuild: bool,
    scratch: Scratch,
) -> None:
    """As `sweeps.redraw`, for betas from 0 to 1. The screen's sums stand in for visible fields."""
    changes = scratch.changes
    # Until the visible changes need them, their lists hold the hidden units that rose and fell.
    ends, rose, fell = changes.edges, changes.units, changes.amounts.view(np.uint32)
    rises = falls = 0
    for chain in range(first, last):
        key, beta = subkey(state.keys[chain], 2 * step), state.betas[chain]
        field, hidden = state.hidden_field[chain], state.hidden[chain]
        base = state.hidden_bases[state.base_numbers[chain]]
        if rebuild:
            clear(hidden)
            copy(screen.start, screen.sums[chain])
        for word in range(model.hidden_units.size):
            at, real = word * PANEL, model.hidden_units[word]
            new, old = draw_bits(tempered(field, base, beta, at), key, at), load(hidden, at)
            store(hidden, at, new)
            rises = list_bits(rose, rises, lanes_below(old, new) & real, at)
            falls = list_bits(fell, falls, lanes_below(new, old) & real, at)
        ends[chain - first, 0], ends[chain - first, 1] = rises, falls
    _add_flips(ends, rose, fell, screen.weights, screen.sums[first:last])
    for chain in range(first, last):
        key = subkey(state.keys[chain], 2 * step + 1)
        _draw_visible(model, state, screen, chain, key, scratch)
        record_changes(changes, chain - first, scratch.row, state.visible[chain], state.free[chain])


@helper
def _add_flips(ends: Array, rose: Array, fell: Array, weights: Array, sums: Array) -> None:
    """Sums may wrap around on the way, and end in range."""
    chains, width = sums.shape
    for panel in range(len(weights)):
        rows, rises, falls = weights[panel], u64(0), u64(0)
        for slot in range(chains):
            at = slot * width + panel * PANEL
            prefetch(sums, at + width)
            running = load(sums, at)
            for n in range(rises, u64(ends[u64(slot), 0])):
                running = running + load(rows, rose[n] * PANEL)
            for n in range(falls, u64(ends[u64(slot), 1])):
                running = running - load(rows, fell[n] * PANEL)
            store(sums, at, running)
            rises, falls = u64(ends[u64(slot), 0]), u64(ends[u64(slot), 1])


@spliced
def _draw_visible(
    model: Packed, state: State, screen: Screen, chain: int, key: np.uint64, scratch: Scratch
) -> None:
    """Fill the scratch row as `draw_bits` would from the true fields."""
    beta, sums = state.betas[chain], screen.sums[chain]
    base = state.visible_bases[state.base_numbers[chain]]
    new, chances, doubts = scratch.row, scratch.spare_row, scratch.words
    for at in range(0, sums.size, PANEL):
        near = load(screen.offset, at) + load(screen.step, at) * load(sums, at)
        chance = uniforms(key, at)
        against = chance * exp((beta - 1) * load(base, at) - beta * near)
        excess = against + chance - 1
        store(new, at, if_below(0, excess, 0, 1))
        store(chances, at, chance)
        doubts[at // PANEL] = lanes_below(absolute(excess), against * load(screen.margin, at))
    # In a loop of its own, a mispredicted branch does not stall the draws.
    for at in range(0, sums.size, PANEL):
        doubtful = doubts[at // PANEL]
        while doubtful:
            unit = u64(at + lowest_bit(doubtful))
            field = model.visible_bias[unit] + _true_sum(model.to_hidden, unit, state.hidden[chain])
            odds_against = math.exp((beta - 1) * base[unit] - beta * field)
            new[unit] = chances[unit] * (1 + odds_against) <= 1
            doubtful &= doubtful - u64(1)


@inlined
def _true_sum(to_hidden: Floats, unit: np.uint64, hidden: Floats) -> np.float32:
    sums = splat(0)
    for panel in range(len(to_hidden)):
        sums = sums + load(to_hidden[panel], unit * PANEL) * load(hidden, panel * PANEL)
    return np.float32(total(sums))
