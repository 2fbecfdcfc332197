"""Small RBMs for tests."""

from unittest.mock import patch

import numpy as np
from scipy.special import softmax

from benchmarks.modes import hidden_states
from rbmcli.io.reading import read_dataset
from rbmcli.models.rbm.training import RbmTraining
from rbmcli.training.data import TrainingData
from rbmcli.units.layer import Layer
from rbmcli.units.rbm import RBM


def typed_rbm(weights, visible_bias, hidden_bias, layer, base_bias=None):
    hidden = Layer.binary(len(hidden_bias)).with_bias(hidden_bias)
    return RBM(layer.with_bias(visible_bias), hidden, weights, base_bias)


def random_rbm(visible, hidden, scale=1.0, seed=0):
    rng = np.random.default_rng(seed)
    shapes = [(visible, hidden), visible, hidden]
    return RBM.binary(*(rng.normal(0, scale, shape) for shape in shapes))


def parameters(rbm):
    return rbm.weights.astype(float), rbm.visible.bias.astype(float), rbm.hidden.bias.astype(float)


def balanced_rbm(visible, hidden, scale=1.0, seed=0):
    """Every unit is on half the time, so all the structure is in the correlations."""
    weights = random_rbm(visible, hidden, scale, seed).weights
    return RBM.binary(weights, -weights.sum(axis=1) / 2, -weights.sum(axis=0) / 2)


def trained(rows, *, weights=None, valid=None, **given):
    """The model that training on rows of bits gives, less the log Z that it takes long to add."""
    read = read_dataset(rows)
    held_out = None if valid is None else read_dataset(valid).rows
    data = TrainingData(read.coding, read.rows, weights, held_out)
    with patch("rbmcli.models.rbm.training.cheap_log_z", return_value=None):
        return RbmTraining(data, {"seed": 0} | given).finish()


def noise(rows, units, seed=0):
    return 1.0 * (np.random.default_rng(seed).random((rows, units)) < 0.3)


def planted(shares, units=40, flips=0.04, count=2000):
    """Noisy copies of random centres, the centres, and each row's."""
    rng = np.random.default_rng(0)
    centres, own = rng.random((len(shares), units)) < 0.5, rng.choice(len(shares), count, p=shares)
    return 1.0 * (centres[own] ^ (rng.random((count, units)) < flips)), centres, own


def nearest(rows, centres):
    return ((rows[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)


def masses(rbm, centres):
    """Exact, as far as a hidden state's rows all lie nearest to one centre."""
    states, log_weights = hidden_states(rbm)
    return np.bincount(
        nearest(rbm.visible_means(states), centres), softmax(log_weights), len(centres)
    )
