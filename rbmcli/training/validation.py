"""Held-out rows: their likelihood, and how hard to penalise weights."""

import math
from collections.abc import Callable

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.log_z import LogZ
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc import ais
from rbmcli.mcmc.enumeration import enumeration_size, exact_log_z
from rbmcli.mcmc.path import RbmPath
from rbmcli.training.batches import Weighted
from rbmcli.units.incomplete import completed
from rbmcli.units.rbm import RBM

MOST_ROWS = 2000
# Tracking the held-out likelihood takes about this share of the work.
TRACKING_SHARE = 0.04
_TRACKING_CHAINS = 64


def quick_log_z(rbm: RBM, work: float, seed: int) -> LogZ:
    """The best value that so many multiply-adds can buy."""
    if 100 * enumeration_size(rbm) <= max(work, 1e8):
        return LogZ("exact", exact_log_z(rbm))
    path = RbmPath(rbm)
    steps = max(int(work / (_TRACKING_CHAINS * path.sweep_work)), 100)
    betas = np.linspace(0, 1, steps + 1)
    run = ais.run_forward(path, betas, chain_keys(seed, "tracking", range(_TRACKING_CHAINS)))
    # In so short a run the weights may degenerate, and then their usual error is far too small.
    return LogZ("ais", path.base_log_z + run.log_mean, max(run.stderr, run.log_weights.var() / 8))


def mean_and_error(data: Weighted, measure: Callable[[Floats], Floats]) -> tuple[float, float]:
    values = np.concatenate([measure(chunk) for chunk in data.rows.chunks()])
    mean = (data.shares * values).sum()
    return float(mean), math.sqrt(((data.shares * (values - mean)) ** 2).sum())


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
