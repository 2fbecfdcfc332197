"""Block Gibbs sweeps in other libraries, each from the same model and starting rows as ours."""

from collections.abc import Callable

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.rbm.model import RBM

Sweeper = Callable[[int], Floats]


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
    rng = np.random.default_rng(0)

    def bits(field: Floats) -> Floats:
        return (rng.random(field.shape, np.float32) * (1 + np.exp(-field)) < 1).astype(np.float32)

    def normals(field: Floats) -> Floats:
        return field + rng.standard_normal(field.shape, np.float32)

    draw = bits if rbm.visible.is_binary else normals

    def sweep(sweeps: int) -> Floats:
        visible = start
        for _ in range(sweeps):
            visible = draw(bits(visible @ weights + hidden_bias) @ weights.T + visible_bias)
        return visible

    return sweep


def _float32(rbm: RBM) -> list[Floats]:
    return [np.array(part, np.float32, order="C") for part in rbm.parameters[:3]]
