"""Slow and obvious Hopfield networks. Hebb's rule is in exact fractions, so ties are exact."""

from fractions import Fraction

import numpy as np


def hebb(patterns):
    rows = np.asarray(patterns).tolist()
    n = len(rows[0])
    return [
        [Fraction(sum(row[i] * row[j] for row in rows) if i != j else 0, n) for j in range(n)]
        for i in range(n)
    ]


def projection(patterns):
    """ξᵀ(ξξᵀ)⁻¹ξ, for linearly independent patterns."""
    x = np.asarray(patterns, np.float64)
    weights = x.T @ np.linalg.solve(x @ x.T, x)
    return (weights - np.diag(weights.diagonal())).tolist()


def energy(weights, thresholds, state):
    units = range(len(state))
    pairs = sum(weights[i][j] * state[i] * state[j] for i in units for j in units)
    return float(-pairs / 2 + sum(thresholds[i] * state[i] for i in units))


def next_spin(weights, thresholds, state, i, tolerance=0):
    field = sum(w * s for w, s in zip(weights[i], state, strict=True)) - thresholds[i]
    if abs(field) <= tolerance:
        return state[i]
    return 1 if field > 0 else -1


def sweep(weights, thresholds, state, order, tolerance=0):
    state = list(state)
    for i in order:
        state[i] = next_spin(weights, thresholds, state, i, tolerance)
    return state


def recall(weights, thresholds, probe, update, max_sweeps=100, tolerance=0, clamped=()):
    """(state, status, sweeps that changed it), visiting units by number."""
    free = [i for i in range(len(probe)) if i not in clamped]
    path = [[int(spin) for spin in probe]]
    while True:
        state = path[-1]
        if update == "async":
            following = sweep(weights, thresholds, state, free, tolerance)
        else:
            following = list(state)
            for i in free:
                following[i] = next_spin(weights, thresholds, state, i, tolerance)
        sweeps = len(path) - 1
        if following == state:
            return state, "converged", sweeps
        if following in path:
            return state, "cycle", sweeps
        if sweeps == max_sweeps:
            return state, "limit", sweeps
        path.append(following)
