"""A network's weights as whole numbers, so that every field is an exact sum.

Exact sums keep ties, never drift as units flip, and are the same in whatever order BLAS adds them.
Hebb's weights are whole numbers of 1/N. Real weights are rounded to the finest binary grid on
which float64 still adds a row exactly, which is about a million times finer than a tie.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from rbmcli.backends import cpu
from rbmcli.core.arrays import Array, Floats, aligned

Fields: TypeAlias = Callable[[Array], Array]

_FLOAT32_EXACT = 2**24


@dataclass(frozen=True)
class ExactCouplings:
    scale: float
    matrix: Any  # weights × scale, in the narrowest type that holds any field; it may be sparse
    off_below: Array  # a unit whose field lies between these bounds keeps its state
    on_above: Array
    fields: Fields  # states @ matrix, by the fastest exact route
    starting_fields: Fields  # the same, by a kernel if that is faster

    def updated(self, states: Array) -> Array:
        """The state that each unit would take, were it the next to be visited."""
        fields = self.fields(states)
        flips = np.where(states > 0, fields < self.off_below, fields > self.on_above)
        return np.where(flips, -states, states)


def hebbian_couplings(weights: Floats, thresholds: Floats, patterns: Array) -> ExactCouplings:
    units = len(weights)
    sums = np.rint(weights * units)
    # No field reaches the limit, so a threshold beyond it acts as the limit itself does.
    limit = _largest_field(sums) + 1
    kind = next((kind for kind in (np.int16, np.int32) if limit <= np.iinfo(kind).max), np.float64)
    levels = _snapped(np.clip(thresholds, -limit / units, limit / units) * units)
    if 2 * len(patterns) < units and patterns.size < _FLOAT32_EXACT:
        fields, starting = _through_patterns(patterns, kind)
    else:
        matrix = sums.astype(np.float32) if limit < _FLOAT32_EXACT else sums
        fields = starting = _through_matrix(matrix, kind)
    off_below, on_above = np.ceil(levels).astype(kind), np.floor(levels).astype(kind)
    return ExactCouplings(units, aligned(sums, kind), off_below, on_above, fields, starting)


def real_couplings(weights: Any, thresholds: Floats, tolerance: float) -> ExactCouplings:
    limit = _largest_field(weights) + 2 * tolerance
    scale = 2.0 ** (52 - math.ceil(math.log2(limit)))
    matrix = np.rint(weights * scale)
    levels = np.clip(thresholds, -2 * limit, 2 * limit)
    off_below, on_above = (levels - tolerance) * scale, (levels + tolerance) * scale
    fields = _through_matrix(matrix, np.float64)
    return ExactCouplings(scale, matrix, off_below, on_above, fields, fields)


def arbitrary_couplings(weights: Any, thresholds: Floats) -> ExactCouplings:
    """For dense or sparse weights of any scale. A tie is as wide as the rounding of a row."""
    tolerance = len(thresholds) * 2.0**-51 * _largest_field(weights)
    return real_couplings(weights, thresholds, tolerance or 1e-100)


def _largest_field(weights: Floats) -> float:
    return float(np.abs(weights).sum(axis=1).max())


def _snapped(levels: Floats) -> Floats:
    """Undo rounding in θ × N: a threshold of 0.07 with 100 units ties with a sum of 7."""
    whole = np.rint(levels)
    return np.where(np.isclose(levels, whole, rtol=1e-14, atol=0), whole, levels)


def _through_matrix(matrix: Floats, kind: type) -> Fields:
    return lambda states: aligned(states.astype(matrix.dtype) @ matrix, kind)


def _through_patterns(patterns: Array, kind: type) -> tuple[Fields, Fields]:
    """Hebb's sums are ξᵀξ − P·I, which takes 2PN products for a state instead of N².

    The second route spares half of them by counting bits.
    """
    memories = patterns.astype(np.float32)

    def fields(states: Array, agreements: Array) -> Array:
        sums: Array = agreements.astype(np.float32, copy=False) @ memories
        sums -= np.float32(len(memories)) * states
        return aligned(sums, kind)

    return (
        lambda states: fields(states, states.astype(np.float32) @ memories.T),
        lambda states: fields(states, cpu.agreements(states, patterns)),
    )
