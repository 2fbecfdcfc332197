"""Units that are −1 or +1."""

import numpy as np

from rbmcli.core.arrays import Floats, Tensor, beside, namespace
from rbmcli.units.base import Units
from rbmcli.units.binary import smoothed_logit, softplus


class Spin(Units):
    name = "spin"

    def states(self) -> Floats:
        return np.array([[-1.0], [1.0]])

    def log_normalisers(self, field: Tensor) -> Tensor:
        return softplus(2 * field) - field

    def mean(self, field: Tensor) -> Tensor:
        return namespace(field).tanh(field)

    def draw(self, field: Tensor, chances: Floats) -> Tensor:
        up = beside(field, 2 * chances - 1) < self.mean(field)
        return 2 * namespace(field).astype(up, field.dtype) - 1

    def field_for(self, mean: Floats, rows: float) -> Floats:
        return smoothed_logit((mean + 1) / 2, rows) / 2
