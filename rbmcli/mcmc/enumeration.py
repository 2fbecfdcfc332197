"""The exact partition function, by enumerating the smaller layer."""

import numpy as np

from rbmcli.backends import cpu
from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.errors import RbmError
from rbmcli.core.progress import task
from rbmcli.options.inference import METHOD
from rbmcli.units.rbm import RBM

# In states × units of the other layer: a second or two, and an hour or so.
AUTOMATIC_LIMIT = 10**9
LIMIT = 10**12


def enumerates_visible(rbm: RBM) -> bool:
    return rbm.visible.state_count <= rbm.hidden.state_count


def state_count(rbm: RBM) -> float:
    """Of the layer that has fewer states."""
    return min(rbm.visible.state_count, rbm.hidden.state_count)


def enumeration_size(rbm: RBM) -> float:
    return state_count(rbm) * (rbm.hidden_units if enumerates_visible(rbm) else rbm.units)


def enumerated(rbm: RBM, numbers: Integers) -> tuple[Floats, Floats]:
    """These states of the layer that has fewer, and log p* of each with the other summed out."""
    if enumerates_visible(rbm):
        states = rbm.visible.states(numbers)
        return states, -rbm.free_energy(states)
    states = rbm.hidden.states(numbers)
    own = states @ rbm.hidden.bias - rbm.hidden.own_energy(states)
    return states, own + rbm.visible.log_normaliser(rbm.visible_field(states))


def exact_log_z(rbm: RBM) -> float:
    if enumeration_size(rbm) > LIMIT:
        raise RbmError(
            "The model is too large to enumerate: even its smaller layer has at least "
            f"2^{int(np.log2(min(state_count(rbm), 2**60)))} states. Use {METHOD} ais."
        )
    if not rbm.is_binary:
        return _typed_log_z(rbm)
    if rbm.hidden_units < rbm.units:
        return cpu.binary_log_z(rbm.weights.T, rbm.hidden.bias, rbm.visible.bias)
    return cpu.binary_log_z(rbm.weights, rbm.visible.bias, rbm.hidden.bias)


def _typed_log_z(rbm: RBM) -> float:
    count, log_z = int(state_count(rbm)), -np.inf
    stride = max(64, 2**18 // max(rbm.weights.shape))
    with task("enumerating", count, "states") as progress:
        for first in range(0, count, stride):
            _, log_weights = enumerated(rbm, np.arange(first, min(first + stride, count)))
            log_z = np.logaddexp.reduce(log_weights, initial=log_z)
            progress.update(len(log_weights))
    return float(log_z)
