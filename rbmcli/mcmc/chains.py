"""What every sampler offers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from rbmcli.core.arrays import Floats

# Tallies, such as proposals accepted, that add up over batches of chains.
Counts: TypeAlias = dict[str, Any]


class Chains(Protocol):
    """Markov chains that advance together."""

    @property
    def work(self) -> float:
        """Roughly the multiply-adds in one sweep of all the chains."""

    def advance(self, sweeps: int) -> None: ...

    def rows(self) -> Floats:
        """Each chain's current state, as a row of data."""

    def counts(self) -> Counts: ...


class TemperedChains(Chains, Protocol):
    """Chains that each have a beta: 0 is a base of independent units, and 1 is the model."""

    @property
    def betas(self) -> Floats:
        """It may be written to."""

    def log_ratios(self, betas: Floats) -> Floats:
        """The change in each chain's unnormalised log-probability if it moved to its new beta."""

    def anneal(self, betas: Floats) -> Floats:
        """Sweep once at each beta, and return the log importance weight that each chain gains."""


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
