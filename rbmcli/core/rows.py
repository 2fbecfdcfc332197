"""Rows of two-valued units: a whole data set, or one batch of a stream."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.errors import RbmError


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of a stream."""

    start: int  # the number of the first row, from 0
    values: Floats  # float32 (rows, units): 0, 1, or NaN for a missing cell
    names: tuple[str, ...] | None = None  # of glyphs
    kept: Sequence[Sequence[str]] | None = None  # each row's --keep cells


class Rows:
    """A data set held at eight units a byte, and expanded to floats a few rows at a time."""

    def __init__(self, packed: Array, units: int) -> None:
        self._packed = packed
        self.units = units

    @classmethod
    def from_array(cls, bits: Array) -> Rows:
        bits = np.asarray(bits)
        if bits.ndim != 2 or not ((bits == 0) | (bits == 1)).all():
            raise RbmError("Rows must be a two-dimensional array of 0s and 1s.")
        return cls(np.packbits(bits != 0, axis=1), bits.shape[1])

    @classmethod
    def concatenate(cls, parts: Sequence[Rows]) -> Rows:
        return cls(np.concatenate([part._packed for part in parts]), parts[0].units)

    def __len__(self) -> int:
        return len(self._packed)

    def take(self, indices: Integers | Sequence[int] | slice) -> Floats:
        return np.unpackbits(self._packed[indices], axis=1, count=self.units).astype(np.float32)

    def chunks(self, size: int = 1024) -> Iterator[Floats]:
        for start in range(0, len(self), size):
            yield self.take(slice(start, start + size))

    def subset(self, indices: Integers | Sequence[int] | slice) -> Rows:
        return Rows(self._packed[indices], self.units)

    def mean(self) -> Floats:
        total = np.zeros(self.units)
        for chunk in self.chunks():
            total += chunk.sum(axis=0)
        return total / len(self)

    def digest(self) -> str:
        """The SHA-256 of the size and the bits, whichever format they were read from."""
        digest = hashlib.sha256(f"{len(self)}x{self.units}:".encode())
        digest.update(np.ascontiguousarray(self._packed).data)
        return digest.hexdigest()
