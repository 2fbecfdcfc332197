"""The samplers of an RBM, by name."""

import numpy as np

from rbmcli.backends import cpu
from rbmcli.backends.protocol import Chains
from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import chain_keys
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method, Sampler, first_rows
from rbmcli.mcmc.drawing import Plan
from rbmcli.mcmc.mode_shares import watched
from rbmcli.mcmc.path import RbmPath
from rbmcli.mcmc.tempering import path_sampler
from rbmcli.mcmc.trajectory import trajectory_sampler
from rbmcli.options.sampling import SAMPLER
from rbmcli.units.rbm import RBM


def rbm_sampler(
    rbm: RBM, method: Method, seed: int, start: Rows | None = None, plan: Plan | None = None
) -> Sampler:
    """With no `start`, chains begin at draws of independent units. With a `plan`, the modes are
    watched.
    """
    path, name = RbmPath(rbm), method.from_start(start)
    if uses_ladder(rbm, method):
        plain, name = trajectory_sampler(rbm, seed, start), "ptt"
    elif name == "metropolis":
        plain = _metropolis_sampler(path, method, seed, start)
    else:
        plain = path_sampler(path.chains, method, seed, start)
    return watched(plain, path, plan, seed, name) if plan else plain


def _metropolis_sampler(path: RbmPath, method: Method, seed: int, start: Rows | None) -> Sampler:
    rbm, network = path.rbm, as_spins(path.rbm)

    def metropolis(numbers: range) -> Chains:
        keys = chain_keys(seed, "gibbs", numbers)
        first = path.chains(keys, first_rows(start, numbers))
        # A sweep with the visible units clamped draws the hidden ones from their conditional.
        clamped = path.backend.chains(keys, first.rows(), np.zeros(rbm.units, bool))
        clamped.step = first.step
        clamped.advance(1)
        bits, keys = np.hstack(clamped.state()[:2]), chain_keys(seed, "metropolis", numbers)
        return cpu.MetropolisChains(network, bits, keys, method.proposal, method.flips, rbm.units)

    return Sampler(metropolis)


def uses_ladder(rbm: RBM, method: Method) -> bool:
    return method.name == "ptt" or (method.name == "auto" and bool(rbm.ladder))


def require_binary(rbm: RBM, what: str) -> None:
    if not rbm.is_binary:
        raise RbmError(f"{what} works on models of binary units only, and this one has others.")


def as_spins(rbm: RBM) -> tuple[Floats, Floats]:
    """The same distribution over spins s = 2x − 1, the visible units first.

    It gives the weights between the layers, and the thresholds of both.
    """
    require_binary(rbm, f"{SAMPLER} metropolis")
    weights = rbm.weights.astype(np.float64) / 4
    bias = np.concatenate([rbm.visible.bias, rbm.hidden.bias]) / 2
    return weights, -(bias + np.concatenate([weights.sum(1), weights.sum(0)]))
