"""The exact effect of changing one visible unit, in float64.

softplus(x + w) − softplus(x) = log(off + on × e^w), where on = sigmoid(x) = 1 − off. With e^w in a
table, a sum over the hidden units is a product, and takes a few logarithms and no exponentials.
"""

import math
from typing import NamedTuple

from numpy import uint64 as u64

from rbmcli.backends.cpu.jit import lean_kernel, reduction
from rbmcli.core.arrays import Floats, Integers

# This many rows share each row of the table while it is in cache.
_GROUP = 16


class Odds(NamedTuple):
    """Factors by which changes scale the hidden units' odds. `run` terms never overflow."""

    table: Floats
    run: int


@lean_kernel
def hidden_gains(odds: Odds, on: Floats, off: Floats, picks: Integers, out: Floats) -> None:
    """out[row, i] = the rise of Σ softplus(field), under the table's two rows picks[row, i]."""
    rows, units = out.shape
    for first in range(0, rows, _GROUP):
        for unit in range(units):
            for row in range(first, min(first + _GROUP, rows)):
                one, other = odds.table[picks[row, unit, 0]], odds.table[picks[row, unit, 1]]
                out[row, unit] = _log_product(off[row], on[row], one, other, odds.run)


@reduction
def _log_product(off: Floats, on: Floats, one: Floats, other: Floats, run: int) -> float:
    total = 0.0
    for start in range(0, on.size, run):
        product = 1.0
        for j in range(u64(start), u64(min(start + run, on.size))):
            product *= off[j] + on[j] * one[j] * other[j]
        total += math.log(product)
    return total
