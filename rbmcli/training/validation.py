"""Held-out rows: their mean measures, and how hard to penalise weights."""

import math
from collections.abc import Callable

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.data.frequencies import Frequencies
from rbmcli.training.batches import Weighted
from rbmcli.units.incomplete import completed
from rbmcli.units.rbm import RBM

MOST_ROWS = 2000
# Tracking the held-out likelihood takes about this share of the work.
TRACKING_SHARE = 0.04


def mean_and_error(data: Weighted, measure: Callable[[Floats], Floats]) -> tuple[float, float]:
    values = np.concatenate([measure(chunk) for chunk in data.rows.chunks()])
    mean = (data.shares * values).sum()
    return float(mean), math.sqrt(((data.shares * (values - mean)) ** 2).sum())


def ceiling(data: Weighted | None) -> float:
    """The highest mean log-likelihood that any model can give these rows."""
    if not data or data.layer.precisions.any():
        return math.inf
    rows, frequencies = data.rows.take(slice(None)), Frequencies(data.rows.units)
    frequencies.add(rows, data.shares)
    return 0.0 if np.isnan(rows).any() else frequencies.best_log_likelihood


def overfitting(
    rbm: RBM, seen: Weighted, unseen: Weighted, offsets: tuple[Floats, Floats]
) -> float:
    """How much more the training rows gain than held-out ones as all centered weights grow.

    At a penalised optimum the training rows' gain equals the penalty's. So a penalty of this size
    leaves the held-out rows nothing to gain or lose from scaling the weights. It needs no log Z.
    """
    visible_offset, hidden_offset = offsets
    at_offset = rbm.hidden_field(visible_offset[None])

    def gain(rows: Floats) -> Floats:
        field = rbm.hidden_field(completed(rbm, rows)[0])
        return np.asarray(
            ((rbm.hidden.mean(field) - hidden_offset) * (field - at_offset)).sum(axis=1)
        )

    (train, train_error), (valid, valid_error) = (mean_and_error(d, gain) for d in (seen, unseen))
    # What chance could explain is not counted.
    return max(train - valid - math.hypot(train_error, valid_error), 0)
