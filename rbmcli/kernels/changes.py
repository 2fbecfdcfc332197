"""Fields kept up to date by adding only the weight rows of the units that changed."""

from typing import Any, NamedTuple

import numpy as np

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.kernels.jit import helper, inlined
from rbmcli.kernels.simd import PANEL, differing, load, lowest_bit, splat, store


class Changes(NamedTuple):
    """For chain n of a group, entries starts[n] to starts[n + 1] say who changed, by how much."""

    starts: Integers
    units: Integers
    amounts: Floats


@helper
def record_changes(changes: Changes, slot: int, new: Floats, state: Floats, free: Array) -> None:
    """Copy the units that the `free` words allow from `new` into `state`, and list the changes."""
    count = np.uint64(changes.starts[slot])
    for word in range(free.size):
        changed = differing(load(new, word * PANEL), load(state, word * PANEL)) & free[word]
        while changed:
            unit = np.uint64(word * PANEL + lowest_bit(changed))
            changes.units[count] = unit
            changes.amounts[count] = new[unit] - state[unit]
            state[unit] = new[unit]
            count += np.uint64(1)
            changed &= changed - np.uint64(1)
    changes.starts[slot + 1] = count


@inlined
def add_rows(total: Any, matrix: Floats, rows: Integers, scales: Floats) -> Any:
    """The panel total + scales @ matrix[rows]."""
    for n in range(rows.size):
        total = total + scales[n] * load(matrix, rows[n] * PANEL)
    return total


@helper
def propagate(changes: Changes, panels: Floats, fields: Floats) -> None:
    """fields += changes @ weights, a panel at a time, so that the group shares it in cache."""
    for panel in range(len(panels)):
        for slot in range(len(fields)):
            start, stop = changes.starts[slot], changes.starts[slot + 1]
            units, amounts = changes.units[start:stop], changes.amounts[start:stop]
            change = add_rows(splat(0), panels[panel], units, amounts)
            store(fields[slot], panel * PANEL, load(fields[slot], panel * PANEL) + change)


@helper
def copy(source: Floats, target: Floats) -> None:
    for offset in range(0, target.size, PANEL):
        store(target, offset, load(source, offset))


@helper
def clear(target: Floats) -> None:
    for offset in range(0, target.size, PANEL):
        store(target, offset, splat(0))
