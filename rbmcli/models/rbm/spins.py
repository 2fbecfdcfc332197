"""An RBM of binary units as a network of spins, which Metropolis-Hastings chains run on."""

import numpy as np

from rbmcli.backends.cpu.ising.spins import Couplings
from rbmcli.core.errors import RbmError
from rbmcli.units.rbm import RBM


def require_binary(rbm: RBM, what: str) -> None:
    if not rbm.is_binary:
        raise RbmError(f"{what} works on models of binary units only, and this one has others.")


def as_spins(rbm: RBM) -> Couplings:
    """The same distribution over spins s = 2x − 1, the visible units first."""
    require_binary(rbm, "--sampler metropolis")
    weights = rbm.weights.astype(np.float64) / 4
    visible, hidden = weights.shape
    bias = np.concatenate([rbm.visible.bias, rbm.hidden.bias]) / 2
    lengths = np.repeat([hidden, visible], [visible, hidden])
    return Couplings(
        starts=np.concatenate([[0], np.cumsum(lengths)]),
        values=np.concatenate([weights.ravel(), weights.T.ravel()], dtype=np.float32),
        columns=np.empty(0, np.int32),
        first=np.repeat([visible, 0], [visible, hidden]),
        thresholds=-(bias + np.concatenate([weights.sum(1), weights.sum(0)])).astype(np.float32),
    )
