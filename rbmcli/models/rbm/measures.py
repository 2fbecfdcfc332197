"""Measures of how an RBM fits rows, with or without labels, that need no log Z."""

import math

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.models.rbm.inference.labels import label_posterior, label_units, with_label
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
        self.pseudo_log_likelihood = self.squared_error = self._own_energy = 0.0
        self._visible = np.zeros(rbm.units)
        self._lowest, self._highest = np.full((2, rbm.hidden_units), [[np.inf], [-np.inf]])

    def add(self, rows: Floats) -> None:
        hidden = self.rbm.hidden_means(rows)
        self.rows += len(rows)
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


class Accuracy:
    """How often the most probable label is right, among the rows that have one."""

    def __init__(self, rbm: RBM) -> None:
        self._rbm, self.rows, self._right = rbm, 0, 0

    def add(self, rows: Floats) -> None:
        rows = rows[~np.isnan(rows[:, -1])]
        truth = rows[:, label_units(self._rbm)].argmax(axis=1)
        self._right += int((label_posterior(self._rbm, rows).argmax(axis=1) == truth).sum())
        self.rows += len(rows)

    def report(self) -> dict[str, float]:
        return {"accuracy": self._right / self.rows} if self.rows else {}


class LabelledMeasures(Measures):
    """A row without a label is measured with its most probable one.

    The independent likelihood is then corrected for the guess. The pseudo-likelihood cannot be,
    and becomes NaN.
    """

    def __init__(self, rbm: RBM) -> None:
        super().__init__(rbm)
        self._label = label_units(rbm)
        self._guesses = np.zeros(rbm.visible.widths[-1])

    def add(self, rows: Floats) -> None:
        if (unlabelled := np.isnan(rows[:, -1])).any():
            posterior = label_posterior(self.rbm, rows[unlabelled])
            guesses = posterior.argmax(axis=1)[:, None] == np.arange(len(self._guesses))
            rows = rows.copy()
            rows[unlabelled] = with_label(self.rbm, rows[unlabelled], guesses)
            self._guesses += guesses.sum(axis=0)
            self.pseudo_log_likelihood = math.nan
        super().add(rows)

    def independent_log_likelihood(self, bias: Floats | None) -> float:
        if bias is None:
            bias = self.rbm.visible.base.field_for(self._visible / self.rows, self.rows)
        log_prior = bias[self._label] - np.logaddexp.reduce(bias[self._label])
        guessed = float(self._guesses @ log_prior) / self.rows
        return super().independent_log_likelihood(bias) - guessed
