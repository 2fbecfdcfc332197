"""The mean log-likelihood of rows, its error over them, and whether it is possible at all."""

import logging
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.log_z import LogZ
from rbmcli.data.coding import Coding
from rbmcli.data.frequencies import Frequencies
from rbmcli.data.rows import Batch
from rbmcli.options.inference import MAX_STEPS
from rbmcli.units.layer import Layer

log = logging.getLogger(__name__)

_ROUNDING = 1e-6


class Likelihood:
    """Running totals over batches of rows, which need no log Z."""

    def __init__(self, coding: Coding) -> None:
        self.rows, self._mean, self._squares = 0, 0.0, 0.0
        # A label only lowers a row's probability, so the cap holds without it.
        self._units = coding.units - coding.label_units
        self._frequencies = Frequencies(self._units) if _is_discrete(coding) else None

    def add(self, rows: Floats, log_weights: Floats) -> None:
        mean, before = float(log_weights.mean()), self.rows
        self.rows += len(rows)
        self._squares += len(rows) * (
            log_weights.var() + (mean - self._mean) ** 2 * before / self.rows
        )
        self._mean += (mean - self._mean) * len(rows) / self.rows
        if self._frequencies:
            self._frequencies.add(rows[:, : self._units])

    def mean(self, log_z: LogZ) -> float | None:
        return self._mean - log_z.value if self.rows else None

    @property
    def stderr(self) -> float | None:
        return math.sqrt(self._squares / (self.rows - 1) / self.rows) if self.rows > 1 else None

    def checked(self, log_z: LogZ) -> LogZ:
        """With a doubt, and a warning, if it makes these rows likelier than they can be."""
        if not (self._frequencies and self.rows and log_z.reliable):
            return log_z
        excess = self._mean - log_z.value - self._frequencies.best_log_likelihood
        if excess <= _ROUNDING * (1 + abs(log_z.value)):
            return log_z
        doubt = f"the likelihood is {excess:.3g} nats above what the rows' own frequencies allow"
        _warn(doubt)
        return replace(log_z, doubt=doubt)


def log_probabilities(
    log_weights: Iterator[tuple[Batch, Floats]], log_z: LogZ, coding: Coding
) -> Iterator[tuple[Batch, Floats]]:
    """It warns of the first that is impossible."""
    is_watched = log_z.reliable and _is_discrete(coding)
    for batch, scores in log_weights:
        if is_watched and np.max(scores) - log_z.value > _ROUNDING * (1 + abs(log_z.value)):
            _warn("it gives a row a probability above 1")
            is_watched = False
        yield batch, scores - log_z.value


def _is_discrete(coding: Coding) -> bool:
    return not Layer.for_coding(coding).precisions.any()


def _warn(doubt: str) -> None:
    log.warning(f"log Z is not reliable: %s. Estimate it anew with a large {MAX_STEPS}.", doubt)
