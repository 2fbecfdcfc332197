"""An RBM's log Z: stored, summed over the states of its smaller layer, or annealed."""

import numpy as np

from rbmcli.backends import cpu
from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort, LogZ
from rbmcli.core.progress import task
from rbmcli.mcmc.estimation import MOST_WORK, estimate_log_z, rough_log_z
from rbmcli.mcmc.path import RbmPath
from rbmcli.options.inference import METHOD
from rbmcli.units.rbm import RBM

# In states × units of the other layer: a second or two, and an hour or so.
AUTOMATIC_LIMIT = 10**9
LIMIT = 10**12
_CHEAP_WORK = 5e10


def find_log_z(rbm: RBM, effort: Effort, work: float = MOST_WORK) -> LogZ:
    if rbm.log_z and effort.is_met_by(rbm.log_z):
        return rbm.log_z
    enumerable = enumeration_size(rbm) < AUTOMATIC_LIMIT
    if effort.method == "exact" or (effort.method == "auto" and enumerable):
        return LogZ("exact", exact_log_z(rbm))
    return estimate_log_z(RbmPath(rbm), effort, work)


def cheap_log_z(rbm: RBM) -> LogZ | None:
    """A value that meets the default effort, if a second or two of work gives one."""
    log_z = find_log_z(rbm, Effort(), _CHEAP_WORK)
    return log_z if Effort().is_met_by(log_z) else None


def quick_log_z(rbm: RBM, work: float, seed: int) -> LogZ:
    """The best value that so many multiply-adds can buy."""
    if 100 * enumeration_size(rbm) <= max(work, 1e8):
        return LogZ("exact", exact_log_z(rbm))
    return rough_log_z(RbmPath(rbm), work, seed)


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
