"""What every sampler offers."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from rbmcli.backends.protocol import Chains
from rbmcli.core.arrays import Floats
from rbmcli.data.rows import Rows
from rbmcli.options import UsageError
from rbmcli.options.sampling import SAMPLER, START


class ModeShares(NamedTuple):
    """The samples' share in each mode, beside its mass in the model. What is unknown is None."""

    shares: Floats
    masses: Floats | None
    agree: bool | None


@dataclass(frozen=True)
class Sampler:
    """`start` makes the chains with the given numbers, each of which holds `replicas` states.

    Chains that are weighed begin in the right modes, and need not cross between them.
    `mode_shares` is for when they have all run.
    """

    start: Callable[[range], Chains]
    replicas: int = 1
    details: dict[str, Any] = field(default_factory=dict)
    is_weighed: bool = False
    mode_shares: Callable[[], ModeShares] | None = None

    def mapped(self, change: Callable[[Floats, range, int], Floats]) -> Self:
        """With rows that are change(its own rows, the chains' numbers, the sweeps made)."""
        return replace(self, start=lambda numbers: _Mapped(self.start(numbers), numbers, change))


class _Mapped:
    def __init__(
        self, chains: Chains, numbers: range, change: Callable[[Floats, range, int], Floats]
    ) -> None:
        self._chains, self._numbers, self._change, self._sweeps = chains, numbers, change, 0
        self.work, self.counts = chains.work, chains.counts

    def advance(self, sweeps: int) -> None:
        self._chains.advance(sweeps)
        self._sweeps += sweeps

    def rows(self) -> Floats:
        return self._change(self._chains.rows(), self._numbers, self._sweeps)


@dataclass(frozen=True)
class Method:
    """A sampler as the user names it. `proposal` and `flips` are for Metropolis-Hastings."""

    name: str = "auto"
    proposal: str = "single"
    flips: int = 3

    def from_start(self, start: Rows | None) -> str:
        """Its name, given that chains with a `start` cannot be annealed."""
        if start and self.name == "annealed":
            raise UsageError(f"{SAMPLER} annealed chooses where chains begin. Leave out {START}.")
        return "gibbs" if start and self.name == "auto" else self.name


def first_rows(start: Rows | None, numbers: range) -> Floats | None:
    """Chains begin at the rows of `start` in turn."""
    return None if start is None else start.take(np.array(numbers) % len(start))
