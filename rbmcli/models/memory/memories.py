"""Every kind of network that can recall, behind one way to build it and one way to load it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.models.memory import rules
from rbmcli.models.memory.couplings import Couplings, arbitrary_couplings
from rbmcli.models.memory.dense import DenseMemory
from rbmcli.models.memory.network import Network, as_patterns, as_thresholds
from rbmcli.models.pairwise.ising import Ising

_DENSE_DEFAULTS: dict[str, dict[str, Any]] = {
    "polynomial": {"degree": 3},
    "exponential": {"beta": 1.0},
}
RULES = (*rules.RULES, *_DENSE_DEFAULTS)
_RULE_OF_PARAMETER = {"margin": "perceptron", "degree": "polynomial", "beta": "exponential"}


@dataclass(frozen=True, eq=False)
class Problem(Ising):
    """An imported or fitted network. States settle in it, but there are no patterns to find."""

    @cached_property
    def exact_couplings(self) -> Couplings:
        return arbitrary_couplings(self.weights, self.thresholds)


Memory: TypeAlias = Network | DenseMemory
AnyNetwork: TypeAlias = Memory | Problem


def learn_memory(
    spins: ArrayLike,
    rule: str = "projection",
    *,
    thresholds: ArrayLike = 0.0,
    names: Sequence[str] | None = None,
    **parameters: Any,
) -> Memory:
    """Store rows of ±1. A parameter (margin, degree or beta) that is None takes its default."""
    if rule not in RULES:
        raise RbmError(f"{rule!r} is no known learning rule. Choose from {', '.join(RULES)}.")
    given = {name: value for name, value in parameters.items() if value is not None}
    for name in given:
        if (owner := _RULE_OF_PARAMETER[name]) != rule:
            raise RbmError(f"--{name} belongs to --rule {owner}, and the rule is {rule}.")
    if rule not in _DENSE_DEFAULTS:
        return Network.storing(spins, rule, thresholds, names, **given)
    patterns = as_patterns(spins)
    levels = as_thresholds(thresholds, patterns.shape[1])
    labels = None if names is None else tuple(names)
    return DenseMemory(levels, patterns, labels, **(_DENSE_DEFAULTS[rule] | given))


class AnyKind:
    """For `load_model`: picks the class that a file's contents call for."""

    kind = "hopfield"

    @staticmethod
    def from_parts(arrays: dict[str, Array], settings: dict[str, Any]) -> AnyNetwork:
        if settings["rule"] is None:
            return Problem.from_parts(arrays, settings)
        if settings["rule"] in _DENSE_DEFAULTS:
            return DenseMemory.from_parts(arrays, settings)
        return Network.from_parts(arrays, settings)


def complete(network: AnyNetwork, states: Array) -> None:
    """Fill unknown units (0) in place, outwards from the known ones. Undecided ones end off."""
    leanings = dynamics_of(network).leanings
    rows = np.flatnonzero((states == 0).any(axis=1))
    while len(rows):
        before = states[rows]
        states[rows] = after = np.where(before == 0, leanings(before), before)
        rows = rows[(after != before).any(axis=1) & (after == 0).any(axis=1)]
    states[states == 0] = -1


def dynamics_of(network: AnyNetwork) -> Couplings | DenseMemory:
    """What sweeps a network's states, and knows which way its unknown units lean."""
    if isinstance(network, Problem):
        return network.exact_couplings
    return network.couplings if isinstance(network, Network) else network
