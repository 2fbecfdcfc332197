"""The RBM, with energy E(v, h) = −a·v − b·h − vᵀWh, and its conditionals in float64."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import LogZ
from rbmcli.core.stored import require_type, stored_floats
from rbmcli.units.binary import sigmoid, softplus
from rbmcli.units.layer import Layer

# BLAS rounds a row differently in matrices of different heights, so it always gets this many.
_BLOCK_ROWS = 64
# Sums of parameters below this fit in float32.
_LARGEST = 1e32


@dataclass(frozen=True, eq=False)
class RBM:
    """`base_bias` is the field of independent units that resemble the data, if that is known.

    `ladder` holds earlier states of training, from independent units on, for trajectory tempering.
    """

    weights: Floats
    visible_bias: Floats
    hidden_bias: Floats
    visible: Layer
    base_bias: Floats | None = None
    log_z: LogZ | None = None
    ladder: tuple["RBM", ...] = ()

    def __post_init__(self) -> None:
        shape = (self.units, self.hidden_bias.size)
        base = self.visible_bias if self.base_bias is None else self.base_bias
        found = (self.weights.shape, self.visible_bias.shape, self.hidden_bias.shape, base.shape)
        if found != (shape, shape[:1], shape[1:], shape[:1]) or 0 in shape:
            raise RbmError(
                f"weights of shape {found[0]} do not fit biases of shapes {found[1]} and "
                f"{found[2]}. They must be (visible, hidden), (visible,) and (hidden,)."
            )

    @classmethod
    def binary(cls, weights: Floats, visible_bias: Floats, hidden_bias: Floats) -> Self:
        return cls(weights, visible_bias, hidden_bias, Layer.binary(visible_bias.size))

    @property
    def units(self) -> int:
        return self.visible.size

    @property
    def hidden_units(self) -> int:
        return self.hidden_bias.size

    @property
    def parameters(self) -> tuple[Floats, Floats, Floats, Floats]:
        """All that the energy is linear in."""
        return self.weights, self.visible_bias, self.hidden_bias, self.visible.precisions

    def hidden_field(self, visible: Floats) -> Floats:
        return np.asarray(_product(visible, self._weights64) + self.hidden_bias)

    def visible_field(self, hidden: Floats) -> Floats:
        return np.asarray(_product(hidden, self._weights64.T) + self.visible_bias)

    def hidden_means(self, visible: Floats) -> Floats:
        return sigmoid(self.hidden_field(visible))

    def visible_means(self, hidden: Floats) -> Floats:
        return self.visible.mean(self.visible_field(hidden))

    def free_energy(self, visible: Floats) -> Floats:
        """−log Σ exp(−E) over the hidden states, for each row."""
        linear = (visible * self.visible_bias.astype(np.float64)).sum(axis=1)
        hidden = softplus(self.hidden_field(visible)).sum(axis=1)
        return np.asarray(self.visible.own_energy(visible) - linear - hidden)

    def mean_energy(self, visible: Floats) -> Floats:
        """E(v, h) averaged over the hidden states given each row."""
        field = self.hidden_field(visible)
        own = self.visible.own_energy(visible) - visible @ self.visible_bias
        return np.asarray(own - (sigmoid(field) * field).sum(axis=1))

    def at_temperature(self, temperature: float) -> Self:
        """The RBM whose distribution at temperature 1 is this one's at `temperature`."""
        if temperature == 1:
            return self
        parts = self.parameters
        if max(float(abs(part).max()) for part in parts) > _LARGEST * temperature:
            raise RbmError(f"A temperature of {temperature:g} overflows the weights. Raise it.")
        return self.with_parameters(*(part.astype(np.float64) / temperature for part in parts))

    def with_parameters(
        self,
        weights: Floats,
        visible_bias: Floats,
        hidden_bias: Floats,
        precisions: Floats | None = None,
    ) -> Self:
        """What was known about the old parameters is dropped."""
        layer = self.visible if precisions is None else self.visible.with_precisions(precisions)
        return type(self)(weights, visible_bias, hidden_bias, layer, self.base_bias)

    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]:
        arrays = {name: getattr(self, name) for name in _ARRAYS if getattr(self, name) is not None}
        if self.ladder:
            stacks = map(np.array, zip(*(rung.parameters for rung in self.ladder), strict=True))
            arrays |= dict(zip(_LADDER, stacks, strict=True))
        return arrays, {
            "visible": self.visible.to_json(),
            "log_z": self.log_z and asdict(self.log_z),
        }

    @classmethod
    def from_parts(cls, arrays: dict[str, Array], settings: dict[str, Any]) -> Self:
        layer = Layer.from_json(settings["visible"])
        _check_stored(arrays)
        log_z = LogZ(**settings["log_z"]) if settings.get("log_z") else None
        if log_z:
            require_type(int | float, "log_z", log_z.value, log_z.stderr)
        weights, visible_bias, hidden_bias = (arrays[name] for name in _PARAMETERS)
        rbm = cls(weights, visible_bias, hidden_bias, layer, arrays.get("base_bias"))
        rungs = zip(*(arrays.get(name, ()) for name in _LADDER), strict=True)
        return replace(
            rbm,
            log_z=log_z,
            ladder=tuple(rbm.with_parameters(*rung) for rung in rungs),
        )

    @cached_property
    def _weights64(self) -> Floats:
        return np.asarray(self.weights, np.float64)


_PARAMETERS = ("weights", "visible_bias", "hidden_bias")
_LADDER = tuple(f"ladder/{name}" for name in (*_PARAMETERS, "precisions"))
_ARRAYS = (*_PARAMETERS, "base_bias")


def _check_stored(arrays: dict[str, Array]) -> None:
    for name in filter(arrays.__contains__, _ARRAYS + _LADDER):
        array = stored_floats(arrays, name, 1 + name.endswith("weights") + (name in _LADDER))
        if abs(array).max(initial=0) > _LARGEST:
            raise RbmError(f"/{name} holds values beyond {_LARGEST:g}, which overflow.")
    if any(name in arrays for name in _LADDER):
        rungs = len(arrays[_LADDER[0]])
        for name, like in zip(_LADDER, (*_PARAMETERS, "visible_bias"), strict=True):
            if arrays[name].shape != (rungs, *arrays[like].shape):
                raise RbmError(f"/{name} has shape {arrays[name].shape}, unlike the model.")


def _product(rows: Floats, matrix: Floats) -> Floats:
    blocks = np.zeros((-(-len(rows) // _BLOCK_ROWS), _BLOCK_ROWS, len(matrix)))
    blocks.reshape(-1, len(matrix))[: len(rows)] = rows
    return np.asarray(blocks @ matrix).reshape(-1, matrix.shape[1])[: len(rows)]
