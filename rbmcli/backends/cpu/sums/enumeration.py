"""Exact sums over every state of a layer of bits or a network of spins, in float64."""

import math
from collections.abc import Callable

import numpy as np

from rbmcli.backends.cpu.jit import helper, kernel
from rbmcli.backends.cpu.maths import sum_softplus64
from rbmcli.backends.cpu.simd import lowest_bit
from rbmcli.core.arrays import Floats
from rbmcli.core.progress import task
from rbmcli.core.workers import share_in_rounds

_BLOCK_BITS = 10


def binary_log_z(weights: Floats, own_bias: Floats, other_bias: Floats) -> float:
    """Of an RBM of bits, by the states of the layer that has a row of `weights` for each unit."""
    return _log_sum(_log_sum_blocks, (weights, own_bias, other_bias), 100 * (other_bias.size + 20))


def ising_log_z(weights: Floats, thresholds: Floats) -> float:
    return _log_sum(_log_sum_spins, (weights, thresholds), 500)


def _log_sum(sum_blocks: Callable[..., None], arrays: tuple[Floats, ...], state_work: int) -> float:
    arrays, units = tuple(np.array(part, np.float64, order="C") for part in arrays), len(arrays[0])
    bits, log_z = min(units, _BLOCK_BITS), -np.inf
    sums: dict[int, Floats] = {}

    def job(start: int, stop: int) -> None:
        sums[start] = np.empty(stop - start)
        sum_blocks(*arrays, bits, start, sums[start])

    with task("enumerating", 2**units, "states") as progress:
        for part in share_in_rounds(job, 2 ** (units - bits), 2**bits * state_work, fewest=8):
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


@kernel
def _log_sum_spins(weights: Floats, thresholds: Floats, bits: int, first: int, out: Floats) -> None:
    """out[n] = log Σ exp(−E) over the states whose spins from `bits` on spell first + n.

    The low spins run in Gray-code order, so that a state costs one flip and `bits` fields, and
    each block starts afresh, so that rounding cannot build up.
    """
    spins, field = np.empty(thresholds.size), np.empty(thresholds.size)
    for n in range(out.size):
        for site in range(spins.size):
            spins[site] = 2 * ((first + n) << bits >> site & 1) - 1
        term = _log_weight(weights, thresholds, spins, field)
        largest, total = term, 1.0
        for count in range(1, 1 << bits):
            site = lowest_bit(np.uint64(count))
            spins[site] = -spins[site]
            change = 2 * spins[site]
            term += change * field[site]
            for other in range(bits):
                field[other] += change * weights[site, other]
            if term > largest:
                largest, total = term, total * math.exp(largest - term) + 1.0
            else:
                total += math.exp(term - largest)
        out[n] = largest + math.log(total)


@helper
def _log_weight(weights: Floats, thresholds: Floats, spins: Floats, field: Floats) -> float:
    """−E, and each site's field on the way."""
    total = 0.0
    for site in range(spins.size):
        field[site] = -thresholds[site]
        for other in range(spins.size):
            field[site] += weights[site, other] * spins[other]
        total += spins[site] * (field[site] - thresholds[site]) / 2
    return total
