"""What a type of visible unit provides."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rbmcli.core.arrays import Floats


@dataclass(frozen=True)
class Units:
    """A block of `size` units of one type. A column of data takes `width` of them.

    Given its field x, a column has p(v) ∝ exp(x · v − precision × v² / 2). Only Gaussian units
    have a precision. Arrays have units on their last axis.
    """

    size: int
    name: ClassVar[str]
    code: ClassVar[int]

    @property
    def width(self) -> int:
        return 1

    def states(self) -> Floats | None:
        """A row for each value that a column can take, or None if it is continuous."""
        return None

    def log_normalisers(self, field: Floats) -> Floats:
        """One for each column."""
        raise NotImplementedError

    def mean(self, field: Floats) -> Floats:
        raise NotImplementedError

    def favourite(self, field: Floats) -> Floats:
        """The most probable state."""
        raise NotImplementedError

    def field_for(self, mean: Floats, rows: float) -> Floats:
        """The field that gives independent units the mean seen in so many rows."""
        raise NotImplementedError

    def precisions(self) -> Floats:
        return np.zeros(self.size)

    def with_precisions(self, precisions: Floats) -> "Units":
        return self

    def realised(self, values: Floats, chances: Floats) -> Floats:
        """States, where data gave probabilities. `chances` are uniform in [0, 1)."""
        return values
