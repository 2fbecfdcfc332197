"""The stack, and its passes up and down in float64."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from rbmcli.core.arrays import Array, Floats, nested, section
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import generator
from rbmcli.mcmc.chains import Sampler
from rbmcli.units.incomplete import completed
from rbmcli.units.layer import Layer
from rbmcli.units.rbm import RBM

_FILLING_STEPS = 8
_PARAMETERS = ("recognition_weights", "recognition_bias", "generative_weights", "generative_bias")


@dataclass(frozen=True, eq=False)
class Link:
    """Joins the units `below` to binary units above. Both matrices are (below, above)."""

    recognition_weights: Floats
    recognition_bias: Floats
    generative_weights: Floats
    generative_bias: Floats
    below: Layer

    @classmethod
    def tied(cls, rbm: RBM) -> Self:
        return cls(rbm.weights, rbm.hidden.bias, rbm.weights, rbm.visible.bias, rbm.visible)

    @property
    def arrays(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in _PARAMETERS}

    def copy(self) -> Self:
        """Untied, and in float32."""
        return replace(self, **{n: getattr(self, n).astype(np.float32) for n in _PARAMETERS})

    @cached_property
    def up(self) -> RBM:
        """Its hidden conditional is q(above | below)."""
        return self._rbm(self.recognition_weights)

    @cached_property
    def down(self) -> RBM:
        """Its visible conditional is p(below | above)."""
        return self._rbm(self.generative_weights)

    def filled(self, rows: Floats) -> Floats:
        """Missing cells take the means that passes up and down settle on."""
        missing, means = np.isnan(rows), np.nan_to_num(rows)
        for _ in range(_FILLING_STEPS if missing.any() else 0):
            means = np.where(missing, self.down.visible_means(self.up.hidden_means(means)), rows)
        return means

    def _rbm(self, weights: Floats) -> RBM:
        above = Layer.binary(self.recognition_bias.size).with_bias(self.recognition_bias)
        return RBM(self.below.with_bias(self.generative_bias), above, weights)


@dataclass(frozen=True, eq=False)
class DBN:
    """`links` run upwards from the data. A label is the last column of both a row and `top`."""

    links: tuple[Link, ...]
    top: RBM
    label_units: int = 0

    def __post_init__(self) -> None:
        for link, above in zip(self.links, self.sizes[1:], strict=False):
            if {link.up.hidden_units, link.down.hidden_units} != {above}:
                raise RbmError("its layers do not fit one another.")

    @property
    def sizes(self) -> list[int]:
        """The units of each layer, from the data's up, without the label's."""
        below = [link.below.size for link in self.links]
        return [*below, self.top.units - self.label_units, self.top.hidden_units]

    @property
    def units(self) -> int:
        return self.sizes[0] + self.label_units

    def split(self, rows: Floats) -> tuple[Floats, Floats]:
        """The units of the columns and of the label, of rows of data or of the top RBM."""
        edge = rows.shape[1] - self.label_units
        return rows[:, :edge], rows[:, edge:]

    def lifted(self, rows: Floats) -> Floats:
        """Rows of the top RBM: each layer's probabilities given those below, and the label."""
        values, label = self.split(rows)
        if not self.links:
            unlabelled = np.hstack([values, np.full(label.shape, np.nan)])
            values = self.split(completed(self.top, unlabelled)[0])[0]
        for link in self.links:
            values = link.up.hidden_means(link.filled(values))
        return np.hstack([values, label])

    def lowered(self, top_rows: Floats) -> Floats:
        """Rows of data: each layer's means given those above, and the label."""
        values, label = self.split(top_rows)
        for link in reversed(self.links):
            values = link.down.visible_means(values)
        return np.hstack([values, label])

    def descending(self, top: Sampler, seed: int) -> Sampler:
        """A sampler of rows of data: each is one draw down from a row of the top RBM."""

        def descend(top_rows: Floats, numbers: range, sweeps: int) -> Floats:
            sizes, (states, label) = self.sizes[:-2], self.split(top_rows)
            rngs = (generator(seed, "descent", number, sweeps) for number in numbers)
            chances = by_layer(np.array([rng.random(sum(sizes)) for rng in rngs]), sizes)
            for link, chance in zip(self.links[::-1], chances[::-1], strict=True):
                states = link.below.draw(link.down.visible_field(states), chance)
            return np.hstack([states, label], dtype=np.float32)

        return top.mapped(descend)

    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]:
        top_arrays, top = self.top.to_parts()
        arrays = nested("top", top_arrays)
        for number, link in enumerate(self.links, 1):
            arrays |= nested(f"layer{number}", link.arrays)
        below = [link.below.to_json() for link in self.links]
        return arrays, {"top": top, "below": below, "label_units": self.label_units}

    @classmethod
    def from_parts(cls, arrays: dict[str, Array], settings: dict[str, Any]) -> Self:
        links = tuple(
            Link(**{n: arrays[f"layer{at}/{n}"] for n in _PARAMETERS}, below=Layer.from_json(below))
            for at, below in enumerate(settings["below"], 1)
        )
        top = RBM.from_parts(section("top", arrays), settings["top"])
        return cls(links, top, settings["label_units"])


def by_layer(chances: Floats, sizes: Sequence[int]) -> list[Floats]:
    """The last axis cut into a piece for each layer."""
    return [chances[..., start:stop] for start, stop in pairwise(np.cumsum([0, *sizes]))]
