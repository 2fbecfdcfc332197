"""A network of pairwise weights: E(s) = −½ Σ wᵢⱼ sᵢ sⱼ + Σ θᵢ sᵢ, with s = ±1."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from rbmcli.backends import cpu
from rbmcli.core.arrays import Array, Floats, nested
from rbmcli.core.errors import RbmError
from rbmcli.core.stored import require_type, stored_floats, stored_integers
from rbmcli.models.memory.couplings import (
    ExactCouplings,
    arbitrary_couplings,
    hebbian_couplings,
    real_couplings,
)
from rbmcli.models.memory.memories import Memories
from rbmcli.models.memory.network import Dynamics, Ending, Network, Probes
from rbmcli.models.memory.rules import RULES
from rbmcli.options.inference import METHOD
from rbmcli.units.layer import Layer
from rbmcli.units.mixture import Mixture

# Enumerating this many units takes an hour or so.
_MOST_ENUMERATED = 38
_ROWS_AT_ONCE = 1024
_PROBED_PATTERNS = 32
_CSR = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Objective:
    """The user's own objective, scale × E + offset. It is maximised if `scale` is negative.

    In a problem file, the file's own value stands for E.
    """

    name: str  # "cut", "qubo" or "ising"
    scale: float
    offset: float

    def of(self, energy: Floats) -> Floats:
        return self.scale * energy + self.offset


@dataclass(frozen=True, eq=False)
class Ising(Network):
    """A stored memory has `memories`, an imported problem an `objective`, and a fit the
    `mixture` of its rows, which says where to look for the modes.
    """

    weights: Any  # float64 and symmetric with a zero diagonal: an array, or a SciPy CSR array
    thresholds: Floats
    objective: Objective | None = None
    memories: Memories | None = None
    mixture: Mixture | None = None

    def __post_init__(self) -> None:
        if self.thresholds.ndim != 1 or self.weights.shape != (self.units, self.units):
            raise RbmError("the weights and thresholds differ in size.")
        if self.memories and self.memories.units != self.units:
            raise RbmError("the weights, thresholds and patterns differ in size.")
        if self.weights.diagonal().any() or (self.weights != self.weights.T).sum():
            raise RbmError("the weights must be symmetric, with a zero diagonal.")

    @property
    def sweep_work(self) -> int:
        return int(self.weights.size)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.weights, np.ndarray)

    def fields(self, spins: Array) -> Floats:
        return np.asarray(spins.astype(np.float64) @ self.weights - self.thresholds)

    def energy(self, spins: Array) -> Floats:
        """One for each row of ±1, from the weights as they are."""
        return np.asarray((spins * (self.thresholds - self.fields(spins))).sum(axis=1) / 2 + 0.0)

    def pseudo_log_likelihoods(self, spins: Array) -> Floats:
        return np.asarray(-np.logaddexp(0, -2 * spins * self.fields(spins)).sum(axis=1))

    def at_temperature(self, temperature: float) -> Self:
        """Only the distribution: patterns and an objective belong to the original scale."""
        weights, thresholds = self.weights / temperature, self.thresholds / temperature
        return type(self)(weights, thresholds, mixture=self.landmarks)

    @property
    def landmarks(self) -> Mixture | None:
        """Where to look for modes. Patterns make one cluster, since they need not be modes."""
        if not self.memories:
            return self.mixture
        bits = (self.memories.patterns[:_PROBED_PATTERNS] + 1) / 2
        mixture = Mixture.with_means(Layer.binary(self.units), bits)
        return replace(mixture, clusters=np.zeros(len(bits), int))

    def exact_log_z(self) -> float:
        if self.units > _MOST_ENUMERATED:
            raise RbmError(
                f"The model is too large to enumerate: it has 2^{self.units} states, "
                f"and the limit is 2^{_MOST_ENUMERATED}. Use {METHOD} ais."
            )
        weights = self.weights.toarray() if self.is_sparse else self.weights
        return cpu.ising_log_z(weights, self.thresholds)

    @cached_property
    def couplings(self) -> ExactCouplings:
        if not self.memories:
            return arbitrary_couplings(self.weights, self.thresholds)
        if self.memories.rule == "hebb":
            return hebbian_couplings(self.weights, self.thresholds, self.memories.patterns)
        return real_couplings(self.weights, self.thresholds, RULES[self.memories.rule].tolerance)

    @cached_property
    def updates(self) -> "cpu.PairwiseUpdates":
        exact = self.couplings
        bounds = exact.off_below, exact.on_above
        return cpu.PairwiseUpdates(exact.matrix, exact.scale, self.thresholds, bounds, exact.fields)

    def recall_energy(self, states: Array) -> Floats:
        """A memory's comes from its exact couplings, as its updates do."""
        if not self.memories:
            return self.energy(states)
        return self._exact_energy(states, self.couplings.fields(states))

    def _exact_energy(self, states: Array, fields: Array) -> Floats:
        energies: Floats = (states * fields).sum(axis=1, dtype=np.float64)
        energies /= -2 * self.couplings.scale
        if self.thresholds.any():
            energies += (states * self.thresholds).sum(axis=1)
        return energies + 0.0  # Turns −0 into 0.

    def settle(self, probes: Probes, dynamics: Dynamics, trace: bool) -> Ending:
        """The usual case has a faster route: every flip lowers the energy, so nothing cycles."""
        if not self.memories or dynamics.update == "sync" or dynamics.temperature or trace:
            return super().settle(probes, dynamics, trace)
        states, clamped, numbers, key = probes
        fields = self.couplings.starting_fields(states)
        last = {"key": key, "number": dynamics.max_sweeps, "shuffled": dynamics.is_shuffled}
        sweeps, fixed = self.updates.descend(states, clamped, numbers, fields, **last)
        status, energy = np.where(fixed, "converged", "limit"), self._exact_energy(states, fields)
        return Ending(status, sweeps, energy, np.full(len(states), None))

    def leanings(self, states: Array) -> Array:
        exact, fields = self.couplings, self.couplings.fields(states)
        return (fields > exact.on_above).astype(np.int8) - (fields < exact.off_below)

    def stable_patterns(self) -> Array:
        assert self.memories
        patterns = self.memories.patterns
        blocks = np.split(patterns, range(_ROWS_AT_ONCE, len(patterns), _ROWS_AT_ONCE))
        return np.concatenate([(self.couplings.updated(rows) == rows).all(1) for rows in blocks])

    def isolated_units(self) -> Array:
        assert self.memories
        return np.asarray(np.abs(self.weights).max(axis=1) <= RULES[self.memories.rule].tolerance)

    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]:
        if self.memories:
            arrays, settings = self.memories.to_parts()
            return {"weights": self.weights, "thresholds": self.thresholds, **arrays}, settings
        arrays = {"thresholds": self.thresholds, "patterns": np.zeros((0, self.units), np.int8)}
        if self.is_sparse:
            arrays |= nested("weights", {name: getattr(self.weights, name) for name in _CSR})
        else:
            arrays["weights"] = self.weights
        if self.mixture:
            arrays |= self.mixture.to_arrays()
        objective = self.objective and asdict(self.objective)
        return arrays, {"rule": None, "names": None, "objective": objective}

    @classmethod
    def from_parts(cls, arrays: dict[str, Array], settings: dict[str, Any]) -> Self:
        objective = Objective(**settings["objective"]) if settings.get("objective") else None
        if objective:
            require_type(str, "the objective", objective.name)
            require_type(int | float, "the objective", objective.scale, objective.offset)
        memories = None if settings["rule"] is None else Memories.from_parts(arrays, settings)
        thresholds = stored_floats(arrays, "thresholds", 1).astype(np.float64)
        if memories or "weights" in arrays:
            weights = stored_floats(arrays, "weights", 2).astype(np.float64, copy=False)
        else:
            weights = _checked_csr(arrays, thresholds.size)
        mixture = Mixture.from_arrays(Layer.binary(thresholds.size), arrays)
        return cls(weights, thresholds, objective, memories, mixture)


def _checked_csr(arrays: dict[str, Array], units: int) -> Any:
    from scipy.sparse import csr_array  # SciPy would slow every command.

    values = stored_floats(arrays, "weights/data", 1).astype(np.float64, copy=False)
    columns, starts = (stored_integers(arrays, f"weights/{name}") for name in _CSR[1:])
    try:
        # SciPy skips this check when the last entry says that the matrix is empty.
        if (starts[1:] < starts[:-1]).any():
            raise ValueError("their rows are out of order")
        matrix = csr_array((values, columns, starts), shape=(units, units))
        matrix.check_format(full_check=True)
    except ValueError as error:
        raise RbmError(f"its sparse weights are malformed: {error}.") from error
    return matrix
