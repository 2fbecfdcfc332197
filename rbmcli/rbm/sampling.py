"""The samplers of an RBM, by name."""

from collections.abc import Callable

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.rows import Rows
from rbmcli.kernels.spins import Couplings
from rbmcli.mcmc.chains import Chains, chain_keys
from rbmcli.mcmc.metropolis import MetropolisChains
from rbmcli.rbm.gibbs import GibbsChains, pack
from rbmcli.rbm.model import RBM


def chain_starter(
    rbm: RBM, sampler: str, seed: int, start: Rows | None = None
) -> Callable[[range], Chains]:
    """Chains begin at the rows of `start` in turn, or else at draws of independent units."""
    model = pack(rbm, rbm.visible_bias if rbm.base_bias is None else rbm.base_bias)

    def gibbs(numbers: range) -> GibbsChains:
        rows = None if start is None else start.take(np.array(numbers) % len(start))
        return GibbsChains(model, chain_keys(seed, "gibbs", numbers), rows)

    if sampler != "metropolis":
        return gibbs
    couplings = as_spins(rbm)

    def metropolis(numbers: range) -> MetropolisChains:
        keys = chain_keys(seed, "metropolis", numbers)
        return MetropolisChains(couplings, _with_hidden(gibbs(numbers)), keys, shown=rbm.units)

    def _with_hidden(chains: GibbsChains) -> Floats:
        # A sweep with the visible units clamped draws the hidden ones from their conditional.
        chains.state.free[:] = 0
        chains.advance(1)
        return np.hstack([chains.rows(), chains.state.hidden[:, : rbm.hidden_units]])

    return metropolis


def as_spins(rbm: RBM) -> Couplings:
    """The same distribution over spins s = 2x − 1, the visible units first."""
    weights = rbm.weights.astype(np.float64) / 4
    visible, hidden = weights.shape
    bias = np.concatenate([rbm.visible_bias, rbm.hidden_bias]) / 2
    lengths = np.repeat([hidden, visible], [visible, hidden])
    return Couplings(
        starts=np.concatenate([[0], np.cumsum(lengths)]),
        values=np.concatenate([weights.ravel(), weights.T.ravel()], dtype=np.float32),
        columns=np.empty(0, np.int32),
        first=np.repeat([visible, 0], [visible, hidden]),
        thresholds=-(bias + np.concatenate([weights.sum(1), weights.sum(0)])).astype(np.float32),
    )
