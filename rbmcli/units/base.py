"""What a type of unit provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from rbmcli.core.arrays import Array, Floats, Tensor


@dataclass(frozen=True)
class Units(ABC):
    """A block of `size` units of one type, visible or hidden. A column takes `width` of them.

    Given its field x, a column has p(s) ∝ exp(x · s − precision × s² / 2). Only units that range
    over a line or a half-line have a precision. Arrays have units on their last axis.
    """

    size: int

    name: ClassVar[str]

    @classmethod
    def standard(cls, size: int) -> Self:
        """A block for a new hidden layer."""
        return cls(size)

    @property
    def width(self) -> int:
        return 1

    def states(self) -> Floats | None:
        """A row for each value that a column can take, or None if it is continuous."""
        return None

    @abstractmethod
    def log_normalisers(self, field: Tensor) -> Tensor:
        """One for each column."""

    @abstractmethod
    def mean(self, field: Tensor) -> Tensor: ...

    @abstractmethod
    def draw(self, field: Tensor, chances: Floats) -> Tensor:
        """Rows of states, from a uniform number in [0, 1) for each unit."""

    def favourite(self, field: Floats) -> Floats:
        """The most probable state, or for continuous units the mean."""
        if (states := self.states()) is None:
            return np.asarray(self.mean(field))
        best = (field.reshape(-1, self.width) @ states.T).argmax(axis=1)
        return np.reshape(states[best], field.shape)

    def field_for(self, mean: Floats, rows: float) -> Floats:
        """The field that gives independent visible units the mean seen in so many rows."""
        raise NotImplementedError

    def precisions(self) -> Floats:
        return np.zeros(self.size)

    def with_precisions(self, precisions: Floats) -> Self:
        if self.precisions().any():  # Temperatures scale them.
            raise NotImplementedError(f"{self.name} units must define with_precisions")
        return self

    def subset(self, chosen: Array) -> Self:
        """The block of the units where a mask is true."""
        return replace(self, size=int(chosen.sum()))

    def realised(self, values: Floats, chances: Floats) -> Floats:
        """States, where data gave probabilities."""
        return values
