"""Rows with missing cells, in the mean-field approximation."""

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.units.rbm import RBM

_STEPS = 8


def completed(rbm: RBM, rows: Floats) -> tuple[Floats, Floats]:
    """The rows with means in their missing cells, and an upper bound on the free energy of their
    known cells. It is exact for whole rows.
    """
    missing = np.isnan(rows)
    if not missing.any():
        return rows, rbm.free_energy(rows)
    layer = rbm.visible
    start = rbm.visible.bias if rbm.base_bias is None else rbm.base_bias
    filled = np.where(missing, layer.base.mean(start), rows)
    for _ in range(_STEPS):
        field = rbm.visible_field(rbm.hidden_means(filled))
        filled = np.where(missing, layer.mean(field), rows)
    # A missing column adds its entropy, less the own energy of its spread about its mean.
    missing_columns = missing[:, np.cumsum(layer.widths) - 1]
    guessed = np.where(missing, filled, 0)
    entropy = (layer.log_normalisers(field) * missing_columns).sum(axis=1)
    entropy += layer.own_energy(guessed) - (field * guessed).sum(axis=1)
    return filled, rbm.free_energy(filled) - entropy
