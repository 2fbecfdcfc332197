"""What an RBM infers from a batch of rows: exactly where it can, and by sampling across gaps."""

import logging
from functools import cached_property

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.data.rows import Batch
from rbmcli.models.rbm.inference import labels
from rbmcli.models.rbm.inference.gaps import Averaging, GapSampler
from rbmcli.units.rbm import RBM

log = logging.getLogger(__name__)


class Inference:
    """Each method gives a row for each of the batch's. Only `completion` reads their labels."""

    def __init__(self, rbm: RBM, labelled: bool, averaging: Averaging) -> None:
        self._rbm, self._labelled, self._averaging = rbm, labelled, averaging
        self._columns = slice(labels.label_units(rbm).start if labelled else None)

    def features(self, batch: Batch) -> Floats:
        """The mean of each hidden unit."""
        rbm, rows = self._rbm, self._unlabelled(batch)
        known = np.nan_to_num(rows)
        means = labels.hidden_posterior(rbm, known) if self._labelled else rbm.hidden_means(known)
        if (at := self._gaps(rows)).size:
            means[at] = self._sampler.hidden_means(rows[at], batch.start + at)
        return means

    def reconstruction(self, batch: Batch) -> Floats:
        return self._rbm.visible_means(self.features(batch))

    def label_probabilities(self, batch: Batch) -> Floats:
        return self._completed(self._unlabelled(batch), batch.start)[:, self._columns.stop :]

    def completion(self, batch: Batch) -> Floats:
        """The rows with posterior means in their missing cells."""
        return self._completed(batch.values, batch.start)

    def _completed(self, rows: Floats, start: int) -> Floats:
        means, at = rows.astype(np.float64), self._gaps(rows)
        if at.size:
            means[at] = self._sampler.visible_means(rows[at], start + at)
        if (unlabelled := np.isnan(means[:, -1])).any():
            posterior = labels.label_posterior(self._rbm, rows[unlabelled])
            means[unlabelled, self._columns.stop :] = posterior
        return means

    def _unlabelled(self, batch: Batch) -> Floats:
        if self._labelled:
            return labels.with_label(self._rbm, batch.values, np.nan)
        return batch.values

    def _gaps(self, rows: Floats) -> Array:
        """The rows that lack more than their label."""
        return np.flatnonzero(np.isnan(rows[:, self._columns]).any(axis=1))

    @cached_property
    def _sampler(self) -> GapSampler:
        log.info(
            "averaging over missing cells with %d chains of %d sweeps a row",
            *(self._averaging.chains, self._averaging.steps),
        )
        return GapSampler(self._rbm, self._averaging)
