"""The exact transition matrices of the samplers, from their definitions, in float64."""

import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np
from scipy.special import log_expit, logsumexp

from rbmcli.backends import cpu
from rbmcli.core.arrays import Floats
from rbmcli.mcmc.chains import Method


def metropolis_sweep(log_weights: Floats, method: Method) -> Floats:
    """As many steps as there are units, each skipped with a small probability."""
    units = len(log_weights).bit_length() - 1
    distance = np.bitwise_count(np.arange(2**units)[:, None] ^ np.arange(2**units))
    gain = log_weights - log_weights[:, None]
    if method.proposal == "informed":
        log_q = np.where(distance == 1, log_expit(gain), -np.inf)
        log_q -= logsumexp(log_q, axis=1, keepdims=True)
    else:
        most = min(method.flips, units) if method.proposal == "multiple" else 1
        by_distance = np.full(units + 1, -np.inf)
        by_distance[1 : most + 1] = [-math.log(most * math.comb(units, n + 1)) for n in range(most)]
        log_q = by_distance[distance]
    step = (1 - cpu.METROPOLIS_SKIP) * np.exp(np.minimum(log_q, gain + log_q.T))
    np.fill_diagonal(step, 1 - step.sum(axis=1))
    return np.linalg.matrix_power(step, units)


def exchange_sweep(sweeps: Sequence[Floats], log_weights: Sequence[Floats]) -> Floats:
    """On tuples of states, one for each rung: every rung sweeps, then even and odd pairs swap."""
    matrix: Floats = functools.reduce(np.kron, sweeps)
    joint = ladder_log_weights(log_weights)
    numbers = np.arange(len(joint)).reshape([len(rung) for rung in log_weights])
    pairs = range(len(sweeps) - 1)
    for lower in itertools.chain(pairs[::2], pairs[1::2]):
        partner = numbers.swapaxes(lower, lower + 1).ravel()
        chance = np.exp(np.minimum(0, joint[partner] - joint))
        matrix = matrix * (1 - chance) + (matrix * chance)[:, partner]
    return matrix


def ladder_log_weights(log_weights: Sequence[Floats]) -> Floats:
    return np.asarray(functools.reduce(np.add.outer, log_weights)).ravel()
