"""Chains spread over the group of processes."""

from collections.abc import Callable

import numpy as np

from rbmcli.backends.protocol import Chains, Counts
from rbmcli.core.arrays import Floats
from rbmcli.core.group import group

# Kernels that put chains in vector lanes key their random numbers by runs of this many.
GRAIN = 64


class Sharded:
    """Each member runs its own chains, and all of them see every row."""

    def __init__(self, start: Callable[[range], Chains], numbers: range) -> None:
        own = group().shard(numbers, GRAIN)
        self._own = [start(own)] if own else []

    @property
    def work(self) -> float:
        return sum(chains.work for chains in self._own)

    def advance(self, sweeps: int) -> None:
        for chains in self._own:
            chains.advance(sweeps)

    def rows(self) -> Floats:
        parts = group().gather([chains.rows() for chains in self._own])
        return np.concatenate([rows for part in parts for rows in part])

    def counts(self) -> Counts:
        parts = group().gather([chains.counts() for chains in self._own])
        every = [counts for part in parts for counts in part]
        return {name: sum(counts[name] for counts in every) for name in every[0]}
