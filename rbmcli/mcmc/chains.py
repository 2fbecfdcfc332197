"""What every sampler offers."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from rbmcli.backends.protocol import Chains
from rbmcli.core.arrays import Floats
from rbmcli.data.rows import Rows


@dataclass(frozen=True)
class Sampler:
    """`start` makes the chains with the given numbers, each of which holds `replicas` states."""

    start: Callable[[range], Chains]
    replicas: int = 1
    details: dict[str, Any] = field(default_factory=dict)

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


def first_rows(start: Rows | None, numbers: range) -> Floats | None:
    """Chains begin at the rows of `start` in turn."""
    return None if start is None else start.take(np.array(numbers) % len(start))
