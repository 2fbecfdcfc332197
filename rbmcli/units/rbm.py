"""The RBM, with energy E(v, h) = U(v) + U(h) − a·v − b·h − vᵀWh, in float64.

Each layer brings its bias and its units' own energy U.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from rbmcli.core.arrays import Array, Floats, Tensor, beside, namespace, product
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import LogZ
from rbmcli.core.stored import require_type, stored_floats
from rbmcli.units.layer import Layer
from rbmcli.units.mixture import Mixture

# Sums of parameters below this fit in float32.
_LARGEST = 1e32


@dataclass(frozen=True, eq=False)
class RBM:
    """`base_bias` is the field of independent units that resemble the data, if that is known.

    `ladder` holds earlier states of training, from independent units on, for trajectory tempering.
    `mixture` was fitted to the data, and says where to look for the modes.
    """

    visible: Layer
    hidden: Layer
    weights: Floats
    base_bias: Floats | None = None
    log_z: LogZ | None = None
    ladder: tuple["RBM", ...] = ()
    mixture: Mixture | None = None

    def __post_init__(self) -> None:
        shape = (self.units, self.hidden_units)
        base = self.visible.bias if self.base_bias is None else self.base_bias
        found = (self.weights.shape, self.visible.bias.shape, self.hidden.bias.shape, base.shape)
        if found != (shape, shape[:1], shape[1:], shape[:1]) or 0 in shape:
            raise RbmError(
                f"weights of shape {found[0]} do not fit biases of shapes {found[1]} and "
                f"{found[2]}. They must be (visible, hidden), (visible,) and (hidden,)."
            )

    @classmethod
    def binary(cls, weights: Floats, visible_bias: Floats, hidden_bias: Floats) -> Self:
        layers = (Layer.binary(bias.size).with_bias(bias) for bias in (visible_bias, hidden_bias))
        return cls(next(layers), next(layers), weights)

    @property
    def units(self) -> int:
        return self.visible.size

    @property
    def hidden_units(self) -> int:
        return self.hidden.size

    @property
    def is_binary(self) -> bool:
        return self.visible.is_binary and self.hidden.is_binary

    @property
    def parameters(self) -> tuple[Floats, Floats, Floats, Floats]:
        """What training learns. A hidden unit's precision would only trade against its weights."""
        return self.weights, self.visible.bias, self.hidden.bias, self.visible.precisions

    def hidden_field(self, visible: Tensor) -> Floats:
        return product(visible, self._weights64) + self.hidden.bias

    def visible_field(self, hidden: Tensor) -> Floats:
        return product(hidden, self._weights64.T) + self.visible.bias

    def hidden_means(self, visible: Tensor) -> Floats:
        return self.hidden.mean(self.hidden_field(visible))

    def visible_means(self, hidden: Tensor) -> Floats:
        return self.visible.mean(self.visible_field(hidden))

    def free_energy(self, visible: Tensor) -> Floats:
        """−log Σ exp(−E) over the hidden states, for each row."""
        return self.visible.energy(visible) - self.hidden.log_normaliser(self.hidden_field(visible))

    def mean_energy(self, visible: Floats) -> Floats:
        """E(v, h) averaged over the hidden states given each row."""
        field, hidden = self.hidden_field(visible), self.hidden
        own = self.visible.own_energy(visible) - visible @ self.visible.bias
        own += hidden.mean_square(field) @ hidden.precisions / 2
        return np.asarray(own - (hidden.mean(field) * field).sum(axis=1))

    @cached_property
    def base(self) -> Self:
        """The independent units that annealing and tempering start from."""
        bias, xp = self.visible.bias, namespace(self.weights)
        visible = self.visible.base.with_bias(
            xp.zeros_like(bias)
            if self.base_bias is None
            else xp.astype(beside(bias, self.base_bias), bias.dtype)
        )
        hidden = self.hidden.base.with_bias(xp.zeros_like(self.hidden.bias))
        return type(self)(visible, hidden, xp.zeros_like(self.weights), self.base_bias)

    def towards(self, other: Self, share: float) -> Self:
        """The RBM whose energy lies this share of the way from this one's to the other's."""
        return self.mapped(lambda own, theirs: (1 - share) * own + share * theirs, other)

    def at_temperature(self, temperature: float) -> Self:
        """The RBM whose distribution at temperature 1 is this one's at `temperature`."""
        if temperature == 1:
            return self
        if max(float(abs(part).max()) for part in self.parameters) > _LARGEST * temperature:
            raise RbmError(f"A temperature of {temperature:g} overflows the weights. Raise it.")
        return self.mapped(lambda part: part.astype(np.float64) / temperature)

    def mapped(self, change: Callable[..., Tensor], *others: Self) -> Self:
        """With a function applied to all that the energy is linear in, here and in `others`."""
        every = (self, *others)

        def mapped(layers: list[Layer]) -> Layer:
            moved = layers[0].with_precisions(change(*(layer.precisions for layer in layers)))
            return moved.with_bias(change(*(layer.bias for layer in layers)))

        visible, hidden = mapped([e.visible for e in every]), mapped([e.hidden for e in every])
        weights = change(*(e.weights for e in every))
        return type(self)(visible, hidden, weights, self.base_bias, mixture=self.mixture)

    def with_parameters(
        self,
        weights: Floats,
        visible_bias: Floats,
        hidden_bias: Floats,
        precisions: Floats | None = None,
    ) -> Self:
        """What was known about the old parameters is dropped."""
        layer = self.visible if precisions is None else self.visible.with_precisions(precisions)
        visible, hidden = layer.with_bias(visible_bias), self.hidden.with_bias(hidden_bias)
        return type(self)(visible, hidden, weights, self.base_bias, mixture=self.mixture)

    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]:
        found = zip(_ARRAYS, (*self.parameters[:3], self.base_bias), strict=True)
        arrays = {name: array for name, array in found if array is not None}
        if self.ladder:
            stacks = map(np.array, zip(*(rung.parameters for rung in self.ladder), strict=True))
            arrays |= dict(zip(_LADDER, stacks, strict=True))
        if self.mixture:
            arrays |= self.mixture.to_arrays()
        blocks = self.visible.to_json()
        if not self.hidden.is_binary:  # A reader that would take them for bits refuses this type.
            blocks.append({"type": _HIDDEN, "blocks": self.hidden.to_json()})
        return arrays, {"visible": blocks, "log_z": self.log_z and asdict(self.log_z)}

    @classmethod
    def from_parts(cls, arrays: dict[str, Array], settings: dict[str, Any]) -> Self:
        blocks = list(settings["visible"])
        typed = blocks.pop()["blocks"] if blocks[-1]["type"] == _HIDDEN else None
        visible = Layer.from_json(blocks)
        _check_stored(arrays)
        log_z = LogZ(**settings["log_z"]) if settings.get("log_z") else None
        if log_z:
            require_type(int | float, "log_z", log_z.value, log_z.stderr)
        weights, visible_bias, hidden_bias = (arrays[name] for name in _PARAMETERS)
        hidden = Layer.from_json(typed) if typed else Layer.binary(hidden_bias.size)
        visible, hidden = visible.with_bias(visible_bias), hidden.with_bias(hidden_bias)
        mixture = Mixture.from_arrays(visible, arrays)
        rbm = cls(visible, hidden, weights, arrays.get("base_bias"), log_z, mixture=mixture)
        rungs = zip(*(arrays.get(name, ()) for name in _LADDER), strict=True)
        return replace(rbm, ladder=tuple(rbm.with_parameters(*rung) for rung in rungs))

    @cached_property
    def _weights64(self) -> Tensor:
        xp = namespace(self.weights)
        return xp.astype(self.weights, xp.float64, copy=False)


_HIDDEN = "non-binary hidden"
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
