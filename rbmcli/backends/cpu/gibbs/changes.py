"""Fields kept up to date by adding only the weight rows of the units that changed."""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64

from rbmcli.backends.cpu.jit import helper, inlined, spliced
from rbmcli.backends.cpu.simd import PANEL, differing, list_bits, load, prefetch, splat, store
from rbmcli.core.arrays import Array, Floats, Integers

# With this many changes to a panel's worth of units, each row is used often enough to keep in L1.
_BUSY = 22
# Otherwise the rows in use are kept to this many panels' worth, which L2 holds.
_L2_BAND = 16


class Changes(NamedTuple):
    """Which units changed, and by how much, for each chain of a group.

    The entries for a chain's units in panel p run from edges[chain, p] to edges[chain, p + 1].
    """

    edges: Integers
    units: Integers
    amounts: Floats


def new_changes(chains: int, units: int) -> Changes:
    capacity = chains * units + PANEL
    edges = np.empty((chains, -(-units // PANEL) + 1), np.uint32)
    return Changes(edges, np.empty(capacity, np.uint32), np.empty(capacity, np.float32))


@inlined
def record_changes(changes: Changes, slot: int, new: Floats, state: Floats, free: Array) -> None:
    """Copy the units that the `free` words allow from `new` into `state`, and list the changes."""
    edges, units, amounts = changes
    first = count = np.int64(edges[slot - 1, free.size] if slot else 0)
    for word in range(free.size):
        edges[slot, word] = count
        at = word * PANEL
        count = list_bits(units, count, differing(load(new, at), load(state, at)) & free[word], at)
    edges[slot, free.size] = count
    for n in range(u64(first), u64(count)):
        unit = units[n]
        value = new[unit]
        amounts[n] = value - state[unit]
        state[unit] = value


@spliced
def propagate(changes: Changes, weights: Floats, fields: Floats) -> None:
    """fields += changes @ weights, a panel at a time, so that the group shares it in cache."""
    band = band_for(changes, len(fields), weights.shape[1])
    for panel in range(len(weights)):
        add_changes(changes, band, weights[panel], fields, panel * PANEL)


@inlined
def band_for(changes: Changes, chains: int, units: int) -> int:
    """How many words of units to take at a time."""
    words, count = -(-units // PANEL), 0
    for slot in range(chains):
        count += changes.edges[slot, words] - changes.edges[slot, 0]
    return 1 if chains > 2 and count * PANEL >= _BUSY * chains * units else _L2_BAND


@helper
def add_changes(changes: Changes, band: int, rows: Floats, fields: Floats, column: int) -> None:
    """The panel of `fields` at `column` += changes @ rows.

    Each field takes its rows in order, so the band does not affect the rounding.
    """
    edges, units, amounts = changes
    chains, width = fields.shape
    words = -(-len(rows) // PANEL)
    for low in range(0, words, band):
        high = min(low + band, words)
        for slot in range(chains):
            at = slot * width + column
            prefetch(fields, at + width)
            if band == 1 and words > _L2_BAND:
                # Large layers outgrow the caches, so the next tile and list are asked for early.
                prefetch(rows, (high * PANEL + slot % PANEL) * PANEL)
                coming = edges[u64(min(slot + 2, chains - 1)), u64(low)]
                prefetch(units, coming)
                prefetch(amounts, coming)
            total = load(fields, at)
            for n in range(u64(edges[u64(slot), u64(low)]), u64(edges[u64(slot), u64(high)])):
                total = total + amounts[n] * load(rows, units[n] * PANEL)
            store(fields, at, total)


@helper
def copy(source: Array, target: Array) -> None:
    for offset in range(0, target.size, PANEL):
        store(target, offset, load(source, offset))


@helper
def clear(target: Floats) -> None:
    for offset in range(0, target.size, PANEL):
        store(target, offset, splat(0))
