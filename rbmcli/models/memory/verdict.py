"""What a settled state is: a stored pattern, its inverse, a mixture of several, or none of them."""

import numpy as np

from rbmcli.backends import cpu
from rbmcli.core.arrays import Array, Floats, Integers

MIXTURE_SIZES = (3, 5, 7)


def judge(states: Array, patterns: Array) -> tuple[Integers, Floats, Array]:
    """The nearest, overlap and outcome of a `Recall`."""
    sums = cpu.agreements(states, patterns)
    # The quarter prefers a pattern to an inverse that is equally near.
    closeness = np.abs(sums + 0.25)
    nearest = closeness.argmax(axis=1)
    overlap = sums[np.arange(len(states)), nearest] / states.shape[1]
    outcome = np.select([overlap == 1, overlap == -1], ["stored", "inverse"], "spurious")
    rest = np.flatnonzero(np.abs(overlap) < 1)
    outcome[rest[_are_mixtures(states[rest], patterns, sums[rest])]] = "mixture"
    return nearest, overlap, outcome


def _are_mixtures(states: Array, patterns: Array, sums: Integers) -> Array:
    """Whether each state is the majority vote of its few nearest patterns, or of their inverses."""
    units = states.shape[1]
    # NumPy sorts narrow integers by radix, several times faster.
    distances = (units - np.abs(sums)).astype(np.min_scalar_type(units))
    ranked = np.argsort(distances, axis=1, kind="stable")[:, : max(MIXTURE_SIZES)]
    signs = np.sign(np.take_along_axis(sums, ranked, axis=1)).astype(np.int8)
    votes = np.zeros_like(states)
    found = np.zeros(len(states), bool)
    for rank in range(ranked.shape[1]):
        votes += signs[:, rank, None] * patterns[ranked[:, rank]]
        if rank + 1 in MIXTURE_SIZES:
            found |= (votes * states).min(axis=1) > 0
    return found
