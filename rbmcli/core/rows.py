"""Rows of units: a whole data set, or one batch of a stream."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rbmcli.core.arrays import Array, Floats, Integers

_BITS, _BYTES, _FLOATS = range(3)


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of a stream."""

    start: int  # the number of the first row, from 0
    values: Floats  # float32 (rows, units), with NaN in every unit of a missing cell
    names: tuple[str, ...] | None = None  # of glyphs
    kept: Sequence[Sequence[str]] | None = None  # each row's --keep cells


class Rows:
    """A data set in the smallest form that holds it exactly, expanded a few rows at a time.

    The forms are bits, eight to a byte; bytes that count 255ths; and float32.
    """

    def __init__(self, stored: Array, units: int, form: int) -> None:
        self._stored, self.units, self._form = stored, units, form

    @classmethod
    def from_array(cls, values: Array, least_form: int = 0) -> Rows:
        values = np.asarray(values)
        if least_form <= _BITS and ((values == 0) | (values == 1)).all():
            return cls(np.packbits(values != 0, axis=1), values.shape[1], _BITS)
        values = values.astype(np.float32)
        if least_form <= _BYTES and ((values >= 0) & (values <= 1)).all():
            rows = cls(np.rint(values * 255).astype(np.uint8), values.shape[1], _BYTES)
            if np.array_equal(rows.take(slice(None)), values):
                return rows
        return cls(values, values.shape[1], _FLOATS)

    @classmethod
    def concatenate(cls, parts: Sequence[Rows]) -> Rows:
        form = max(part._form for part in parts)
        alike = (p if p._form == form else cls.from_array(p.take(slice(None)), form) for p in parts)
        return cls(np.concatenate([part._stored for part in alike]), parts[0].units, form)

    @property
    def is_bits(self) -> bool:
        return self._form == _BITS

    def __len__(self) -> int:
        return len(self._stored)

    def take(self, indices: Integers | Sequence[int] | slice) -> Floats:
        stored = self._stored[indices]
        if self._form == _BITS:
            stored = np.unpackbits(stored, axis=1, count=self.units)
        values: Floats = stored.astype(np.float32)
        if self._form == _BYTES:
            values /= 255
        return values

    def chunks(self, size: int = 1024) -> Iterator[Floats]:
        for start in range(0, len(self), size):
            yield self.take(slice(start, start + size))

    def subset(self, indices: Integers | Sequence[int] | slice) -> Rows:
        return Rows(self._stored[indices], self.units, self._form)

    def mean(self) -> Floats:
        total = np.zeros(self.units)
        for chunk in self.chunks():
            total += chunk.sum(axis=0)
        return total / len(self)

    def digest(self) -> str:
        """The SHA-256 of the size and the values, whichever format they were read from."""
        digest = hashlib.sha256(f"{len(self)}x{self.units}:".encode())
        digest.update(np.ascontiguousarray(self._stored).data)
        return digest.hexdigest()
