"""A layer, visible or hidden: consecutive blocks of typed units, and their biases."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import cached_property
from typing import Any, Self

import numpy as np

from rbmcli.core.arrays import Array, Floats, Integers, Tensor, beside, namespace
from rbmcli.core.errors import RbmError
from rbmcli.core.stored import require_type
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Block, Categories, Numbers, Spins
from rbmcli.units.base import Units
from rbmcli.units.binary import Binary
from rbmcli.units.categorical import Categorical
from rbmcli.units.gaussian import Gaussian
from rbmcli.units.spin import Spin

UNIT_TYPES: dict[str, type[Units]] = {
    kind.name: kind for kind in (Binary, Spin, Categorical, Gaussian)
}


class Layer:
    """Its methods are those of `Units`, across the blocks. A field includes the bias."""

    def __init__(self, blocks: Iterable[Units], bias: Floats | None = None) -> None:
        self.blocks = tuple(blocks)
        self.size = sum(block.size for block in self.blocks)
        self.bias = np.zeros(self.size) if bias is None else bias

    @classmethod
    def binary(cls, size: int) -> Self:
        return cls((Binary(size),))

    @classmethod
    def for_coding(cls, coding: Coding) -> Self:
        return cls(map(_units_for, coding.blocks))

    @property
    def is_binary(self) -> bool:
        return all(block.name == Binary.name for block in self.blocks)

    @cached_property
    def widths(self) -> Integers:
        """The number of units in each column."""
        return np.concatenate([[b.width] * (b.size // b.width) for b in self.blocks])

    @cached_property
    def precisions(self) -> Floats:
        return np.concatenate([block.precisions() for block in self.blocks])

    def with_bias(self, bias: Floats) -> Self:
        return type(self)(self.blocks, bias)

    def with_precisions(self, precisions: Floats) -> Self:
        return type(self)((b.with_precisions(precisions[at]) for b, at in self.spans()), self.bias)

    def subset(self, chosen: Array) -> Self:
        blocks = (block.subset(chosen[at]) for block, at in self.spans() if chosen[at].any())
        return type(self)(blocks, self.bias[chosen])

    @property
    def base(self) -> Self:
        """The layer of the independent model, whose Gaussian units have the data's variance."""
        return self.with_precisions(np.ones(self.size))

    def energy(self, rows: Tensor) -> Floats:
        """Of each row, if the layer stood alone."""
        xp = namespace(rows)
        linear: Floats = xp.sum(rows * xp.astype(self.bias, xp.float64), axis=1)
        return self.own_energy(rows) - linear

    def own_energy(self, rows: Tensor) -> Floats:
        """The part of each row's energy that no field touches."""
        xp = namespace(rows)
        energy: Floats = beside(rows, np.zeros(rows.shape[0]))
        if self.precisions.any():
            energy = xp.sum(beside(rows, self.precisions) * rows * rows, axis=1) / 2
        return energy

    def log_normaliser(self, field: Tensor) -> Floats:
        total: Floats = namespace(field).sum(self.log_normalisers(field), axis=-1)
        return total

    def log_normalisers(self, field: Tensor) -> Floats:
        return self._joined(lambda block, at: block.log_normalisers(field[..., at]))

    def mean(self, field: Tensor) -> Floats:
        return self._joined(lambda block, at: block.mean(field[..., at]))

    def mean_square(self, field: Tensor) -> Tensor:
        """Of units with a precision, and 0 for others. By parts, ⟨s (precision s − x)⟩ = 1."""
        variances = 1 / np.where(self.precisions > 0, self.precisions, np.inf)
        return (1 + field * self.mean(field)) * beside(field, variances)

    def draw(self, field: Tensor, chances: Floats) -> Floats:
        return self._joined(lambda block, at: block.draw(field[:, at], chances[:, at]))

    def favourite(self, field: Floats) -> Floats:
        return self._joined(lambda block, at: block.favourite(field[..., at]))

    def field_for(self, mean: Floats, rows: float) -> Floats:
        return self._joined(lambda block, at: block.field_for(mean[..., at], rows))

    def realised(self, rows: Floats, chances: Floats) -> Floats:
        return self._joined(lambda block, at: block.realised(rows[:, at], chances[:, at]))

    @property
    def state_count(self) -> float:
        """Infinite with continuous units, and otherwise capped at 2^60."""
        log_count = 0.0
        for block in self.blocks:
            if (states := block.states()) is None:
                return math.inf
            log_count += block.size // block.width * math.log2(len(states))
        return round(2 ** min(log_count, 60))

    def states(self, numbers: Integers) -> Floats:
        """The states with these numbers, the first column being the highest digit."""
        columns = []
        for block in reversed(self.blocks):
            states = block.states()
            assert states is not None
            for _ in range(block.size // block.width):
                numbers, digits = np.divmod(numbers, len(states))
                columns.append(states[digits])
        return np.hstack(columns[::-1])

    def spans(self) -> Iterator[tuple[Units, slice]]:
        start = 0
        for block in self.blocks:
            yield block, slice(start, start + block.size)
            start += block.size

    def to_json(self) -> list[dict[str, Any]]:
        return [{"type": block.name, **asdict(block)} for block in self.blocks]

    @classmethod
    def from_json(cls, blocks: list[dict[str, Any]]) -> Self:
        return cls(_block_from_json(**block) for block in blocks)

    def _joined(self, part: Callable[[Units, slice], Floats]) -> Floats:
        first, *others = (part(block, at) for block, at in self.spans())
        return namespace(first).concat([first, *others], axis=-1) if others else first


def _units_for(block: Block) -> Units:
    if isinstance(block, Categories):
        return Categorical(block.units, len(block.categories))
    if isinstance(block, Numbers):
        return Gaussian(block.count, block.scales, (1.0,) * block.count)
    return Spin(block.count) if isinstance(block, Spins) else Binary(block.count)


def _block_from_json(type: str, **fields: Any) -> Units:
    if type not in UNIT_TYPES:
        raise RbmError(f"it has {type!r} units, which this rbmcli does not know. Upgrade rbmcli.")
    try:
        block = UNIT_TYPES[type](**fields)
    except (TypeError, ValueError) as error:
        raise RbmError(f"its {type} units are malformed: {error}.") from error
    require_type(int, f"the size of its {type} units", block.size, block.width)
    if block.width < 1 or block.size < 1 or block.size % block.width:
        raise RbmError(f"its {type} units do not make whole columns.")
    return block
