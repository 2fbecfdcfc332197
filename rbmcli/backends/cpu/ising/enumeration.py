"""Exact sums over every state of a network of spins, in float64."""

import math

import numpy as np

from rbmcli.backends.cpu.jit import helper, kernel
from rbmcli.backends.cpu.simd import lowest_bit
from rbmcli.core.arrays import Floats
from rbmcli.core.progress import task
from rbmcli.core.workers import share_in_rounds

_BLOCK_BITS = 10
_WORK_PER_STATE = 500


def ising_log_z(weights: Floats, thresholds: Floats) -> float:
    weights, thresholds = (np.array(part, np.float64, order="C") for part in (weights, thresholds))
    bits = min(thresholds.size, _BLOCK_BITS)
    blocks, log_z = 2 ** (thresholds.size - bits), -np.inf
    sums: dict[int, Floats] = {}

    def job(start: int, stop: int) -> None:
        sums[start] = np.empty(stop - start)
        log_sum_blocks(weights, thresholds, bits, start, sums[start])

    with task("enumerating", 2**thresholds.size, "states") as progress:
        for part in share_in_rounds(job, blocks, 2**bits * _WORK_PER_STATE):
            found = np.concatenate([sums.pop(start) for start in sorted(sums)])
            log_z = np.logaddexp(log_z, np.logaddexp.reduce(found))
            progress.update(len(part) * 2**bits)
    return float(log_z)


@kernel
def log_sum_blocks(weights: Floats, thresholds: Floats, bits: int, first: int, out: Floats) -> None:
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
