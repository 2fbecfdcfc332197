"""What every sampler offers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rbmcli.backends.protocol import Chains


@dataclass(frozen=True)
class Sampler:
    """`start` makes the chains with the given numbers, each of which holds `replicas` states."""

    start: Callable[[range], Chains]
    replicas: int = 1
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Method:
    """A sampler as the user names it. `proposal` and `flips` are for Metropolis-Hastings."""

    name: str = "auto"
    proposal: str = "single"
    flips: int = 3
