"""Real-valued units. Visible ones are columns standardised as v = (x − mean) / scale."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rbmcli.core.arrays import Array, Floats, Tensor, beside, namespace
from rbmcli.units.base import Units


@dataclass(frozen=True)
class Gaussian(Units):
    """`precision` is 1 / variance of v given the other layer.

    Normalisers integrate over x and not v, so log Z, and every density, is in the user's units.
    """

    scale: tuple[float, ...]
    precision: tuple[float, ...]

    name = "gaussian"

    def __post_init__(self) -> None:
        numbers = np.array([self.scale, self.precision], np.float64)
        if numbers.shape != (2, self.size) or not (np.isfinite(numbers) & (numbers > 0)).all():
            raise ValueError("each Gaussian unit needs a positive scale and precision")

    @classmethod
    def standard(cls, size: int) -> Self:
        return cls(size, (1.0,) * size, (1.0,) * size)

    def log_normalisers(self, field: Tensor) -> Tensor:
        precision = self.precisions()
        spread = np.log(2 * np.pi / precision) / 2 + np.log(self.scale)
        return field**2 / beside(field, 2 * precision) + beside(field, spread)

    def mean(self, field: Tensor) -> Tensor:
        return field / beside(field, self.precisions())

    def draw(self, field: Tensor, chances: Floats) -> Tensor:
        from scipy.special import ndtri  # Slow to import, and few commands need it.

        noise = ndtri(chances.clip(1e-9)) / np.sqrt(self.precisions())
        return namespace(field).astype(self.mean(field), field.dtype) + beside(field, noise)

    def field_for(self, mean: Floats, rows: float) -> Floats:
        return np.asarray(mean * self.precisions())

    def precisions(self) -> Floats:
        return np.array(self.precision)

    def with_precisions(self, precisions: Floats) -> Self:
        return replace(self, precision=tuple(precisions.tolist()))

    def subset(self, chosen: Array) -> Self:
        scale, precision = np.array([self.scale, self.precision])[:, chosen].tolist()
        return type(self)(len(scale), tuple(scale), tuple(precision))
