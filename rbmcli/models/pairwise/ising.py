"""A network as a Boltzmann machine: only its energy, E(s) = −½ Σ wᵢⱼ sᵢ sⱼ + Σ θᵢ sᵢ."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from rbmcli.core.arrays import Array, Floats, nested, section
from rbmcli.core.errors import RbmError
from rbmcli.core.stored import require_type, stored_floats, stored_integers

if TYPE_CHECKING:
    from rbmcli.backends.cpu.ising.spins import Couplings


class NoWeightsError(RbmError):
    """The model is sound, but is a dense memory."""


@dataclass(frozen=True)
class Objective:
    """The user's own objective, scale × E + offset. It is maximised if `scale` is negative."""

    name: str  # "cut", "qubo" or "ising"
    scale: float
    offset: float

    def of(self, energy: Floats) -> Floats:
        return self.scale * energy + self.offset


@dataclass(frozen=True, eq=False)
class Ising:
    """It loads from any Hopfield model file that has weights, whatever patterns it holds."""

    weights: Any  # float64 and symmetric with a zero diagonal: an array, or a SciPy CSR array
    thresholds: Floats
    objective: Objective | None = None
    kind: ClassVar[str] = "hopfield"

    def __post_init__(self) -> None:
        if self.thresholds.ndim != 1 or self.weights.shape != (self.units, self.units):
            raise RbmError("the weights and thresholds differ in size.")
        if self.weights.diagonal().any() or (self.weights != self.weights.T).sum():
            raise RbmError("the weights must be symmetric, with a zero diagonal.")

    @property
    def units(self) -> int:
        return self.thresholds.size

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.weights, np.ndarray)

    def fields(self, spins: Array) -> Floats:
        return np.asarray(spins.astype(np.float64) @ self.weights - self.thresholds)

    def energy(self, spins: Array) -> Floats:
        """One for each row of ±1."""
        return np.asarray((spins * (self.thresholds - self.fields(spins))).sum(axis=1) / 2 + 0.0)

    def at_temperature(self, temperature: float) -> Self:
        return type(self)(self.weights / temperature, self.thresholds / temperature)

    def couplings(self) -> "Couplings":
        from rbmcli.backends.cpu.ising.spins import Couplings

        weights, first = self.weights, np.zeros(self.units, np.int64)
        if self.is_sparse:
            starts, values, columns = weights.indptr, weights.data, weights.indices
        else:
            starts, values, columns = (
                np.arange(self.units + 1) * self.units,
                weights.ravel(),
                first[:0],
            )
        return Couplings(
            starts.astype(np.int64),
            values.astype(np.float32),
            columns.astype(np.int32),
            first,
            self.thresholds.astype(np.float32),
        )

    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]:
        arrays = {"thresholds": self.thresholds, "patterns": np.zeros((0, self.units), np.int8)}
        if self.is_sparse:
            arrays |= nested("weights", {name: getattr(self.weights, name) for name in _CSR})
        else:
            arrays["weights"] = self.weights
        objective = self.objective and asdict(self.objective)
        return arrays, {"rule": None, "names": None, "objective": objective}

    @classmethod
    def from_parts(cls, arrays: dict[str, Array], settings: dict[str, Any]) -> Self:
        objective = Objective(**settings["objective"]) if settings.get("objective") else None
        if objective:
            require_type(str, "the objective", objective.name)
            require_type(int | float, "the objective", objective.scale, objective.offset)
        thresholds = stored_floats(arrays, "thresholds", 1).astype(np.float64)
        if "weights" in arrays:
            weights = stored_floats(arrays, "weights", 2).astype(np.float64, copy=False)
            return cls(weights, thresholds, objective)
        if not section("weights", arrays):
            raise NoWeightsError(
                "it is a dense memory, which has no pairwise weights to work with."
            )
        return cls(_checked_csr(arrays, thresholds.size), thresholds, objective)


_CSR = ("data", "indices", "indptr")


def _checked_csr(arrays: dict[str, Array], units: int) -> Any:
    from scipy.sparse import csr_array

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
