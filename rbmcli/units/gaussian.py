"""Real-valued units, for columns standardised as v = (x − mean) / scale."""

from dataclasses import dataclass, replace

import numpy as np

from rbmcli.core import unit_codes
from rbmcli.core.arrays import Floats
from rbmcli.units.base import Units


@dataclass(frozen=True)
class Gaussian(Units):
    """`precision` is 1 / variance of v given the hidden units.

    Normalisers integrate over x and not v, so log Z, and every density, is in the user's units.
    """

    scale: tuple[float, ...]
    precision: tuple[float, ...]
    name = "gaussian"
    code = unit_codes.GAUSSIAN

    def __post_init__(self) -> None:
        numbers = np.array([self.scale, self.precision], np.float64)
        if numbers.shape != (2, self.size) or not (np.isfinite(numbers) & (numbers > 0)).all():
            raise ValueError("each Gaussian unit needs a positive scale and precision")

    def log_normalisers(self, field: Floats) -> Floats:
        precision = self.precisions()
        spread = np.log(2 * np.pi / precision) / 2 + np.log(self.scale)
        return np.asarray(field**2 / (2 * precision) + spread)

    def mean(self, field: Floats) -> Floats:
        return np.asarray(field / self.precisions())

    def favourite(self, field: Floats) -> Floats:
        return self.mean(field)

    def field_for(self, mean: Floats, rows: float) -> Floats:
        return np.asarray(mean * self.precisions())

    def precisions(self) -> Floats:
        return np.array(self.precision)

    def with_precisions(self, precisions: Floats) -> "Gaussian":
        return replace(self, precision=tuple(precisions.tolist()))
