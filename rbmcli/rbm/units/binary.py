"""Units that are 0 or 1."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rbmcli.core import unit_codes
from rbmcli.core.arrays import Floats


def softplus(x: Floats) -> Floats:
    return np.asarray(np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x))))


def sigmoid(x: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(-x, 700))))


@dataclass(frozen=True)
class Binary:
    size: int
    name: ClassVar[str] = "binary"
    code: ClassVar[int] = unit_codes.BINARY

    def log_normaliser(self, field: Floats) -> Floats:
        return np.asarray(softplus(field).sum(axis=-1))

    def mean(self, field: Floats) -> Floats:
        return sigmoid(field)

    def favourite(self, field: Floats) -> Floats:
        return (field > 0).astype(np.float64)

    def field_for(self, mean: Floats, rows: float) -> Floats:
        # Half a row of each value keeps constant columns finite.
        smoothed = (mean * rows + 0.5) / (rows + 1)
        return np.asarray(np.log(smoothed / (1 - smoothed)))
