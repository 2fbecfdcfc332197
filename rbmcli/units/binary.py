"""Units that are 0 or 1."""

import numpy as np

from rbmcli.core import unit_codes
from rbmcli.core.arrays import Floats
from rbmcli.units.base import Units


def softplus(x: Floats) -> Floats:
    return np.asarray(np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x))))


def sigmoid(x: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(-x, 700, dtype=np.float64))))


def smoothed_logit(mean: Floats, rows: float) -> Floats:
    # Half a row of each value keeps constant columns finite.
    smoothed = (mean * rows + 0.5) / (rows + 1)
    return np.asarray(np.log(smoothed / (1 - smoothed)))


class Binary(Units):
    name = "binary"
    code = unit_codes.BINARY

    def states(self) -> Floats:
        return np.array([[0.0], [1.0]])

    def log_normalisers(self, field: Floats) -> Floats:
        return softplus(field)

    def mean(self, field: Floats) -> Floats:
        return sigmoid(field)

    def favourite(self, field: Floats) -> Floats:
        return (field > 0).astype(np.float64)

    def field_for(self, mean: Floats, rows: float) -> Floats:
        return smoothed_logit(mean, rows)

    def realised(self, values: Floats, chances: Floats) -> Floats:
        # Rounding up keeps NaN, which marks a missing cell. Adding 0 turns −0 into 0.
        return np.asarray(np.ceil(values - chances) + 0)
