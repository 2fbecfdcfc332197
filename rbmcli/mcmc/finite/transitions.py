"""Building and running a finite Markov chain from its transition matrix."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.mcmc.finite.stationary import log_or_minus_infinity

_PATH_BLOCK = 16_384
_TIE = 1e-12  # A ratio of 1 must survive rounding: any rejection makes a chain aperiodic.


def metropolis_hastings(proposal: Floats, target: Floats) -> tuple[Floats, float]:
    """The chain for a normalised target, and the share of proposals that it accepts there."""
    flows = log_or_minus_infinity(target)[:, None] + log_or_minus_infinity(proposal)
    # A state of zero weight accepts every move, so that the chain can find its way out.
    log_ratio = np.subtract(flows.T, flows, out=np.zeros_like(flows), where=np.isfinite(flows))
    accepted = proposal * np.exp(np.where(log_ratio > -_TIE, 0, log_ratio))
    rejected = (proposal - accepted).sum(axis=1)
    return accepted + np.diag(rejected), float(target @ accepted.sum(axis=1))


def distribution_after(matrix: Floats, start: int, steps: int) -> Floats:
    distribution = np.zeros(len(matrix))
    distribution[start] = 1
    while steps > len(matrix):  # Squaring costs about as much as that many single steps.
        steps, odd = divmod(steps, 2)
        if odd:
            distribution = distribution @ matrix
        matrix = matrix @ matrix
        matrix /= matrix.sum(axis=1, keepdims=True)  # or rounding would double each time
    for _ in range(steps):
        distribution = distribution @ matrix
    return distribution


def path(matrix: Floats, start: int, length: int, rng: np.random.Generator) -> Iterator[list[int]]:
    """Blocks of consecutive states, the first of which is `start`."""
    totals = matrix.cumsum(axis=1)
    bounds = (totals / totals[:, -1:]).tolist()
    state = start
    for done in range(0, length, _PATH_BLOCK):
        block = []
        for draw in rng.random(min(_PATH_BLOCK, length - done)).tolist():
            block.append(state)
            state = bisect_right(bounds[state], draw)
        yield block
