"""Units that are −1 or +1."""

import numpy as np

from rbmcli.core import unit_codes
from rbmcli.core.arrays import Floats
from rbmcli.units.base import Units
from rbmcli.units.binary import smoothed_logit, softplus


class Spin(Units):
    name = "spin"
    code = unit_codes.SPIN

    def states(self) -> Floats:
        return np.array([[-1.0], [1.0]])

    def log_normalisers(self, field: Floats) -> Floats:
        return np.asarray(softplus(2 * field) - field)

    def mean(self, field: Floats) -> Floats:
        return np.tanh(field)

    def favourite(self, field: Floats) -> Floats:
        return np.where(field > 0, 1.0, -1.0)

    def field_for(self, mean: Floats, rows: float) -> Floats:
        return smoothed_logit((mean + 1) / 2, rows) / 2
