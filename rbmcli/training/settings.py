"""How an RBM is trained, once every choice is made."""

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from typing import Any, Self, TypeAlias

# The options that a user set, by keyword. The rest are absent.
Given: TypeAlias = Mapping[str, Any]

# A model file's names for the fields, in their order. They never change, whatever the fields do.
_STORED_KEYS = (
    *("seed", "hidden", "method", "gibbs_steps", "batch_size", "chains", "optimizer"),
    *("learning_rate", "momentum", "decay", "l1", "l2", "sparsity", "sparsity_cost"),
    *("label_weight", "valid_share", "updates", "time_limit"),
)


@dataclass(frozen=True)
class Settings:
    """If `l1` and `l2` are both None, L1 tunes itself on the held-out rows."""

    seed: int
    hidden: int
    method: str
    gibbs_steps: int
    batch_size: int
    chains: int
    optimizer: str
    learning_rate: float
    momentum: float
    decay: str
    l1: float | None
    l2: float | None
    sparsity: float | None
    sparsity_cost: float
    label_weight: float
    valid_share: float | None
    updates: int | None
    time_limit: float | None
    hidden_type: str = "binary"  # A file holds it with the layer.

    def with_length(self, given: Given, rows: int) -> Self:
        """With the length that was given, if one was."""
        updates, seconds = given.get("updates"), given.get("time_limit")
        if "epochs" in given:
            updates = math.ceil(given["epochs"] * rows / self.batch_size)
        return replace(self, updates=updates, time_limit=seconds) if updates or seconds else self

    def to_json(self) -> dict[str, Any]:
        return dict(zip(_STORED_KEYS, astuple(self), strict=False))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(*(stored[key] for key in _STORED_KEYS))
