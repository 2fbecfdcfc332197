"""The network that a rule builds from patterns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.limits import require_memory, require_weights
from rbmcli.models.memory.dense import DenseMemory
from rbmcli.models.memory.memories import Memories, as_patterns
from rbmcli.models.memory.network import Network
from rbmcli.models.memory.rules import RULES, rule_named
from rbmcli.models.pairwise.ising import Ising
from rbmcli.options import flag
from rbmcli.options.memory import RULE


def learn_memory(
    patterns: ArrayLike,
    rule: str = RULE.default,
    thresholds: ArrayLike = 0.0,
    names: Sequence[str] | None = None,
    **parameters: Any,
) -> Network:
    """Store rows of ±1. A parameter (margin, degree or beta) that is None takes its default."""
    chosen = rule_named(rule)
    given = {name: value for name, value in parameters.items() if value is not None}
    owners = {name: owner for owner, each in RULES.items() for name in each.defaults}
    for name in given:
        if owners[name] != rule:
            raise RbmError(
                f"{flag(name)} belongs to {RULE} {owners[name]}, and the rule is {rule}."
            )
    spins, labels = as_patterns(patterns), None if names is None else tuple(names)
    memories = Memories(spins, rule, labels, chosen.defaults | given)
    levels = _as_thresholds(thresholds, memories.units)
    if chosen.weights is None:
        return DenseMemory(levels, memories)
    require_weights(memories.units, memories.units, 24, f"Use fewer units, or {RULE} exponential.")
    require_memory(8 * spins.size, f"{len(spins):,} patterns", "Store fewer.")
    return Ising(chosen.weights(spins, **memories.parameters), levels, memories=memories)


def _as_thresholds(thresholds: ArrayLike, units: int) -> Floats:
    with np.errstate(over="ignore"):
        levels = np.full(units, thresholds, np.float64)
        if not np.isfinite(np.abs(levels).sum()):
            raise RbmError("thresholds must be finite numbers, with a finite sum.")
    return levels
