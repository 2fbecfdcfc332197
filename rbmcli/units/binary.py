"""Units that are 0 or 1."""

import numpy as np

from rbmcli.core.arrays import Floats, Tensor, beside, namespace
from rbmcli.units.base import Units


def softplus(x: Tensor) -> Tensor:
    xp = namespace(x)
    return xp.maximum(x, 0.0) + xp.log1p(xp.exp(-xp.abs(x)))


def sigmoid(x: Tensor) -> Tensor:
    xp = namespace(x)
    return 1 / (1 + xp.exp(xp.minimum(-xp.astype(x, xp.float64, copy=False), 700.0)))


def smoothed_logit(mean: Floats, rows: float) -> Floats:
    # Half a row of each value keeps constant columns finite.
    smoothed = (mean * rows + 0.5) / (rows + 1)
    return np.asarray(np.log(smoothed / (1 - smoothed)))


class Binary(Units):
    name = "binary"

    def states(self) -> Floats:
        return np.array([[0.0], [1.0]])

    def log_normalisers(self, field: Tensor) -> Tensor:
        return softplus(field)

    def mean(self, field: Tensor) -> Tensor:
        return sigmoid(field)

    def draw(self, field: Tensor, chances: Floats) -> Tensor:
        return namespace(field).astype(beside(field, chances) < sigmoid(field), field.dtype)

    def field_for(self, mean: Floats, rows: float) -> Floats:
        return smoothed_logit(mean, rows)

    def realised(self, values: Floats, chances: Floats) -> Floats:
        # Rounding up keeps NaN, which marks a missing cell. Adding 0 turns −0 into 0.
        return np.asarray(np.ceil(values - chances) + 0)
