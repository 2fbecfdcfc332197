"""Sums over what a row lacks: exact for the label, which is the last column of a labelled RBM."""

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.units.rbm import RBM


def label_units(rbm: RBM) -> slice:
    return slice(rbm.units - int(rbm.visible.widths[-1]), rbm.units)


def label_posterior(rbm: RBM, rows: Floats) -> Floats:
    """p(label | the rest of the row), as (rows, classes). The rows' own labels are not read."""
    log_weights = _log_weights(rbm, rows)
    return np.exp(log_weights - np.logaddexp.reduce(log_weights, axis=1, keepdims=True))


def labelled_free_energy(rbm: RBM, rows: Floats) -> Floats:
    """Each row's free energy, with the label summed out where it is NaN."""
    unlabelled = np.isnan(rows[:, -1])
    energies = np.empty(len(rows))
    energies[~unlabelled] = rbm.free_energy(rows[~unlabelled])
    energies[unlabelled] = -np.logaddexp.reduce(_log_weights(rbm, rows[unlabelled]), axis=1)
    return energies


def hidden_posterior(rbm: RBM, rows: Floats) -> Floats:
    """Each hidden unit's mean given the row, with the label summed out."""
    field = rbm.hidden_field(with_label(rbm, rows, 0))
    means = np.zeros(field.shape)
    pulls = rbm.weights[label_units(rbm)]
    for share, pull in zip(label_posterior(rbm, rows).T, pulls, strict=True):
        means += share[:, None] * rbm.hidden.mean(field + pull)
    return means


def with_label(rbm: RBM, rows: Floats, label: Floats | float) -> Floats:
    """A copy of the rows with these values in the label's units."""
    rows = rows.astype(np.float64)
    rows[:, label_units(rbm)] = label
    return rows


def _log_weights(rbm: RBM, rows: Floats) -> Floats:
    """−free energy of each row with each label."""
    label, rest = label_units(rbm), with_label(rbm, rows, 0)
    field = rbm.hidden_field(rest)
    hidden = np.stack(
        [rbm.hidden.log_normaliser(field + pull) for pull in rbm.weights[label]], axis=1
    )
    shared = -rbm.visible.energy(rest)
    return np.asarray(hidden + rbm.visible.bias[label] + shared[:, None])
