"""The exact effect of changing one visible unit, in float64."""

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.kernels.jit import kernel
from rbmcli.kernels.maths import sum_softplus64


@kernel
def hidden_gains(
    weights: Floats, fields: Floats, changes: Floats, leaving: Integers, out: Floats
) -> None:
    """out[row, i] = the rise of Σ softplus(hidden field) if unit i moved by changes[row, i].

    Unless it is −1, unit leaving[row, i] goes from 1 to 0 at the same time.
    """
    moved = np.empty(weights.shape[1])
    for row in range(len(fields)):
        before = sum_softplus64(fields[row])
        for unit in range(len(weights)):
            for j in range(moved.size):
                moved[j] = fields[row, j] + changes[row, unit] * weights[unit, j]
            old = leaving[row, unit]
            if old >= 0:
                for j in range(moved.size):
                    moved[j] -= weights[old, j]
            out[row, unit] = sum_softplus64(moved) - before
