"""Learning rules: each turns rows of ±1 into symmetric weights with a zero diagonal."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError


@dataclass(frozen=True)
class Rule:
    learn: Callable[[Array], Floats]
    # A field this close to its threshold is a tie. Hebb's whole-number sums need no tolerance.
    tolerance: float


def hebb(patterns: Array) -> Floats:
    """wᵢⱼ = Σ ξᵢξⱼ / N. The sums are whole numbers far below 2⁵³, so float64 holds them exactly."""
    spins = patterns.astype(np.float64)
    return _without_diagonal(spins.T @ spins / patterns.shape[1])


def projection(patterns: Array) -> Floats:
    """The orthogonal projector onto the patterns' span, which correlation does not disturb."""
    _, sizes, directions = np.linalg.svd(patterns.astype(np.float64), full_matrices=False)
    basis = directions[sizes > sizes[0] * max(patterns.shape) * np.finfo(np.float64).eps]
    projector = basis.T @ basis
    return _without_diagonal((projector + projector.T) / 2)


def _without_diagonal(matrix: Floats) -> Floats:
    np.fill_diagonal(matrix, 0)
    return matrix


RULES = {
    # At a stored pattern the projection rule's fields are at most 1, whatever the size.
    "projection": Rule(projection, tolerance=1e-9),
    "hebb": Rule(hebb, tolerance=0),
}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise RbmError(f"{name!r} is no known learning rule. Choose from {', '.join(RULES)}.")
    return RULES[name]
