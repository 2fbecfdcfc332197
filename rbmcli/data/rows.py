"""Rows of units: a whole data set, or one batch of a stream."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.progress import task
from rbmcli.data.spool import Spool, SpooledRows

IN_MEMORY_BYTES = 16 * 2**20
_BITS, _BYTES, _FLOATS = range(3)
_CHUNK = 1024


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of a stream."""

    start: int  # the number of the first row, from 0
    values: Floats  # float32 (rows, units), with NaN in every unit of a missing cell
    names: tuple[str, ...] | None = None  # of glyphs
    kept: Sequence[Sequence[str]] | None = None  # each row's --keep cells


def counted(batches: Iterable[Batch], doing: str, unit: str = "rows") -> Iterator[Batch]:
    with task(doing, None, unit) as progress:
        for batch in batches:
            yield batch
            progress.update(len(batch.values))


class Rows:
    """A data set in the smallest form that holds it exactly, expanded a few rows at a time.

    The forms are bits, eight to a byte; bytes that count 255ths; and float32.
    """

    def __init__(self, stored: Array | SpooledRows, units: int, form: int) -> None:
        self._stored, self.units, self._form = stored, units, form

    @classmethod
    def from_array(cls, values: Array, least_form: int = 0) -> Rows:
        values = np.asarray(values)
        if least_form <= _BITS and ((ones := values == 1) | (values == 0)).all():
            return cls(np.packbits(ones, axis=1), values.shape[1], _BITS)
        values = values.astype(np.float32)
        if least_form <= _BYTES and ((values >= 0) & (values <= 1)).all():
            rows = cls(np.rint(values * 255).astype(np.uint8), values.shape[1], _BYTES)
            if np.array_equal(rows.take(slice(None)), values):
                return rows
        return cls(values, values.shape[1], _FLOATS)

    @classmethod
    def concatenate(cls, parts: Iterable[Rows]) -> Rows:
        """In bounded memory: a large result is kept in a temporary file."""
        spool, form, units = Spool(in_memory=IN_MEMORY_BYTES), _BITS, 0
        for part in parts:
            if part._form > form and units:
                earlier = cls._from_spool(spool, units, form)
                spool = Spool(in_memory=IN_MEMORY_BYTES)
                earlier._write(spool, part._form)
            form, units = max(form, part._form), part.units
            part._write(spool, form)
        return cls._from_spool(spool, units, form)

    @classmethod
    def _from_spool(cls, spool: Spool, units: int, form: int) -> Rows:
        row = cls.from_array(np.zeros((1, units)), form)._stored[:][0]
        stored = SpooledRows(spool, row, np.arange(spool.size // row.nbytes))
        if spool.on_disk:
            return cls(stored, units, form)
        with spool:
            return cls(stored[:], units, form)

    def _write(self, spool: Spool, form: int) -> None:
        for at in self._slices():
            same = form == self._form
            stored = self._stored[at] if same else Rows.from_array(self.take(at), form)._stored[:]
            spool.write(stored.tobytes())

    @property
    def is_bits(self) -> bool:
        return self._form == _BITS

    def __len__(self) -> int:
        return len(self._stored)

    def take_bits(self, indices: Integers | Sequence[int] | slice) -> Array:
        """As bytes, from rows that are bits."""
        return np.unpackbits(self._stored[indices], axis=1, count=self.units)

    def take(self, indices: Integers | Sequence[int] | slice) -> Floats:
        stored = self.take_bits(indices) if self.is_bits else self._stored[indices]
        values: Floats = stored.astype(np.float32)
        if self._form == _BYTES:
            values /= 255
        return values

    def chunks(self, size: int = _CHUNK) -> Iterator[Floats]:
        return map(self.take, self._slices(size))

    def _slices(self, size: int = _CHUNK) -> Iterator[slice]:
        return (slice(start, start + size) for start in range(0, len(self), size))

    def subset(self, indices: Integers | Sequence[int] | slice) -> Rows:
        stored = self._stored
        part = stored.subset(indices) if isinstance(stored, SpooledRows) else stored[indices]
        return Rows(part, self.units, self._form)

    def mean(self) -> Floats:
        total = np.zeros(self.units)
        for at in self._slices():
            if self.is_bits:
                total += self.take_bits(at).sum(0, np.uint16)
            else:
                total += self.take(at).sum(axis=0)
        return total / len(self)

    def digest(self) -> str:
        """The SHA-256 of the size and the values, whichever format they were read from."""
        digest = hashlib.sha256(f"{len(self)}x{self.units}:".encode())
        for at in self._slices():
            digest.update(self._stored[at].tobytes())
        return digest.hexdigest()
