"""The exact partition function, by enumerating the smaller layer."""

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.errors import RbmError
from rbmcli.core.progress import task
from rbmcli.core.workers import share, steps_per_call
from rbmcli.units.layer import Layer
from rbmcli.units.rbm import RBM

# In states × units of the other layer: a second or two, and an hour or so.
AUTOMATIC_LIMIT = 10**9
LIMIT = 10**12
_BLOCK_BITS = 10
_WORK_PER_TERM = 100


def enumerates_visible(rbm: RBM) -> bool:
    return rbm.visible.state_count <= 2.0 ** min(rbm.hidden_units, 60)


def state_count(rbm: RBM) -> float:
    """Of the layer that has fewer states."""
    return min(rbm.visible.state_count, 2.0 ** min(rbm.hidden_units, 60))


def enumeration_size(rbm: RBM) -> float:
    return state_count(rbm) * (rbm.hidden_units if enumerates_visible(rbm) else rbm.units)


def enumerated(rbm: RBM, numbers: Integers) -> tuple[Floats, Floats]:
    """These states of the layer that has fewer, and log p* of each with the other summed out."""
    if enumerates_visible(rbm):
        states = rbm.visible.states(numbers)
        return states, -rbm.free_energy(states)
    states = Layer.binary(rbm.hidden_units).states(numbers)
    return states, states @ rbm.hidden_bias + rbm.visible.log_normaliser(rbm.visible_field(states))


def exact_log_z(rbm: RBM) -> float:
    if enumeration_size(rbm) > LIMIT:
        raise RbmError(
            "The model is too large to enumerate: even its smaller layer has at least "
            f"2^{int(np.log2(state_count(rbm)))} states. Use --method ais."
        )
    return _binary_log_z(rbm) if rbm.visible.is_binary else _typed_log_z(rbm)


def _typed_log_z(rbm: RBM) -> float:
    count, log_z = int(state_count(rbm)), -np.inf
    stride = max(64, 2**18 // max(rbm.weights.shape))
    with task("enumerating", count, "states") as progress:
        for first in range(0, count, stride):
            _, log_weights = enumerated(rbm, np.arange(first, min(first + stride, count)))
            log_z = np.logaddexp.reduce(log_weights, initial=log_z)
            progress.update(len(log_weights))
    return float(log_z)


def _binary_log_z(rbm: RBM) -> float:
    from rbmcli.backends.cpu.sums.enumeration import log_sum_blocks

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
