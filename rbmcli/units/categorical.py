"""Columns that take one of several categories: a unit for each, exactly one of which is 1."""

from dataclasses import dataclass

import numpy as np

from rbmcli.core import unit_codes
from rbmcli.core.arrays import Floats
from rbmcli.units.base import Units


@dataclass(frozen=True)
class Categorical(Units):
    categories: int
    name = "categorical"
    code = unit_codes.CATEGORICAL

    @property
    def width(self) -> int:
        return self.categories

    def states(self) -> Floats:
        return np.eye(self.categories)

    def log_normalisers(self, field: Floats) -> Floats:
        columns = self._by_column(field)
        top = columns.max(axis=-1, keepdims=True)
        return np.asarray(top[..., 0] + np.log(np.exp(columns - top).sum(axis=-1)))

    def mean(self, field: Floats) -> Floats:
        return np.exp(field - self.log_normalisers(field).repeat(self.categories, axis=-1))

    def favourite(self, field: Floats) -> Floats:
        return np.reshape(self.states()[self._by_column(field).argmax(axis=-1)], field.shape)

    def field_for(self, mean: Floats, rows: float) -> Floats:
        # Half a row of each keeps unseen categories possible.
        return np.log((mean * rows + 0.5) / (rows + 0.5 * self.categories))

    def _by_column(self, values: Floats) -> Floats:
        return values.reshape(*values.shape[:-1], self.size // self.categories, self.categories)
