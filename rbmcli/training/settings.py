"""How an RBM is trained, once every choice is made."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

# The options that a user set, by keyword. The rest are absent.
Given: TypeAlias = Mapping[str, Any]

# The keys of a model file, which never change, and the fields that they fill.
_FIELDS = {
    "seed": "seed",
    "hidden": "hidden",
    "method": "method",
    "gibbs_steps": "gibbs_steps",
    "batch_size": "batch_size",
    "chains": "chains",
    "optimizer": "optimizer",
    "learning_rate": "learning_rate",
    "momentum": "momentum",
    "decay": "decay",
    "l1": "l1",
    "l2": "l2",
    "sparsity": "sparsity",
    "sparsity_cost": "sparsity_cost",
    "label_weight": "label_weight",
    "valid_share": "valid_share",
    "updates": "updates",
    "time_limit": "time_limit",
}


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
    sparsity_cost: float
    label_weight: float
    updates: int | None
    time_limit: float | None = None
    l1: float | None = None
    l2: float | None = None
    sparsity: float | None = None
    valid_share: float | None = None
    hidden_type: str = "binary"  # A file holds it with the layer.

    def with_length(self, given: Given, rows: int) -> Self:
        """With the length that was given, if one was."""
        updates, seconds = given.get("updates"), given.get("time_limit")
        if "epochs" in given:
            updates = math.ceil(given["epochs"] * rows / self.batch_size)
        return replace(self, updates=updates, time_limit=seconds) if updates or seconds else self

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, field) for key, field in _FIELDS.items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**{_FIELDS[key]: value for key, value in stored.items()})
