"""Learning rules: a pairwise one turns rows of ±1 into symmetric weights with a zero diagonal."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.options.memory import BETA, DEGREE, MARGIN, RULE

log = logging.getLogger(__name__)

_PERCEPTRON_PASSES = 1000
_PERCEPTRON_BATCH = 32


@dataclass(frozen=True)
class LearningRule:
    weights: Callable[..., Floats] | None  # A dense memory has none.
    # A field this close to its threshold is a tie. Hebb's whole-number sums need no tolerance.
    tolerance: float = 0
    defaults: dict[str, float] = field(default_factory=dict)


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


def storkey(patterns: Array) -> Floats:
    """Each pattern in turn adds (ξᵢξⱼ − ξᵢhⱼᵢ − hᵢⱼξⱼ) / N, where hᵢⱼ = Σ wᵢₖξₖ over k ≠ i, j."""
    units = patterns.shape[1]
    weights = np.zeros((units, units))
    for pattern in patterns.astype(np.float64):
        half = np.outer(pattern, (pattern / 2 - weights @ pattern) / units)
        weights *= 1 + 2 / units
        weights += half + half.T
        if np.abs(_without_diagonal(weights)[0]).max() > 1e100:
            raise RbmError(f"Storkey's weights diverge at this load. Try {RULE} exponential.")
    return weights


def perceptron(patterns: Array, margin: float) -> Floats:
    """Add Hebb's term, symmetrically, wherever ξᵢ Σⱼ wᵢⱼξⱼ fails to exceed margin × |wᵢ|."""
    if not 0 <= margin < np.inf:
        raise RbmError(f"the margin must be a finite number from 0 up, not {margin}.")
    spins = patterns.astype(np.float64)
    sums = np.zeros((spins.shape[1],) * 2)  # whole numbers, so BLAS's order cannot matter
    batches = np.split(spins, range(_PERCEPTRON_BATCH, len(spins), _PERCEPTRON_BATCH))
    for _ in range(_PERCEPTRON_PASSES):
        if not sum(_correct(sums, batch, margin) for batch in batches):
            break
    else:
        log.warning(
            "the perceptron rule did not reach a margin of %g in %d passes. "
            f"Lower {MARGIN}, or store fewer patterns.",
            *(margin, _PERCEPTRON_PASSES),
        )
    return sums / (np.abs(spins @ sums).mean() or 1)


def _correct(sums: Floats, batch: Floats, margin: float) -> bool:
    """One perceptron step, in place. Returns whether any unit fell short."""
    short = batch * (batch @ sums) <= margin * np.sqrt(np.einsum("ij,ij->j", sums, sums))
    if not short.any():
        return False
    change = (batch * short).T @ batch
    sums += _without_diagonal(change + change.T)
    return True


def _without_diagonal(matrix: Floats) -> Floats:
    np.fill_diagonal(matrix, 0)
    return matrix


RULES = {
    # At a stored pattern the projection rule's fields are at most 1, whatever the size.
    "projection": LearningRule(projection, tolerance=1e-9),
    "hebb": LearningRule(hebb),
    "storkey": LearningRule(storkey, tolerance=1e-9),
    # Its weights are scaled so that the mean field at a stored pattern is 1.
    "perceptron": LearningRule(perceptron, tolerance=1e-9, defaults={"margin": MARGIN.default}),
    "polynomial": LearningRule(None, defaults={"degree": DEGREE.default}),
    "exponential": LearningRule(None, defaults={"beta": BETA.default}),
}


def rule_named(name: str) -> LearningRule:
    if name not in RULES:
        raise RbmError(f"{name!r} is no known learning rule. Choose from {', '.join(RULES)}.")
    return RULES[name]
