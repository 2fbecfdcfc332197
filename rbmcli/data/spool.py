"""A table's chunks, set aside so that even a pipe can be read more than once."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, NamedTuple

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.data.table import Chunk
from rbmcli.io.files import os_errors

_IN_MEMORY = 1 << 22  # bytes; the rest goes to an unnamed file that only this process holds


class _Levels(NamedTuple):
    low: Array
    high: Array
    width: int

    def unpack(self, packed: Array) -> Array:
        is_high = np.unpackbits(packed, axis=1, count=self.width)
        cells: Array = is_high * self.high
        return cells + (1 - is_high) * self.low if self.low else cells


class ChunkSpool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._count = file, 0

    def add(self, chunk: Chunk) -> None:
        cells, pair = chunk.cells, None
        if cells.dtype.kind in "iuf" and cells.size:
            low, high = cells.min(), cells.max()
            is_high = cells == high
            if np.isfinite([low, high]).all() and (is_high | (cells == low)).all():
                cells, pair = np.packbits(is_high, axis=1), _Levels(low, high, cells.shape[1])
        with os_errors("write", "a temporary copy of the data"):
            pickle.dump((replace(chunk, cells=cells), pair), self._file)
        self._count += 1

    def __iter__(self) -> Iterator[Chunk]:
        self._file.seek(0)
        for _ in range(self._count):
            chunk, pair = pickle.load(self._file)
            yield replace(chunk, cells=pair.unpack(chunk.cells)) if pair else chunk


@contextmanager
def spooled_chunks(chunks: Iterable[Chunk]) -> Iterator[ChunkSpool]:
    with tempfile.SpooledTemporaryFile(_IN_MEMORY) as file:
        spool = ChunkSpool(file)
        for chunk in chunks:
            spool.add(chunk)
        yield spool
