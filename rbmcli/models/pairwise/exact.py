"""A network's exact partition function, by enumerating its states."""

import numpy as np

from rbmcli.core.errors import RbmError
from rbmcli.core.progress import task
from rbmcli.core.workers import share, steps_per_call
from rbmcli.models.pairwise.ising import Ising

# In units: a second or so, and an hour or so.
AUTOMATIC_LIMIT = 25
LIMIT = 38
_BLOCK_BITS = 10
_WORK_PER_STATE = 500


def exact_log_z(ising: Ising) -> float:
    if ising.units > LIMIT:
        raise RbmError(
            f"The model is too large to enumerate: it has 2^{ising.units} states, "
            f"and the limit is 2^{LIMIT}. Use --method ais."
        )
    from rbmcli.backends.cpu.ising.enumeration import log_sum_blocks

    parts = (ising.weights.toarray() if ising.is_sparse else ising.weights, ising.thresholds)
    weights, thresholds = (np.array(part, np.float64, order="C") for part in parts)
    bits = min(ising.units, _BLOCK_BITS)
    blocks, block_work = 2 ** (ising.units - bits), 2**bits * _WORK_PER_STATE

    def log_sum(first: int, count: int) -> float:
        sums = np.empty(count)

        def job(start: int, stop: int) -> None:
            log_sum_blocks(weights, thresholds, bits, first + start, sums[start:stop])

        share(job, count, count * block_work)
        progress.update(count * 2**bits)
        return float(np.logaddexp.reduce(sums))

    stride = steps_per_call(block_work)
    with task("enumerating", 2**ising.units, "states") as progress:
        totals = [log_sum(n, min(stride, blocks - n)) for n in range(0, blocks, stride)]
    return float(np.logaddexp.reduce(totals))
