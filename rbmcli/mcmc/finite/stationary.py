"""Stationary distributions by Grassmann-Taksar-Heyman elimination.

It never subtracts and ignores the diagonal, so every probability keeps its relative accuracy,
however weakly the states are coupled.
"""

import numpy as np

from rbmcli.core.arrays import Floats

BALANCE_TOLERANCE = 1e-9  # relative


def log_stationary(matrix: Floats) -> Floats:
    """Log-probabilities, for a matrix whose states all communicate."""
    try:
        inflow = _eliminate(matrix)
    except FloatingPointError:
        inflow = _eliminate_in_logs(matrix)
    logs = np.zeros(len(matrix))
    for state in range(1, len(matrix)):
        logs[state] = np.logaddexp.reduce(logs[:state] + inflow[:state, state])
    logs -= logs.max()
    logs -= np.log(np.exp(logs).sum())
    return logs


def is_balanced(matrix: Floats, log_probabilities: Floats) -> bool:
    """Whether each flow p(i) P(i, j) equals its reverse, relative to its own size."""
    flows = log_probabilities[:, None] + log_or_minus_infinity(matrix)
    return bool(np.allclose(flows, flows.T, rtol=0, atol=BALANCE_TOLERANCE))


def log_or_minus_infinity(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(values)


def _eliminate(matrix: Floats) -> Floats:
    """Above the diagonal, the logs of the c for which p(k) = Σ_{i<k} p(i) c(i, k)."""
    rates = matrix.copy()
    with np.errstate(all="raise"):
        for last in range(len(rates) - 1, 0, -1):
            rates[:last, last] /= rates[last, :last].sum()
            rates[:last, :last] += np.outer(rates[:last, last], rates[last, :last])
    return log_or_minus_infinity(rates)


def _eliminate_in_logs(matrix: Floats) -> Floats:
    """The same, more slowly, for chains with routes too unlikely for a float."""
    rates = log_or_minus_infinity(matrix)
    for last in range(len(rates) - 1, 0, -1):
        rates[:last, last] -= np.logaddexp.reduce(rates[last, :last])
        rows = np.flatnonzero(np.isfinite(rates[:last, last]))
        detours = rates[rows, last, None] + rates[last, :last]
        rates[rows, :last] = np.logaddexp(rates[rows, :last], detours)
    return rates
