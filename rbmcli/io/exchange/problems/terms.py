"""What a problem file holds, a sum of terms, and how that maps to a network and back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import coo_array, csr_array, triu

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.models.pairwise.ising import Ising, Objective

# The objective's change for each unit of energy. Cutting an edge of weight w lowers E by 2w.
OBJECTIVE_SCALES = {"cut": 0.5, "qubo": 1.0, "ising": 1.0}
_ROUNDING = 1e-14


@dataclass(frozen=True)
class Terms:
    """constant + Σ value × xᵢ xⱼ, over bits or spins. A term with i = j is value × xᵢ."""

    units: int
    rows: Array
    columns: Array
    values: Floats
    bits: bool = False
    constant: float = 0.0

    @property
    def linear(self) -> Array:
        return np.asarray(self.rows == self.columns)

    def times(self, factor: float | Floats) -> Self:
        return replace(self, values=self.values * factor)

    def only(self, chosen: Array) -> Self:
        return replace(
            self, rows=self.rows[chosen], columns=self.columns[chosen], values=self.values[chosen]
        )

    def over(self, *, bits: bool) -> "Terms":
        """The same function of the other variable, by s = 2x − 1, with each term once."""
        slope, shift = (1.0, 0.0) if bits == self.bits else (2.0, -1.0) if bits else (0.5, 0.5)
        pairs, singles = self.only(~self.linear), self.only(self.linear)
        sites = np.concatenate([singles.rows, pairs.rows, pairs.columns])
        shares = np.concatenate([singles.values, np.tile(shift * pairs.values, 2)])
        every = np.arange(self.units)
        rows = np.concatenate([every, np.minimum(pairs.rows, pairs.columns)])
        columns = np.concatenate([every, np.maximum(pairs.rows, pairs.columns)])
        values = slope * np.concatenate([_sums(sites, shares, self.units), slope * pairs.values])
        upper = coo_array((values, (rows, columns)), shape=(self.units, self.units))
        upper.sum_duplicates()
        upper.eliminate_zeros()
        parts = [self.constant, shift * singles.values.sum(), shift * shift * pairs.values.sum()]
        return Terms(self.units, upper.row, upper.col, upper.data, bits, total(parts))


def total(parts: list[float]) -> float:
    return float(_sums(np.zeros(len(parts), int), np.array(parts), 1)[0])


def _sums(groups: Array, values: Floats, count: int) -> Floats:
    """Each group's sum, with zero where only rounding keeps its values from cancelling."""
    sums = np.bincount(groups, values, count)
    noise = np.bincount(groups, _ROUNDING * abs(values), count)
    return np.where(abs(sums) < noise, 0.0, sums)


def to_ising(value: Terms, meaning: Objective, maximize: bool) -> Ising:
    """The network whose lowest energy is the best objective, which `meaning` gives of `value`."""
    scale = OBJECTIVE_SCALES[meaning.name] * (-1 if maximize else 1)
    with np.errstate(over="ignore", invalid="ignore"):
        energy = value.over(bits=False).times(meaning.scale / scale)
        offset = total([meaning.scale * energy.constant, meaning.offset])
        if not np.isfinite(abs(energy.values).sum() + offset):
            raise RbmError("its values are too large to add up. Scale them down.")
    pairs, singles = energy.only(~energy.linear), energy.only(energy.linear)
    upper = csr_array((-pairs.values, (pairs.rows, pairs.columns)), shape=(value.units,) * 2)
    thresholds = np.bincount(singles.rows, singles.values, value.units).astype(np.float64)
    return Ising((upper + upper.T).tocsr(), thresholds, Objective(meaning.name, scale, offset))


def energy_terms(ising: Ising) -> Terms:
    upper, every = triu(coo_array(ising.weights), 1), np.arange(ising.units)
    return Terms(
        ising.units,
        np.concatenate([every, upper.row]),
        np.concatenate([every, upper.col]),
        np.concatenate([ising.thresholds, -upper.data]).astype(np.float64),
    ).over(bits=False)
