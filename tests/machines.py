"""Small RBMs for tests."""

import numpy as np

from rbmcli.api.training import Training
from rbmcli.api.training_data import TrainingData
from rbmcli.io.reading import read_dataset
from rbmcli.training.settings import Request
from rbmcli.units.rbm import RBM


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


def trained(rows, *, weights=None, valid=None, **request):
    """The Model that training on rows of bits gives."""
    data = TrainingData(read_dataset(rows), None if valid is None else read_dataset(valid), weights)
    return Training(data, Request(**{"seed": 0} | request)).finish()
