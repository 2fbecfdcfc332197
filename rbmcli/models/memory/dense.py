"""Dense associative memories, whose energy is a function of the overlaps m = Σ sᵢξᵢ.

Polynomial:  E = −(N/n) Σ (m/N)ⁿ + Σ θᵢsᵢ, which at degree n = 2 is Hebb's up to a constant.
Exponential: E = −log(Σ exp(βm)) / β + Σ θᵢsᵢ.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from rbmcli.backends import cpu
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.stored import stored_floats
from rbmcli.models.memory.memories import Memories
from rbmcli.models.memory.network import Network

# Within these limits the terms that decide a field neither underflow nor drown in rounding.
_DEGREES = range(2, 101)
_LEAST_BETA, _MOST_BETA = 1e-6, 100
_OVERLAPS_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False)
class DenseMemory(Network):
    thresholds: Floats
    memories: Memories

    def __post_init__(self) -> None:
        if self.memories.units != self.units:
            raise RbmError("the thresholds and patterns differ in size.")
        if self.degree not in _DEGREES and not _LEAST_BETA <= self.beta <= _MOST_BETA:
            raise RbmError("a dense memory needs a degree from 2 to 100, or beta from 1e-6 to 100.")

    @property
    def degree(self) -> Any:
        """It is 0 for an exponential memory, as beta is for a polynomial one."""
        return self.memories.parameters.get("degree", 0)

    @property
    def beta(self) -> Any:
        return self.memories.parameters.get("beta", 0.0)

    @property
    def sweep_work(self) -> int:
        return self.memories.patterns.size

    def recall_energy(self, states: Array) -> Floats:
        rows = max(1, _OVERLAPS_AT_ONCE // len(self.memories.patterns))
        blocks = np.split(states, range(rows, len(states), rows))
        energies = np.concatenate([self._energy(self._packed.distances(each)) for each in blocks])
        return np.asarray(energies + (states * self.thresholds).sum(axis=1) + 0.0)

    def _energy(self, distances: Array) -> Floats:
        if not self.beta:
            return np.asarray(-self._terms[distances].sum(axis=1))
        least = distances.min(axis=1)
        total = self._terms[distances - least[:, None]].sum(axis=1)
        return np.asarray(2 * least - self.units - np.log(total) / self.beta)

    @cached_property
    def _packed(self) -> "cpu.PackedPatterns":
        return cpu.PackedPatterns(self.memories.patterns)

    @cached_property
    def _terms(self) -> Floats:
        """A pattern's term in the sum, by its distance (beyond the nearest, if exponential)."""
        distances = np.arange(self.units + 2)
        if self.beta:
            return np.asarray(np.exp(-2 * self.beta * distances))
        overlaps = 1 - 2 * distances / self.units
        return np.asarray(self.units / self.degree * overlaps**self.degree)

    @cached_property
    def updates(self) -> "cpu.DenseUpdates":
        patterns, reach = self.memories.patterns, self.units
        pulls: Floats = -np.diff(self._terms) / 2
        if self.beta:  # exp(−37) is below float64's precision.
            pulls = self._terms
            reach = math.ceil((37 + math.log(len(patterns))) / (2 * self.beta)) + 2
        return cpu.DenseUpdates(patterns, pulls, float(self.beta), reach, self.thresholds)

    def leanings(self, states: Array) -> Array:
        patterns = self.memories.patterns.astype(np.float64)
        overlaps = states @ patterns.T
        if self.beta:
            pulls = np.exp(self.beta * (overlaps - overlaps.max(axis=1, keepdims=True)))
            pulls *= math.tanh(self.beta) / pulls.sum(axis=1, keepdims=True)
            mean = np.clip(pulls @ patterns, -1 + 1e-16, 1 - 1e-16)
            fields, tie = np.arctanh(mean) / self.beta, 1e-12
        else:
            up, down = (((overlaps + step) / self.units) ** self.degree for step in (1, -1))
            pulls = (up - down) * self.units / (2 * self.degree)
            fields, tie = pulls @ patterns, 1e-12 * np.abs(pulls).sum(axis=1, keepdims=True)
        fields -= self.thresholds
        return np.asarray(np.sign(fields) * (np.abs(fields) > tie), np.int8)

    def stable_patterns(self) -> Array:
        return self.updates.are_fixed(self.memories.patterns)

    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]:
        arrays, settings = self.memories.to_parts()
        return {"thresholds": self.thresholds, **arrays}, settings

    @classmethod
    def from_parts(cls, arrays: dict[str, Array], settings: dict[str, Any]) -> Self:
        thresholds = stored_floats(arrays, "thresholds", 1).astype(np.float64)
        return cls(thresholds, Memories.from_parts(arrays, settings))
