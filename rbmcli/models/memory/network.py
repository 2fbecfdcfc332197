"""A Hopfield network: E(s) = −½ Σ wᵢⱼ sᵢ sⱼ + Σ θᵢ sᵢ, with s = ±1."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.limits import require_memory, require_weights
from rbmcli.core.stored import require_type, stored_floats, stored_integers
from rbmcli.models.memory.couplings import Couplings, hebbian_couplings, real_couplings
from rbmcli.models.memory.rules import rule_named

_ROWS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Network:
    kind: ClassVar[str] = "hopfield"

    weights: Floats
    thresholds: Floats
    patterns: Array  # int8, a row of ±1 for each memory
    rule: str
    names: tuple[str, ...] | None = None
    parameters: dict[str, Any] = field(default_factory=dict)  # the rule's

    def __post_init__(self) -> None:
        rule_named(self.rule)
        units = self.thresholds.size
        if self.weights.shape != (units, units) or self.patterns.shape[1:] != (units,):
            raise RbmError("the weights, thresholds and patterns differ in size.")
        if self.weights.diagonal().any() or not np.array_equal(self.weights, self.weights.T):
            raise RbmError("the weights must be symmetric, with a zero diagonal.")
        if self.names is not None and len(self.names) != len(self.patterns):
            raise RbmError(f"there are {len(self.names)} names for {len(self.patterns)} patterns.")

    @classmethod
    def storing(
        cls,
        patterns: ArrayLike,
        rule: str = "projection",
        thresholds: ArrayLike = 0.0,
        names: Sequence[str] | None = None,
        **parameters: float,
    ) -> Self:
        """The network that `rule` builds from rows of ±1."""
        spins = as_patterns(patterns)
        units = spins.shape[1]
        require_weights(units, units, 24, "Use fewer units, or --rule exponential.")
        require_memory(8 * spins.size, f"{len(spins):,} patterns", "Store fewer.")
        levels = as_thresholds(thresholds, units)
        parameters = rule_named(rule).defaults | parameters
        weights = rule_named(rule).learn(spins, **parameters)
        labels = None if names is None else tuple(names)
        return cls(weights, levels, spins, rule, labels, parameters)

    @property
    def units(self) -> int:
        return len(self.weights)

    @property
    def load(self) -> float:
        return len(self.patterns) / self.units

    @cached_property
    def couplings(self) -> Couplings:
        if self.rule == "hebb":
            return hebbian_couplings(self.weights, self.thresholds, self.patterns)
        return real_couplings(self.weights, self.thresholds, rule_named(self.rule).tolerance)

    def energy(self, states: Array, fields: Array | None = None) -> Floats:
        """One energy for each row of ±1. Pass `couplings.fields(states)` if it is at hand."""
        if fields is None:
            fields = self.couplings.fields(states)
        energies: Floats = (states * fields).sum(axis=1, dtype=np.float64)
        energies /= -2 * self.couplings.scale
        if self.thresholds.any():
            energies += (states * self.thresholds).sum(axis=1)
        return energies + 0.0  # Turns −0 into 0.

    def stable_patterns(self) -> Array:
        """Whether each stored pattern is a fixed point."""
        blocks = np.split(self.patterns, range(_ROWS_AT_ONCE, len(self.patterns), _ROWS_AT_ONCE))
        return np.concatenate([(self.couplings.updated(rows) == rows).all(1) for rows in blocks])

    def isolated_units(self) -> Array:
        """Whether each unit's weights all vanish, so that no other unit can correct it."""
        isolated: Array = np.abs(self.weights).max(axis=1) <= rule_named(self.rule).tolerance
        return isolated

    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]:
        arrays = {"weights": self.weights, "thresholds": self.thresholds, "patterns": self.patterns}
        return arrays, {"rule": self.rule, "names": self.names, **self.parameters}

    @classmethod
    def from_parts(cls, arrays: dict[str, Array], settings: dict[str, Any]) -> Self:
        thresholds, patterns, names = stored_memories(arrays, settings)
        rule = settings["rule"]
        parameters = {name: settings[name] for name in rule_named(rule).defaults}
        require_type(int | float, "the rule's parameters", *parameters.values())
        weights = stored_floats(arrays, "weights", 2).astype(np.float64, copy=False)
        return cls(weights, thresholds, patterns, rule, names, parameters)


def stored_memories(
    arrays: dict[str, Array], settings: dict[str, Any]
) -> tuple[Floats, Array, tuple[str, ...] | None]:
    """The thresholds, patterns and names of a stored memory of any rule."""
    names = None if settings["names"] is None else tuple(settings["names"])
    require_type(str, "names", *names or ())
    thresholds = stored_floats(arrays, "thresholds", 1).astype(np.float64)
    return thresholds, as_patterns(stored_integers(arrays, "patterns")), names


def as_spins(rows: ArrayLike) -> Array:
    """A checked int8 copy of rows of ±1."""
    values = np.asarray(rows)
    if values.ndim != 2 or (np.abs(values) != 1).any():
        raise RbmError("states must be a table of −1 and +1, with a row for each state.")
    return values.astype(np.int8, order="C")


def as_patterns(rows: ArrayLike) -> Array:
    spins = as_spins(rows)
    if spins.size == 0:
        raise RbmError("there are no patterns to store.")
    return spins


def as_thresholds(thresholds: ArrayLike, units: int) -> Floats:
    levels = np.asarray(thresholds, np.float64)
    if levels.ndim > 0 and levels.size != units:
        raise RbmError(f"there are {levels.size} thresholds for {units} units. Give one a unit.")
    with np.errstate(over="ignore"):
        levels = np.full(units, levels.ravel())
        if not np.isfinite(np.abs(levels).sum()):
            raise RbmError("thresholds must be finite numbers, with a finite sum.")
    return levels
