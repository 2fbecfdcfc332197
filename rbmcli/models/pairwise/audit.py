"""The samplers of a small network, as subjects of an exact audit."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit

from rbmcli.core.arrays import Floats
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.finite.audit import Subject, audit, metropolis_subject, path_subject, require_small
from rbmcli.mcmc.finite.markov import Analysis, analyse
from rbmcli.mcmc.finite.states import all_states
from rbmcli.models.pairwise.ising import Ising
from rbmcli.models.pairwise.sampling import IsingPath

# Log weights this close are equal but for rounding, and Metropolis always accepts a tie.
_TIE = 1e-11


def audit_ising(ising: Ising, method: Method, seed: int) -> dict[str, Any]:
    report = audit(ising_subject(ising, method, seed))
    if method.name == "metropolis":
        report["fixed_order_ergodic"] = fixed_order_metropolis(ising).ergodic
    return report


def ising_subject(ising: Ising, method: Method, seed: int) -> Subject:
    log_weights = _log_weights(ising)
    if method.name == "metropolis":
        return metropolis_subject((ising.weights, ising.thresholds), log_weights, method, seed)

    def gibbs(beta: float) -> tuple[Floats, Floats]:
        return _ordered_sweep(beta * log_weights, _heat_bath), beta * log_weights

    return path_subject(IsingPath(ising).chains, gibbs, method, ising.units, seed)


def fixed_order_metropolis(ising: Ising) -> Analysis:
    """The textbook sweep, which offers each site a flip in turn. No sampler here uses it."""
    return analyse(_ordered_sweep(_log_weights(ising), _metropolis))


def _log_weights(ising: Ising) -> Floats:
    require_small(ising.units, "the network")
    return -ising.energy(2 * all_states(ising.units) - 1)


def _heat_bath(gain: Floats) -> tuple[Floats, Floats]:
    return expit(-gain), expit(gain)


def _metropolis(gain: Floats) -> tuple[Floats, Floats]:
    loss = np.where(gain < -_TIE, gain, 0)
    return -np.expm1(loss), np.exp(loss)


def _ordered_sweep(log_weights: Floats, rule: Callable[[Floats], tuple[Floats, Floats]]) -> Floats:
    """`rule` gives the chances to stay and to flip, from a flip's gain in log weight."""
    states = np.arange(len(log_weights))
    matrix: Floats = np.eye(len(states))
    for bit in reversed(range(len(states).bit_length() - 1)):
        flipped = states ^ (1 << bit)
        stay, flip = rule(log_weights[flipped] - log_weights)
        matrix = matrix * stay + (matrix * flip)[:, flipped]
    return matrix
