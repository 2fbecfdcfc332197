"""An RBM of binary units as a network of spins, which Metropolis-Hastings chains run on."""

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.units.rbm import RBM


def require_binary(rbm: RBM, what: str) -> None:
    if not rbm.is_binary:
        raise RbmError(f"{what} works on models of binary units only, and this one has others.")


def as_spins(rbm: RBM) -> tuple[Floats, Floats]:
    """The same distribution over spins s = 2x − 1, the visible units first.

    It gives the weights between the layers, and the thresholds of both.
    """
    require_binary(rbm, "--sampler metropolis")
    weights = rbm.weights.astype(np.float64) / 4
    bias = np.concatenate([rbm.visible.bias, rbm.hidden.bias]) / 2
    return weights, -(bias + np.concatenate([weights.sum(1), weights.sum(0)]))
