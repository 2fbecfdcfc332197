"""A network's weights as whole numbers, so that every field is an exact sum.

Exact sums keep ties, never drift as units flip, and are the same in whatever order BLAS adds them.
Hebb's weights are whole numbers of 1/N. Real weights are rounded to the finest binary grid on
which float64 still adds a row exactly, which is about a million times finer than a tie.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rbmcli.core.arrays import Array, Floats, aligned

if TYPE_CHECKING:
    from rbmcli.backends.cpu.recall.sweeps import Pairs, Rows, Sweep

_FLOAT32_EXACT = 2**24


@dataclass(frozen=True)
class Couplings:
    scale: float
    matrix: Any  # weights × scale, in the narrowest type that holds any field; it may be sparse
    thresholds: Floats  # not scaled
    off_below: Array  # a unit whose field lies between these bounds keeps its state
    on_above: Array
    fields: Callable[[Array], Array]  # states @ matrix, by the fastest exact route

    def updated(self, states: Array) -> Array:
        """The state that each unit would take, were it the next to be visited."""
        fields = self.fields(states)
        flips = np.where(states > 0, fields < self.off_below, fields > self.on_above)
        return np.where(flips, -states, states)

    def leanings(self, states: Array) -> Array:
        """The sign that each unknown unit (0) would take from the known ones, or 0 on a tie."""
        fields = self.fields(states)
        return (fields > self.on_above).astype(np.int8) - (fields < self.off_below)

    def sweep(self, rows: "Rows", sweep: "Sweep") -> None:
        from rbmcli.backends.cpu.recall.sweeps import sweep_pairs

        fields = np.ascontiguousarray(self.fields(rows.states), np.float64)
        scaled = sweep._replace(temperature=sweep.temperature * self.scale)
        sweep_pairs(self._pairs, rows, fields, scaled)

    @cached_property
    def _pairs(self) -> "Pairs":
        from rbmcli.backends.cpu.recall.sweeps import Pairs

        matrix, units = self.matrix, len(self.thresholds)
        if isinstance(matrix, np.ndarray):
            starts, values, columns = np.arange(units + 1) * units, matrix.ravel(), np.empty(0)
        else:
            starts, values, columns = matrix.indptr, matrix.data, matrix.indices
        with np.errstate(over="ignore"):
            levels = self.thresholds * self.scale
        bounds = (np.asarray(each, np.float64) for each in (levels, self.off_below, self.on_above))
        values = np.asarray(values, np.float64)
        return Pairs(starts.astype(np.int64), values, columns.astype(np.int32), *bounds)


def hebbian_couplings(weights: Floats, thresholds: Floats, patterns: Array) -> Couplings:
    units = len(weights)
    sums = np.rint(weights * units)
    # No field reaches the limit, so a threshold beyond it acts as the limit itself does.
    limit = _largest_field(sums) + 1
    kind = next((kind for kind in (np.int16, np.int32) if limit <= np.iinfo(kind).max), np.float64)
    levels = _snapped(np.clip(thresholds, -limit / units, limit / units) * units)
    if 2 * len(patterns) < units and patterns.size < _FLOAT32_EXACT:
        fields: Callable[[Array], Array] = ThroughPatterns(patterns, kind)
    else:
        fields = _through_matrix(sums.astype(np.float32) if limit < _FLOAT32_EXACT else sums, kind)
    off_below, on_above = np.ceil(levels).astype(kind), np.floor(levels).astype(kind)
    return Couplings(units, aligned(sums, kind), thresholds, off_below, on_above, fields)


def real_couplings(weights: Any, thresholds: Floats, tolerance: float) -> Couplings:
    limit = _largest_field(weights) + 2 * tolerance
    scale = 2.0 ** (52 - math.ceil(math.log2(limit)))
    matrix = np.rint(weights * scale)
    levels = np.clip(thresholds, -2 * limit, 2 * limit)
    off_below, on_above = (levels - tolerance) * scale, (levels + tolerance) * scale
    fields = _through_matrix(matrix, np.float64)
    return Couplings(scale, matrix, thresholds, off_below, on_above, fields)


def arbitrary_couplings(weights: Any, thresholds: Floats) -> Couplings:
    """For dense or sparse weights of any scale. A tie is as wide as the rounding of a row."""
    tolerance = len(thresholds) * 2.0**-51 * _largest_field(weights)
    return real_couplings(weights, thresholds, tolerance or 1e-100)


def _largest_field(weights: Floats) -> float:
    return float(np.abs(weights).sum(axis=1).max())


def _snapped(levels: Floats) -> Floats:
    """Undo rounding in θ × N: a threshold of 0.07 with 100 units ties with a sum of 7."""
    whole = np.rint(levels)
    return np.where(np.isclose(levels, whole, rtol=1e-14, atol=0), whole, levels)


def _through_matrix(matrix: Floats, kind: type) -> Callable[[Array], Array]:
    return lambda states: aligned(states.astype(matrix.dtype) @ matrix, kind)


class ThroughPatterns:
    """Hebb's sums are ξᵀξ − P·I, which takes 2PN products for a state instead of N²."""

    def __init__(self, patterns: Array, kind: type) -> None:
        self._memories, self._kind = patterns.astype(np.float32), kind

    def __call__(self, states: Array) -> Array:
        return self.given(states.astype(np.float32) @ self._memories.T, states)

    def given(self, agreements: Array, states: Array) -> Array:
        """The fields of states whose sums Σ sᵢξᵢ are known."""
        sums: Array = agreements.astype(np.float32, copy=False) @ self._memories
        sums -= np.float32(len(self._memories)) * states
        return aligned(sums, self._kind)
