"""The samplers of an RBM, by name."""

from collections.abc import Callable

import numpy as np

from rbmcli.backends import cpu
from rbmcli.backends.protocol import Chains, GibbsChains
from rbmcli.core.arrays import Floats
from rbmcli.core.seeds import chain_keys
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method, Sampler
from rbmcli.mcmc.path import RbmPath
from rbmcli.mcmc.tempering import tempering_sampler
from rbmcli.mcmc.trajectory import trajectory_sampler
from rbmcli.models.rbm.spins import as_spins
from rbmcli.units.rbm import RBM


def rbm_sampler(rbm: RBM, method: Method, seed: int, start: Rows | None = None) -> Sampler:
    """Chains begin at the rows of `start` in turn, or else at draws of independent units."""
    path = RbmPath(rbm)

    def first_rows(numbers: range) -> Floats | None:
        return None if start is None else start.take(np.array(numbers) % len(start))

    def gibbs(numbers: range) -> GibbsChains:
        return path.chains(chain_keys(seed, "gibbs", numbers), first_rows(numbers))

    if method.name == "ptt" or (method.name == "auto" and rbm.ladder):
        return trajectory_sampler(rbm, seed, first_rows)
    if method.name == "pt":
        return tempering_sampler(path.chains, seed, first_rows)
    if method.name == "metropolis":
        return _metropolis_sampler(path, method, seed, gibbs)
    return Sampler(gibbs)


def _metropolis_sampler(
    path: RbmPath, method: Method, seed: int, gibbs: Callable[[range], GibbsChains]
) -> Sampler:
    rbm = path.rbm
    couplings = as_spins(rbm)

    def start(numbers: range) -> Chains:
        # A sweep with the visible units clamped draws the hidden ones from their conditional.
        first, free = gibbs(numbers), np.zeros(rbm.units, bool)
        clamped = path.backend.chains(chain_keys(seed, "gibbs", numbers), first.rows(), free)
        clamped.step = first.step
        clamped.advance(1)
        bits = np.hstack(clamped.state()[:2])
        keys = chain_keys(seed, "metropolis", numbers)
        return cpu.MetropolisChains(couplings, bits, keys, method.proposal, method.flips, rbm.units)

    return Sampler(start)
