"""A visible layer: consecutive blocks of typed units."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.errors import RbmError
from rbmcli.rbm.units.binary import Binary


class Units(Protocol):
    """A block of units of one type. Fields and means have a unit on their last axis."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    name: ClassVar[str]
    code: ClassVar[int]

    @property
    def size(self) -> int: ...

    def log_normaliser(self, field: Floats) -> Floats:
        """log Σ exp(field · v) over the block's states."""

    def mean(self, field: Floats) -> Floats: ...

    def favourite(self, field: Floats) -> Floats:
        """The most probable state."""

    def field_for(self, mean: Floats, rows: float) -> Floats:
        """The field that gives independent units the mean seen in so many rows."""


UNIT_TYPES: dict[str, Any] = {Binary.name: Binary}


@dataclass(frozen=True)
class Layer:
    blocks: tuple[Units, ...]

    @classmethod
    def binary(cls, size: int) -> Self:
        return cls((Binary(size),))

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)

    def log_normaliser(self, field: Floats) -> Floats:
        parts = [block.log_normaliser(field[..., at]) for block, at in self.spans()]
        return np.asarray(np.sum(parts, axis=0))

    def mean(self, field: Floats) -> Floats:
        return np.concatenate([block.mean(field[..., at]) for block, at in self.spans()], axis=-1)

    def field_for(self, mean: Floats, rows: float) -> Floats:
        return np.concatenate([block.field_for(mean[at], rows) for block, at in self.spans()])

    def favourite(self, field: Floats) -> Floats:
        return np.concatenate([block.favourite(field[..., at]) for block, at in self.spans()], -1)

    def spans(self) -> Iterator[tuple[Units, slice]]:
        start = 0
        for block in self.blocks:
            yield block, slice(start, start + block.size)
            start += block.size

    def table(self) -> Integers:
        """A row of (type, start, stop) for each block, for the kernels."""
        return np.array([(block.code, at.start, at.stop) for block, at in self.spans()], np.int64)

    def to_json(self) -> list[dict[str, Any]]:
        return [{"type": block.name, **asdict(block)} for block in self.blocks]

    @classmethod
    def from_json(cls, blocks: list[dict[str, Any]]) -> Self:
        return cls(tuple(_block_from_json(**block) for block in blocks))


def _block_from_json(type: str, **fields: Any) -> Units:
    if type not in UNIT_TYPES:
        raise RbmError(f"it has {type!r} units, which this rbmcli does not know. Upgrade rbmcli.")
    block: Units = UNIT_TYPES[type](**fields)
    return block
