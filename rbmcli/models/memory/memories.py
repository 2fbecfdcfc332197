"""The patterns that a network stores, and the rule that it learnt them by."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.stored import require_type, stored_integers
from rbmcli.models.memory.rules import rule_named


@dataclass(frozen=True, eq=False)
class Memories:
    patterns: Array  # int8, a row of ±1 for each memory
    rule: str
    names: tuple[str, ...] | None = None
    parameters: dict[str, Any] = field(default_factory=dict)  # the rule's

    def __post_init__(self) -> None:
        if self.names is not None and len(self.names) != len(self.patterns):
            raise RbmError(f"there are {len(self.names)} names for {len(self.patterns)} patterns.")

    @property
    def units(self) -> int:
        return int(self.patterns.shape[1])

    @property
    def load(self) -> float:
        return len(self.patterns) / self.units

    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]:
        settings = {"rule": self.rule, "names": self.names, **self.parameters}
        return {"patterns": self.patterns}, settings

    @classmethod
    def from_parts(cls, arrays: dict[str, Array], settings: dict[str, Any]) -> Self:
        names = None if settings["names"] is None else tuple(settings["names"])
        require_type(str, "names", *names or ())
        patterns, rule = as_patterns(stored_integers(arrays, "patterns")), settings["rule"]
        parameters = {name: settings[name] for name in rule_named(rule).defaults}
        require_type(int | float, "the rule's parameters", *parameters.values())
        return cls(patterns, rule, names, parameters)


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


def spins_of(bits: Array) -> Array:
    if np.isnan(bits).any():
        raise RbmError("some cells are unknown, and whole rows are needed. Fill them in.")
    return bits.astype(np.int8) * np.int8(2) - np.int8(1)
