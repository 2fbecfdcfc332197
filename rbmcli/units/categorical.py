"""Columns that take one of several categories: a unit for each, exactly one of which is 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rbmcli.core.arrays import Floats, Tensor, beside, namespace
from rbmcli.units.base import Units


@dataclass(frozen=True)
class Categorical(Units):
    categories: int

    name = "categorical"

    @classmethod
    def standard(cls, size: int) -> Self:
        return cls(size, size)

    @property
    def width(self) -> int:
        return self.categories

    def states(self) -> Floats:
        return np.eye(self.categories)

    def log_normalisers(self, field: Tensor) -> Tensor:
        xp, columns = namespace(field), self._by_column(field)
        top = xp.max(columns, axis=-1, keepdims=True)
        return top[..., 0] + xp.log(xp.sum(xp.exp(columns - top), axis=-1))

    def mean(self, field: Tensor) -> Tensor:
        xp = namespace(field)
        return xp.exp(field - xp.repeat(self.log_normalisers(field), self.categories, axis=-1))

    def draw(self, field: Tensor, chances: Floats) -> Tensor:
        xp, chance = namespace(field), beside(field, chances[:, :: self.categories, None])
        edges = xp.cumulative_sum(self._by_column(self.mean(field)), axis=-1)[..., :-1]
        chosen = xp.sum(xp.astype(edges <= chance, xp.int64), axis=-1, keepdims=True)
        is_chosen = chosen == beside(field, np.arange(self.categories))
        return xp.reshape(xp.astype(is_chosen, field.dtype), field.shape)

    def field_for(self, mean: Floats, rows: float) -> Floats:
        # Half a row of each keeps unseen categories possible.
        return np.log((mean * rows + 0.5) / (rows + 0.5 * self.categories))

    def _by_column(self, values: Tensor) -> Tensor:
        shape = (*values.shape[:-1], self.size // self.categories, self.categories)
        return namespace(values).reshape(values, shape)
