"""The structure and long-run behaviour of a finite Markov chain."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csgraph, csr_array

from rbmcli.core.arrays import Floats, Integers
from rbmcli.mcmc.finite.stationary import is_balanced, log_stationary


@dataclass(frozen=True)
class Analysis:
    classes: tuple[Integers, ...]  # states from 0, in order of each class's first state
    closed: tuple[bool, ...]
    period: int  # the least common multiple over the closed classes
    stationary: Floats  # a row for each closed class
    detailed_balance: bool  # in every closed class
    spectral_gap: float  # 0 also when it is too small to tell from rounding

    @property
    def irreducible(self) -> bool:
        return len(self.classes) == 1

    @property
    def ergodic(self) -> bool:
        return self.irreducible and self.period == 1

    def report(self) -> dict[str, Any]:
        """Plain values, with states counted from 1."""
        classes = [(states + 1).tolist() for states in self.classes]
        stationary = self.stationary.tolist()
        return {
            "states": self.stationary.shape[1],
            "classes": classes,
            "closed_classes": [c for c, closed in zip(classes, self.closed, strict=True) if closed],
            "irreducible": self.irreducible,
            "period": self.period,
            "ergodic": self.ergodic,
            "stationary": stationary[0] if len(stationary) == 1 else stationary,
            "detailed_balance": self.detailed_balance,
            "spectral_gap": self.spectral_gap,
        }


def analyse(matrix: Floats) -> Analysis:
    """Analyse a row-stochastic matrix. Every positive entry is a possible move, however small."""
    matrix = np.asarray(matrix, np.float64)
    parts = [_Class(matrix, states) for states in _communicating_classes(matrix)]
    closed = [part for part in parts if part.closed]
    stationary = np.zeros((len(closed), len(matrix)))
    for row, part in zip(stationary, closed, strict=True):
        row[part.states] = np.exp(part.log_stationary)
    period = math.lcm(*(part.period() for part in closed))
    converges = len(closed) == 1 and period == 1
    return Analysis(
        classes=tuple(part.states for part in parts),
        closed=tuple(part.closed for part in parts),
        period=period,
        stationary=stationary,
        detailed_balance=all(part.balanced for part in closed),
        # The matrix is block triangular, so its eigenvalues are those of its classes.
        spectral_gap=min(part.gap() for part in parts) if converges else 0.0,
    )


def _communicating_classes(matrix: Floats) -> list[Integers]:
    _, labels = csgraph.connected_components(csr_array(matrix > 0), connection="strong")
    return [np.flatnonzero(labels == label) for label in dict.fromkeys(labels.tolist())]


class _Class:
    """One communicating class, and the moves within it."""

    def __init__(self, matrix: Floats, states: Integers) -> None:
        self.states = states
        self.block = matrix[np.ix_(states, states)]
        self.leaks = np.delete(matrix[states], states, axis=1).sum(axis=1)
        self.closed = not self.leaks.any()
        self.log_stationary = log_stationary(self.block)
        self.balanced = is_balanced(self.block, self.log_stationary)

    def period(self) -> int:
        moves = csr_array(self.block > 0)
        depth = csgraph.shortest_path(moves, unweighted=True, indices=0).astype(int)
        sources, targets = moves.nonzero()
        return int(np.gcd.reduce(depth[sources] + 1 - depth[targets]))

    def gap(self) -> float:
        """The least 1 − |λ|, leaving out a closed class's own λ = 1."""
        shifts = self._eigenvalues_from_one()
        rounding = len(shifts) * np.finfo(float).eps * np.abs(shifts).max()
        if self.closed:
            shifts = np.delete(shifts, np.abs(shifts).argmin())
        # 1 − |1 − μ|, in a form that does not cancel when μ is small.
        gaps = (2 * shifts.real - np.abs(shifts) ** 2) / (1 + np.abs(1 - shifts))
        gap = float(gaps.min(initial=1.0))
        return gap if gap > rounding else 0.0

    def _eigenvalues_from_one(self) -> Any:
        """The eigenvalues μ of I − P, whose diagonal is summed rather than subtracted from 1."""
        moves = self.block.copy()
        np.fill_diagonal(moves, 0)
        leaving = np.diag(moves.sum(axis=1) + self.leaks)
        if self.balanced:  # Then it is similar to a symmetric matrix, which is well conditioned.
            return np.linalg.eigvalsh(leaving - np.sqrt(moves) * np.sqrt(moves.T))
        return np.linalg.eigvals(leaving - moves)
