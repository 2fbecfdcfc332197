"""The exact effect of changing one visible unit, in float64.

softplus(x + w) − softplus(x) = log(off + on × e^w), where on = sigmoid(x) = 1 − off. With e^w in a
table, a sum over the hidden units is a product, and takes a few logarithms and no exponentials.
"""

import math

import numpy as np
from numpy import uint64 as u64

from rbmcli.backends.cpu.jit import lean_kernel, reduction
from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.workers import share_in_rounds

# This many rows share each row of the table while it is in cache.
_GROUP = 16


def hidden_gains(table: Floats, run: int, on: Floats, off: Floats, picks: Integers) -> Floats:
    """[row, i]: the rise of Σ softplus(field), under the two rows picks[row, i] of the table.

    It holds factors by which changes scale the hidden units' odds. `run` of them never overflow.
    """
    gains = np.empty(picks.shape[:2])

    def job(start: int, stop: int) -> None:
        at = slice(start, stop)
        _hidden_gains(table, run, on[at], off[at], picks[at], gains[at])

    list(share_in_rounds(job, len(gains), 5 * table.size))
    return gains


@lean_kernel
def _hidden_gains(
    table: Floats, run: int, on: Floats, off: Floats, picks: Integers, out: Floats
) -> None:
    rows, units = out.shape
    for first in range(0, rows, _GROUP):
        for unit in range(units):
            for row in range(first, min(first + _GROUP, rows)):
                one, other = table[picks[row, unit, 0]], table[picks[row, unit, 1]]
                out[row, unit] = _log_product(off[row], on[row], one, other, run)


@reduction
def _log_product(off: Floats, on: Floats, one: Floats, other: Floats, run: int) -> float:
    total = 0.0
    for start in range(0, on.size, run):
        product = 1.0
        for j in range(u64(start), u64(min(start + run, on.size))):
            product *= off[j] + on[j] * one[j] * other[j]
        total += math.log(product)
    return total
