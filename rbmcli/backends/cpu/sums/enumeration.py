"""Exact sums over every state of a binary layer, in float64."""

import math

import numpy as np

from rbmcli.backends.cpu.jit import kernel
from rbmcli.backends.cpu.maths import sum_softplus64
from rbmcli.backends.cpu.simd import lowest_bit
from rbmcli.core.arrays import Floats
from rbmcli.core.progress import task
from rbmcli.core.workers import share_in_rounds

_BLOCK_BITS = 10
_WORK_PER_TERM = 100


def binary_log_z(weights: Floats, own_bias: Floats, other_bias: Floats) -> float:
    """Of an RBM of bits, by the states of the layer that has a row of `weights` for each unit."""
    parts = (np.array(part, np.float64, order="C") for part in (weights, own_bias, other_bias))
    weights, own_bias, other_bias = parts
    bits = min(own_bias.size, _BLOCK_BITS)
    blocks, block_work = (
        2 ** (own_bias.size - bits),
        2**bits * (other_bias.size + 20) * _WORK_PER_TERM,
    )
    sums: dict[int, Floats] = {}

    def job(start: int, stop: int) -> None:
        sums[start] = np.empty(stop - start)
        _log_sum_blocks(weights, own_bias, other_bias, bits, start, sums[start])

    log_z = -np.inf
    with task("enumerating", 2**own_bias.size, "states") as progress:
        for part in share_in_rounds(job, blocks, block_work, fewest=8):
            found = np.concatenate([sums.pop(start) for start in sorted(sums)])
            log_z = np.logaddexp(log_z, np.logaddexp.reduce(found))
            progress.update(len(part) * 2**bits)
    return float(log_z)


@kernel
def _log_sum_blocks(
    weights: Floats, own_bias: Floats, other_bias: Floats, bits: int, first: int, out: Floats
) -> None:
    """out[n] = log Σ p*(x) over the states x whose units from `bits` on spell first + n.

    The other layer is summed out. The low units run in Gray-code order, so that each state costs
    one row of `weights`, and each block starts afresh, so that rounding cannot build up.
    """
    field = np.empty(other_bias.size)
    for n in range(out.size):
        for j in range(field.size):
            field[j] = other_bias[j]
        linear = 0.0
        for unit in range(bits, own_bias.size):
            if (first + n) >> (unit - bits) & 1:
                linear += own_bias[unit]
                for j in range(field.size):
                    field[j] += weights[unit, j]
        largest, total = linear + sum_softplus64(field), 1.0
        for count in range(1, 1 << bits):
            unit = lowest_bit(np.uint64(count))
            sign = 1.0 if (count ^ (count >> 1)) >> unit & 1 else -1.0
            linear += sign * own_bias[unit]
            for j in range(field.size):
                field[j] += sign * weights[unit, j]
            term = linear + sum_softplus64(field)
            if term > largest:
                largest, total = term, total * math.exp(largest - term) + 1.0
            else:
                total += math.exp(term - largest)
        out[n] = largest + math.log(total)
