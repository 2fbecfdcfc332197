"""Tiny RBMs of every type of unit, and brute force on a grid of their states."""

import itertools
from functools import cache

import numpy as np
from scipy.special import logsumexp

from rbmcli.units.binary import Binary
from rbmcli.units.categorical import Categorical
from rbmcli.units.gaussian import Gaussian
from rbmcli.units.layer import Layer
from rbmcli.units.spin import Spin
from tests.machines import typed_rbm
from tests.reference import all_states
from tests.statistics import fits

STEP, SCALE = 0.02, 7.0
GRID = np.arange(-12, 12, STEP) + STEP / 2
GAUSSIAN = Gaussian(1, (SCALE,), (2.0,))
LAYERS = {
    "spin": (Spin(3),),
    "categorical": (Categorical(6, 3), Categorical(2, 2)),
    "wide": (Binary(1), Categorical(67, 67), Spin(1)),
    "gaussian": (GAUSSIAN,),
    "mixed": (Spin(1), GAUSSIAN, Binary(1), Categorical(3, 3)),
}
VALUES = {
    "binary": lambda _: [[0], [1]],
    "spin": lambda _: [[-1], [1]],
    "categorical": lambda block: np.eye(block.categories),
    "gaussian": lambda _: GRID[:, None],
}


def model(name, hidden=3, scale=0.8):
    layer, rng = Layer(LAYERS[name]), np.random.default_rng(1)
    shapes = [(layer.size, hidden), layer.size, hidden]
    return typed_rbm(
        *(rng.normal(0, scale, shape) for shape in shapes), layer, np.zeros(layer.size)
    )


def grid_states(rbm):
    return _grid_states(rbm.visible.blocks).copy()


@cache
def _grid_states(blocks):
    columns = [VALUES[b.name](b) for b in blocks for _ in range(b.size // b.width)]
    return np.array([np.concatenate(row) for row in itertools.product(*columns)], float)


def log_weights(rows, weights, visible_bias, hidden_bias, precisions):
    hidden = all_states(len(hidden_bias))
    joint = rows @ weights @ hidden.T + hidden @ hidden_bias
    return np.logaddexp.reduce(joint, axis=1) + rows @ visible_bias - rows**2 @ precisions / 2


def brute_log_z(states, *parameters):
    cell = np.log(STEP * SCALE) if parameters[3].any() else 0
    return logsumexp(log_weights(states, *parameters)) + cell


def distribution(rbm):
    states = grid_states(rbm)
    log_p = log_weights(states, *rbm.parameters)
    return states, np.exp(log_p - logsumexp(log_p))


def draw(rbm, count):
    states, p = distribution(rbm)
    return states[np.random.default_rng(0).choice(len(p), count, p=p)]


def rows_fit(rows, rbm):
    """Gaussian values are pooled in bins one unit wide."""
    states, p = distribution(rbm)
    cells = np.floor(np.vstack([states, rows])).astype(np.int16)
    _, bins = np.unique(cells.view(f"V{cells[0].nbytes}").ravel(), return_inverse=True)
    return fits(bins[len(p) :], np.bincount(bins[: len(p)], p, bins.max() + 1))
