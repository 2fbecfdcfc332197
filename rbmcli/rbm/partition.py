"""An RBM's log Z: exact where a layer can be enumerated, and estimated otherwise."""

from dataclasses import dataclass

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.progress import task
from rbmcli.core.workers import steps_per_call
from rbmcli.mcmc.chains import chain_keys
from rbmcli.rbm.exact import AUTOMATIC_LIMIT, enumeration_size, exact_log_z
from rbmcli.rbm.model import RBM

CHAINS = 128
STEPS = 10_000


@dataclass(frozen=True)
class LogZ:
    method: str
    value: float
    stderr: float


def find_log_z(rbm: RBM, method: str, seed: int) -> LogZ:
    if method == "exact" or (method == "auto" and enumeration_size(rbm) < AUTOMATIC_LIMIT):
        return LogZ("exact", exact_log_z(rbm), 0.0)
    return _anneal(rbm, seed)


def _anneal(rbm: RBM, seed: int) -> LogZ:
    from rbmcli.rbm.gibbs import GibbsChains, pack

    base = base_bias(rbm)
    chains = GibbsChains(pack(rbm, base), chain_keys(seed, "ais", range(CHAINS)))
    chains.betas[:] = 0
    betas = np.linspace(0, 1, STEPS + 1)[1:]
    log_weights = rbm.visible.log_normaliser(base) + np.full(CHAINS, rbm.hidden_units * np.log(2))
    stride = steps_per_call(chains.work)
    with task("annealing", STEPS, "steps") as progress:
        for first in range(0, STEPS, stride):
            log_weights += chains.anneal(betas[first : first + stride])
            progress.update(stride)
    weights = np.exp(log_weights - log_weights.max())
    stderr = weights.std(ddof=1) / weights.mean() / np.sqrt(CHAINS)
    return LogZ("ais", float(log_weights.max() + np.log(weights.mean())), float(stderr))


def base_bias(rbm: RBM) -> Floats:
    """Independent units like the data or, for an imported model, like its own samples."""
    if rbm.base_bias is not None:
        return rbm.base_bias
    from rbmcli.rbm.gibbs import GibbsChains, pack

    count = 256
    chains = GibbsChains(pack(rbm, np.zeros(rbm.units)), chain_keys(0, "base", range(count)))
    chains.anneal(np.linspace(0, 1, 300))
    chains.advance(100)
    return rbm.visible.field_for(chains.rows().mean(axis=0, dtype=np.float64), count)
