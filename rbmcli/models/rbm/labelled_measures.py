"""Measures of how a labelled RBM fits rows, some or all of which may lack their label."""

import math

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.models.rbm.inference.labels import label_posterior, label_units, with_label
from rbmcli.models.rbm.measures import Measures
from rbmcli.units.rbm import RBM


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

    Likelihoods are then corrected by p(row) = p(row, guess) / p(guess | row). The
    pseudo-likelihood has no such correction, and becomes NaN.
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
            self.free_energy += np.log(posterior.max(axis=1)).sum()
            self.pseudo_log_likelihood = math.nan
        super().add(rows)

    def independent_log_likelihood(self, bias: Floats | None) -> float:
        if bias is None:
            bias = self.rbm.visible.base.field_for(self._visible / self.rows, self.rows)
        log_prior = bias[self._label] - np.logaddexp.reduce(bias[self._label])
        guessed = float(self._guesses @ log_prior) / self.rows
        return super().independent_log_likelihood(bias) - guessed
