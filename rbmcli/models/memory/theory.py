"""Hebbian retrieval in an infinite network: the Amit-Gutfreund-Sompolinsky equations."""

import math

import numpy as np

_NODES = np.linspace(-8, 8, 2001)
_GAUSSIAN = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()
# Below this temperature tanh is too sharp for the nodes, and a step serves as well.
_COLD = 0.005
_MAX_ITERATIONS = 20_000


def retrieval_overlap(load: float, temperature: float) -> float:
    """The overlap m of the replica-symmetric retrieval state, or 0 where there is none.

    A unit's field is m + noise × z with z standard normal. With s = tanh(field / T),
    m = ⟨s⟩ and noise = √(load ⟨s²⟩) + ⟨z s⟩. At load 0 that leaves m = tanh(m / T).
    """
    if temperature >= 1:
        return 0.0
    overlap, noise = 1.0, math.sqrt(load)
    for _ in range(_MAX_ITERATIONS):
        mean, square, response = _averages(overlap, noise, temperature)
        following = math.sqrt(load * square) + response if load else 0.0
        change = abs(mean - overlap) + abs(following - noise)
        overlap, noise = mean, following
        if overlap < 1e-3:
            return 0.0
        if change < 1e-10:
            break
    return min(overlap, 1.0)


def _averages(overlap: float, noise: float, temperature: float) -> tuple[float, float, float]:
    """⟨s⟩, ⟨s²⟩ and ⟨z s⟩."""
    if temperature < _COLD:
        ratio = overlap / (math.sqrt(2) * noise) if noise else math.inf
        return math.erf(ratio), 1.0, math.sqrt(2 / math.pi) * math.exp(-(ratio**2))
    spins = np.tanh((overlap + noise * _NODES) / temperature)
    return float(_GAUSSIAN @ spins), float(_GAUSSIAN @ spins**2), float(_GAUSSIAN * _NODES @ spins)
