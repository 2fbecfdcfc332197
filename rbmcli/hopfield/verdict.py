"""What a settled state is: a stored pattern, its inverse, a mixture of several, or none of them."""

from typing import NamedTuple

import numpy as np

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.hopfield.packing import pack, pack_by_word

MIXTURE_SIZES = (3, 5, 7)


class Verdict(NamedTuple):
    nearest: Integers  # index of the pattern whose overlap is largest in size
    overlap: Floats  # with that pattern: Σ sᵢξᵢ / N, from −1 to 1
    outcome: Array  # "stored", "inverse", "mixture" or "spurious"


def no_verdict(rows: int) -> Verdict:
    """For a network that holds no patterns."""
    return Verdict._make([np.full(rows, None)] * len(Verdict._fields))


def judge(states: Array, patterns: Array) -> Verdict:
    agreements = _agreements(states, patterns)
    # The quarter prefers a pattern to an inverse that is equally near.
    closeness = np.abs(agreements + 0.25)
    nearest = closeness.argmax(axis=1)
    overlap = agreements[np.arange(len(states)), nearest] / states.shape[1]
    outcome = np.select([overlap == 1, overlap == -1], ["stored", "inverse"], "spurious")
    rest = np.flatnonzero(np.abs(overlap) < 1)
    outcome[rest[_are_mixtures(states[rest], patterns, agreements[rest])]] = "mixture"
    return Verdict(nearest, overlap, outcome)


def _agreements(states: Array, patterns: Array) -> Integers:
    """Σ sᵢξᵢ, for each state and pattern."""
    from rbmcli.kernels.overlaps import count_differences

    differences = np.empty((len(states), len(patterns)), np.int64)
    count_differences(pack_by_word(patterns), pack(states), differences)
    return states.shape[1] - 2 * differences


def _are_mixtures(states: Array, patterns: Array, agreements: Integers) -> Array:
    """Whether each state is the majority vote of its few nearest patterns, or of their inverses."""
    units = states.shape[1]
    # NumPy sorts narrow integers by radix, several times faster.
    distances = (units - np.abs(agreements)).astype(np.min_scalar_type(units))
    ranked = np.argsort(distances, axis=1, kind="stable")[:, : max(MIXTURE_SIZES)]
    signs = np.sign(np.take_along_axis(agreements, ranked, axis=1)).astype(np.int8)
    votes = np.zeros_like(states)
    found = np.zeros(len(states), bool)
    for rank in range(ranked.shape[1]):
        votes += signs[:, rank, None] * patterns[ranked[:, rank]]
        if rank + 1 in MIXTURE_SIZES:
            found |= (votes * states).min(axis=1) > 0
    return found
