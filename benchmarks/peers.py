"""Gibbs sweeps and training in other libraries, and by plain matrix products."""

from collections.abc import Callable

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.training.settings import Given
from rbmcli.units.rbm import RBM

Sweeper = Callable[[int], Floats]
_RANDOM = np.random.default_rng(0)


def sklearn_sweeper(rbm: RBM, start: Floats) -> Sweeper:
    from sklearn.neural_network import BernoulliRBM

    peer = BernoulliRBM(rbm.hidden_units, random_state=0)
    weights, peer.intercept_visible_, peer.intercept_hidden_ = _float32(rbm)
    peer.components_ = np.ascontiguousarray(weights.T)

    def sweep(sweeps: int) -> Floats:
        visible = start
        for _ in range(sweeps):
            visible = peer.gibbs(visible)
        return visible

    return sweep


def rbms_sweeper(rbm: RBM, start: Floats) -> Sweeper:
    """For a layer that is all binary, or all categorical with one number of categories."""
    import torch
    from rbms.bernoulli_bernoulli.classes import BBRBM
    from rbms.potts_bernoulli.classes import PBRBM

    weights, visible_bias, hidden_bias = map(torch.from_numpy, _float32(rbm))
    width = rbm.visible.blocks[0].width
    if width == 1:
        peer, first = BBRBM(weights, visible_bias, hidden_bias), start
    else:
        by_site = weights.reshape(-1, width, rbm.hidden_units), visible_bias.reshape(-1, width)
        peer, first = PBRBM(*by_site, hidden_bias), start.reshape(len(start), -1, width).argmax(2)
    chains = peer.init_chains(len(start), start_v=torch.from_numpy(first.astype(np.float32)))

    def sweep(sweeps: int) -> Floats:
        visible = peer.sample_state(chains, sweeps)["visible"].numpy()
        if width == 1:
            return visible
        return np.eye(width, dtype=np.float32)[visible.astype(int)].reshape(start.shape)

    return sweep


def blas_sweeper(rbm: RBM, start: Floats) -> Sweeper:
    """Two float32 matrix products a sweep, for a layer that is all binary or all Gaussian."""
    weights, visible_bias, hidden_bias = _float32(rbm)
    draw = _bits if rbm.visible.is_binary else _normals

    def sweep(sweeps: int) -> Floats:
        visible = start
        for _ in range(sweeps):
            visible = draw(_bits(visible @ weights + hidden_bias) @ weights.T + visible_bias)
        return visible

    return sweep


def blas_trainer(rows: Floats, request: Given, binary: bool) -> Callable[[int], None]:
    """Plain PCD-1 from small random weights, in five float32 matrix products an update."""
    first = _RANDOM.standard_normal((rows.shape[1], request["hidden"]), np.float32) / 100
    shapes = *first.shape, (request["chains"], request["hidden"])
    state = first, *(np.zeros(shape, np.float32) for shape in shapes)
    rate, draw = request["learning_rate"] / request["batch_size"], _bits if binary else _normals

    def train(updates: int) -> None:
        weights, visible_bias, hidden_bias, hidden = state
        for _ in range(updates):
            data = rows[_RANDOM.integers(len(rows), size=request["batch_size"])]
            model = draw(hidden @ weights.T + visible_bias)
            up, down = (1 / (1 + np.exp(-(part @ weights + hidden_bias))) for part in (data, model))
            weights += np.vstack([data, model]).T @ (rate * np.vstack([up, -down]))
            visible_bias += rate * (data - model).sum(axis=0)
            hidden_bias += rate * (up - down).sum(axis=0)
            hidden[:] = _RANDOM.random(down.shape, np.float32) < down

    return train


def _bits(field: Floats) -> Floats:
    return (_RANDOM.random(field.shape, np.float32) * (1 + np.exp(-field)) < 1).astype(np.float32)


def _normals(field: Floats) -> Floats:
    return field + _RANDOM.standard_normal(field.shape, np.float32)


def _float32(rbm: RBM) -> list[Floats]:
    return [np.array(part, np.float32, order="C") for part in rbm.parameters[:3]]


SWEEPERS = {"scikit-learn": sklearn_sweeper, "rbms": rbms_sweeper, "BLAS": blas_sweeper}
