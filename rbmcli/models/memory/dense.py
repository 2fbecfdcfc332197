"""Dense associative memories, whose energy is a function of the overlaps m = Σ sᵢξᵢ.

Polynomial:  E = −(N/n) Σ (m/N)ⁿ + Σ θᵢsᵢ, which at degree n = 2 is Hebb's up to a constant.
Exponential: E = −log(Σ exp(βm)) / β + Σ θᵢsᵢ.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.workers import share, steps_per_call, thread_count
from rbmcli.models.memory.network import stored_memories
from rbmcli.models.memory.packing import pack, pack_by_word

if TYPE_CHECKING:
    from rbmcli.backends.cpu.recall.sweeps import Packed, Rows, Sweep

# Within these limits the terms that decide a field neither underflow nor drown in rounding.
_DEGREES = range(2, 101)
_LEAST_BETA, _MOST_BETA = 1e-6, 100
_OVERLAPS_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False)
class DenseMemory:
    kind: ClassVar[str] = "hopfield"

    thresholds: Floats
    patterns: Array  # int8, ±1
    names: tuple[str, ...] | None = None
    degree: int = 0  # of a polynomial memory
    beta: float = 0.0  # of an exponential one

    def __post_init__(self) -> None:
        if self.patterns.shape[1:] != self.thresholds.shape or not self.patterns.size:
            raise RbmError("the thresholds and patterns differ in size.")
        if self.names is not None and len(self.names) != len(self.patterns):
            raise RbmError(f"there are {len(self.names)} names for {len(self.patterns)} patterns.")
        if (self.degree in _DEGREES) == (_LEAST_BETA <= self.beta <= _MOST_BETA):
            raise RbmError("a dense memory needs a degree from 2 to 100, or beta from 1e-6 to 100.")

    @property
    def units(self) -> int:
        return self.thresholds.size

    @property
    def load(self) -> float:
        return len(self.patterns) / self.units

    @property
    def rule(self) -> str:
        return "exponential" if self.beta else "polynomial"

    @property
    def parameters(self) -> dict[str, Any]:
        return {"beta": self.beta} if self.beta else {"degree": self.degree}

    def energy(self, states: Array) -> Floats:
        rows = max(1, _OVERLAPS_AT_ONCE // len(self.patterns))
        blocks = np.split(states, range(rows, len(states), rows))
        energies = np.concatenate([self._energy(self._distances(block)) for block in blocks])
        return np.asarray(energies + (states * self.thresholds).sum(axis=1) + 0.0)

    def _energy(self, distances: Array) -> Floats:
        if not self.beta:
            return np.asarray(-self._terms[distances].sum(axis=1))
        least = distances.min(axis=1)
        total = self._terms[distances - least[:, None]].sum(axis=1)
        return np.asarray(2 * least - self.units - np.log(total) / self.beta)

    def _distances(self, states: Array) -> Array:
        distances = np.zeros((len(states), len(self.patterns)), np.int32)
        for own, stored in zip(pack(states).T, self._words, strict=True):
            distances += np.bitwise_count(own[:, None] ^ stored)
        return distances

    @cached_property
    def _words(self) -> Array:
        return pack_by_word(self.patterns)

    @cached_property
    def _terms(self) -> Floats:
        """A pattern's term in the sum, by its distance (beyond the nearest, if exponential)."""
        distances = np.arange(self.units + 2)
        if self.beta:
            return np.asarray(np.exp(-2 * self.beta * distances))
        overlaps = 1 - 2 * distances / self.units
        return np.asarray(self.units / self.degree * overlaps**self.degree)

    @cached_property
    def _packed(self) -> "Packed":
        from rbmcli.backends.cpu.recall.sweeps import Packed

        pulls: Floats = -np.diff(self._terms) / 2
        reach = self.units
        if self.beta:  # exp(−37) is below float64's precision.
            pulls = self._terms
            reach = math.ceil((37 + math.log(len(self.patterns))) / (2 * self.beta)) + 2
        return Packed(self._words, pulls, float(self.beta), reach, self.thresholds)

    def sweep(self, rows: "Rows", sweep: "Sweep", *, one_flip: bool = False) -> None:
        from rbmcli.backends.cpu.recall.sweeps import sweep_packed

        sweep_packed(self._packed, rows, pack(rows.states), sweep, one_flip)

    def leanings(self, states: Array) -> Array:
        """The sign that each unknown unit (0) would take from the known ones, or 0 on a tie."""
        patterns = self.patterns.astype(np.float64)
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
        from rbmcli.backends.cpu.recall.sweeps import Rows, Sweep

        states = self.patterns.copy()

        def check(block: Array) -> None:
            def job(start: int, stop: int) -> None:
                part = block[start:stop]
                rows = Rows(part, np.zeros(part.shape, bool), np.arange(len(part)))
                self.sweep(rows, Sweep(np.uint64(0), 0, False, True, 0.0), one_flip=True)

            share(job, len(block), len(block) * states.size)

        step = thread_count() * steps_per_call(states.size)
        for first in range(0, len(states), step):
            check(states[first : first + step])
        return np.asarray((states == self.patterns).all(axis=1))

    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]:
        arrays = {"thresholds": self.thresholds, "patterns": self.patterns}
        return arrays, {"rule": self.rule, "names": self.names, **self.parameters}

    @classmethod
    def from_parts(cls, arrays: dict[str, Array], settings: dict[str, Any]) -> Self:
        parameter = "beta" if settings["rule"] == "exponential" else "degree"
        return cls(*stored_memories(arrays, settings), **{parameter: settings[parameter]})
