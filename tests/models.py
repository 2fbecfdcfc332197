"""Small RBMs for tests."""

import numpy as np

from rbmcli.rbm.model import RBM


def random_rbm(visible, hidden, scale=1.0, seed=0):
    rng = np.random.default_rng(seed)
    shapes = [(visible, hidden), visible, hidden]
    return RBM.binary(*(rng.normal(0, scale, shape) for shape in shapes))


def parameters(rbm):
    return rbm.weights.astype(float), rbm.visible_bias.astype(float), rbm.hidden_bias.astype(float)


def balanced_rbm(visible, hidden, scale=1.0, seed=0):
    """Every unit is on half the time, so all the structure is in the correlations."""
    weights = random_rbm(visible, hidden, scale, seed).weights
    return RBM.binary(weights, -weights.sum(axis=1) / 2, -weights.sum(axis=0) / 2)
