"""What any network that recalls can do, be it pairwise weights or a dense memory."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rbmcli.backends import cpu
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.workers import stop_if_abandoned
from rbmcli.models.memory.memories import Memories
from rbmcli.options.memory import MAX_SWEEPS, ORDER, UPDATE


@dataclass(frozen=True)
class Dynamics:
    update: str = UPDATE.default
    order: str = ORDER.default
    max_sweeps: int = MAX_SWEEPS.default
    temperature: float = 0.0  # above 0, every probe makes `max_sweeps` heat-bath sweeps

    @property
    def is_random(self) -> bool:
        return self.is_shuffled or self.temperature > 0

    @property
    def is_shuffled(self) -> bool:
        return self.update == "async" and self.order == "random"


class Probes(NamedTuple):
    states: Array  # int8, ±1, updated in place
    clamped: Array
    numbers: Integers  # of the rows, which with the key choose their random numbers
    key: np.uint64


class Ending(NamedTuple):
    status: Array
    sweeps: Integers
    energy: Floats
    trace: Array


class Network(ABC):
    thresholds: Floats
    memories: Memories | None  # An imported or fitted network has none.

    @property
    def units(self) -> int:
        return self.thresholds.size

    @property
    @abstractmethod
    def sweep_work(self) -> int:
        """Roughly the multiply-adds in a sweep of one state."""

    @property
    @abstractmethod
    def updates(self) -> "cpu.PairwiseUpdates | cpu.DenseUpdates": ...

    @abstractmethod
    def recall_energy(self, states: Array) -> Floats:
        """The energy that recall reports, for each row of ±1."""

    @abstractmethod
    def leanings(self, states: Array) -> Array:
        """The sign that each unknown unit (0) would take from the known ones, or 0 on a tie."""

    @abstractmethod
    def stable_patterns(self) -> Array:
        """Whether each stored pattern is a fixed point."""

    @abstractmethod
    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]: ...

    def isolated_units(self) -> Array:
        """Whether each unit is beyond the reach of all others, so that none can correct it."""
        return np.zeros(self.units, bool)

    def complete(self, states: Array) -> None:
        """Fill unknown units (0) in place, outwards from the known ones. Undecided ones end off."""
        rows = np.flatnonzero((states == 0).any(axis=1))
        while len(rows):
            before = states[rows]
            states[rows] = after = np.where(before == 0, self.leanings(before), before)
            rows = rows[(after != before).any(axis=1) & (after == 0).any(axis=1)]
        states[states == 0] = -1

    def settle(self, probes: Probes, dynamics: Dynamics, trace: bool) -> Ending:
        """A sweep at a time. Pairwise weights allow no cycle longer than two."""
        states, hot = probes.states, dynamics.temperature > 0
        status, sweeps = np.full(len(states), "limit", "U9"), np.zeros(len(states), np.int64)
        previous, moving = np.zeros_like(states), np.arange(len(states))
        traces = np.full(len(states), None)
        for sweep in range(dynamics.max_sweeps + 1):
            stop_if_abandoned()
            current, following = states[moving], states[moving]
            if trace:
                for row, energy in zip(moving, self.recall_energy(current).tolist(), strict=True):
                    traces[row] = traces[row] or []
                    traces[row].append(energy)
            self.updates.sweep(
                following,
                probes.clamped[moving],
                probes.numbers[moving],
                key=probes.key,
                number=sweep,
                shuffled=dynamics.is_shuffled,
                together=dynamics.update == "sync",
                temperature=float(dynamics.temperature),
            )
            fixed = (following == current).all(axis=1) & (not hot)
            cycling = (following == previous[moving]).all(axis=1) & (not hot)
            status[moving[fixed]] = "converged"
            status[moving[cycling]] = "cycle"
            going = ~(fixed | cycling)
            if sweep == dynamics.max_sweeps or not going.any():
                break
            moving = moving[going]
            previous[moving], states[moving] = current[going], following[going]
            sweeps[moving] += 1
        return Ending(status, sweeps, self.recall_energy(states), traces)
