"""Fields kept up to date by adding only the weight rows of the units that changed."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.kernels.jit import helper, inlined
from rbmcli.kernels.simd import PANEL, differing, list_bits, load, prefetch, splat, store

# With this many changes to a panel's worth of units, each row is used often enough to keep in L1.
_BUSY = 14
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
    edges = np.empty((chains, units // PANEL + 1), np.uint32)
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


@inlined
def add_rows(total: Any, matrix: Array, rows: Integers, scales: Array) -> Any:
    """The panel total + scales @ matrix[rows]."""
    for n in range(rows.size):
        total = total + scales[n] * load(matrix, rows[n] * PANEL)
    return total


@helper
def propagate(changes: Changes, weights: Floats, fields: Floats) -> None:
    """fields += changes @ weights, a tile at a time, so that the group shares the tile in cache.

    Each field takes its rows in order, so the size of the tiles does not affect the rounding.
    """
    edges, units, amounts = changes
    chains, width = fields.shape
    words = weights.shape[1] // PANEL
    busy = chains > 2 and edges[chains - 1, words] >= _BUSY * chains * words
    band = 1 if busy else _L2_BAND
    for panel in range(len(weights)):
        rows = weights[panel]
        for low in range(0, words, band):
            high = min(low + band, words)
            for slot in range(chains):
                at = slot * width + panel * PANEL
                prefetch(fields, at + width)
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
