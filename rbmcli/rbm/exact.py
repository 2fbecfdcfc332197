"""The exact partition function, by enumerating the smaller layer."""

import numpy as np

from rbmcli.core.errors import RbmError
from rbmcli.core.progress import task
from rbmcli.core.workers import share, steps_per_call
from rbmcli.rbm.model import RBM

# In states × units of the other layer: a second or two, and an hour or so.
AUTOMATIC_LIMIT = 10**9
LIMIT = 10**12
_BLOCK_BITS = 10
_WORK_PER_TERM = 100


def enumeration_size(rbm: RBM) -> int:
    smaller, larger = sorted(rbm.weights.shape)
    return int(2**smaller * larger)


def exact_log_z(rbm: RBM) -> float:
    if enumeration_size(rbm) > LIMIT:
        raise RbmError(
            f"The model is too large to enumerate: its smaller layer has "
            f"2^{min(rbm.weights.shape)} states. Use --method ais."
        )
    from rbmcli.kernels.enumeration import log_sum_blocks

    parts = (rbm.weights, rbm.visible_bias, rbm.hidden_bias)
    if rbm.hidden_units < rbm.units:
        parts = (rbm.weights.T, rbm.hidden_bias, rbm.visible_bias)
    weights, own_bias, other_bias = (np.array(part, np.float64, order="C") for part in parts)
    bits = min(own_bias.size, _BLOCK_BITS)
    blocks = 2 ** (own_bias.size - bits)
    block_work = 2**bits * (other_bias.size + 20) * _WORK_PER_TERM

    def log_sum(first: int, count: int) -> float:
        sums = np.empty(count)

        def job(start: int, stop: int) -> None:
            log_sum_blocks(weights, own_bias, other_bias, bits, first + start, sums[start:stop])

        share(job, count, count * block_work)
        progress.update(count * 2**bits)
        return float(np.logaddexp.reduce(sums))

    stride = max(8, steps_per_call(block_work))
    with task("enumerating", 2**own_bias.size, "states") as progress:
        totals = [log_sum(n, min(stride, blocks - n)) for n in range(0, blocks, stride)]
    return float(np.logaddexp.reduce(totals))
