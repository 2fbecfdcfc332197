"""Measures of how an RBM fits rows that need no log Z."""

import math

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.models.rbm.single_changes import SingleChanges
from rbmcli.units.binary import softplus
from rbmcli.units.categorical import Categorical
from rbmcli.units.rbm import RBM

# A hidden unit is dead or saturated if it is this close to off or on for every row.
_IDLE = 0.01


class Measures:
    """Running totals over batches of rows."""

    def __init__(self, rbm: RBM) -> None:
        self.rbm = rbm
        self.rows = 0
        # The conditionals of Gaussian units have no closed form, so they have no pseudo-likelihood.
        self._changes = None if rbm.visible.precisions.any() else SingleChanges(rbm)
        self.free_energy = self.pseudo_log_likelihood = self.squared_error = self._own_energy = 0.0
        self._visible = np.zeros(rbm.units)
        self._lowest, self._highest = np.full((2, rbm.hidden_units), [[np.inf], [-np.inf]])

    def add(self, rows: Floats) -> None:
        hidden = self.rbm.hidden_means(rows)
        self.rows += len(rows)
        self.free_energy += self.rbm.free_energy(rows).sum()
        self.pseudo_log_likelihood += (
            _pseudo_log_likelihood(self._changes, rows) if self._changes else math.nan
        )
        self._own_energy += self.rbm.visible.base.own_energy(rows).sum()
        self.squared_error += ((self.rbm.visible_means(hidden) - rows) ** 2).mean(axis=1).sum()
        self._visible += rows.sum(axis=0)
        self._lowest = np.minimum(self._lowest, hidden.min(axis=0))
        self._highest = np.maximum(self._highest, hidden.max(axis=0))

    @property
    def dead_units(self) -> int:
        return int((np.maximum(self._highest, -self._lowest) < _IDLE).sum())

    @property
    def saturated_units(self) -> int:
        return int((self._lowest > 1 - _IDLE).sum()) * self.rbm.hidden.is_binary

    def independent_log_likelihood(self, bias: Floats | None) -> float:
        """Under independent units with these biases, or else fitted to the rows themselves."""
        mean = self._visible / self.rows
        layer = self.rbm.visible.base
        if bias is None:
            bias = layer.field_for(mean, self.rows)
        return float(mean @ bias - self._own_energy / self.rows - layer.log_normaliser(bias))


def _pseudo_log_likelihood(changes: SingleChanges, rows: Floats) -> float:
    gains = changes.gains(rows)
    return -sum(
        (block.log_normalisers if isinstance(block, Categorical) else softplus)(gains[:, at]).sum()
        for block, at in changes.rbm.visible.spans()
    )
