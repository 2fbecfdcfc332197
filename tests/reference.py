"""Slow, obvious float64 versions of the RBM's mathematics. Nothing here comes from rbmcli."""

import itertools

import numpy as np
from scipy.special import expit, logsumexp


def all_states(units):
    """Every row of bits, in the order of `state_numbers`."""
    return np.array(list(itertools.product([0.0, 1.0], repeat=units)))


def state_numbers(bits):
    return np.asarray(bits).astype(int) @ 2 ** np.arange(bits.shape[1])[::-1]


def joint_energies(weights, visible_bias, hidden_bias):
    """E[v, h] for every pair of states."""
    visible, hidden = all_states(len(visible_bias)), all_states(len(hidden_bias))
    return -(visible @ visible_bias)[:, None] - hidden @ hidden_bias - visible @ weights @ hidden.T


def log_z(weights, visible_bias, hidden_bias):
    return logsumexp(-joint_energies(weights, visible_bias, hidden_bias))


def joint_distribution(weights, visible_bias, hidden_bias, temperature=1.0):
    log_p = -joint_energies(weights, visible_bias, hidden_bias) / temperature
    return np.exp(log_p - logsumexp(log_p))


def visible_distribution(weights, visible_bias, hidden_bias, temperature=1.0):
    return joint_distribution(weights, visible_bias, hidden_bias, temperature).sum(axis=1)


def log_likelihood(weights, visible_bias, hidden_bias, rows):
    distribution = visible_distribution(weights, visible_bias, hidden_bias)
    return np.log(distribution[state_numbers(rows)]).mean()


def free_energy(weights, visible_bias, hidden_bias, rows):
    return -rows @ visible_bias - np.logaddexp(0, rows @ weights + hidden_bias).sum(axis=1)


def centered_gradient(weights, hidden_bias, data, model, visible_offset, hidden_offset):
    """The gradient for (W, a, b) of Melchior, Fischer and Wiskott's centered RBM, uncentered."""

    def moments(rows):
        hidden = expit(rows @ weights + hidden_bias)
        pairs = (rows - visible_offset).T @ (hidden - hidden_offset) / len(rows)
        return pairs, rows.mean(axis=0), hidden.mean(axis=0)

    pairs, visible, hidden = (d - m for d, m in zip(moments(data), moments(model), strict=True))
    return pairs, visible - pairs @ hidden_offset, hidden - visible_offset @ pairs
