"""Data set aside: in memory while it is small, and then in a temporary file."""

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from rbmcli.core.arrays import Array, Integers
from rbmcli.core.errors import RbmError
from rbmcli.data.table import Chunk

IN_MEMORY_BYTES = 1 << 22


class Spool:
    """Bytes that are appended, and then read in any order. `name` is for messages.

    The file has no name, so even a killed process leaves none behind, unless `path` gives one.
    """

    def __init__(
        self, name: str = "the data", in_memory: int = IN_MEMORY_BYTES, path: Path | None = None
    ) -> None:
        self._name, self._in_memory, self.size = name, 0 if path else in_memory, 0
        self._file: IO[bytes] = (
            path.open("wb+") if path else tempfile.SpooledTemporaryFile(max(in_memory, 1))  # noqa: SIM115
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # closing retries a write that has failed
            self._file.close()

    @property
    def on_disk(self) -> bool:
        return self.size > self._in_memory

    def write(self, content: bytes) -> slice:
        """Append, and say where."""
        try:
            self._file.seek(self.size)
            self._file.write(content)
            self._file.flush()
        except OSError as error:
            raise RbmError(
                f"Cannot write a temporary copy of {self._name}: {error.strerror}. "
                "Set TMPDIR to a folder with more room."
            ) from error
        self.size += len(content)
        return slice(self.size - len(content), self.size)

    def read(self, start: int, stop: int) -> bytes:
        if self.on_disk:  # Threads may read at once, so none may move the file's position.
            return os.pread(self._file.fileno(), stop - start, start)
        self._file.seek(start)
        return self._file.read(stop - start)


@contextmanager
def scratch_path() -> Iterator[Path]:
    """For a library that takes only a file's name."""
    with tempfile.TemporaryDirectory(prefix="rbmcli-") as folder:
        yield Path(folder) / "spool"


@contextmanager
def spooled(stream: Any, name: str) -> Iterator[Path]:
    """A temporary copy of the rest of a stream."""
    with scratch_path() as path, Spool(name, path=path) as spool:
        while block := stream.read(IN_MEMORY_BYTES):
            spool.write(block)
        yield path


class SpooledRows:
    """Rows are read and not mapped, so the system's cache holds them and this process does not."""

    def __init__(self, spool: Spool, example: Array, numbers: Integers) -> None:
        self._spool, self._example, self._numbers = spool, example, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, indices: Integers | Sequence[int] | slice) -> Array:
        numbers, size = self._numbers[indices], self._example.nbytes
        runs = np.flatnonzero(np.diff(numbers, prepend=-2, append=-2) != 1)
        starts, stops = numbers[runs[:-1]] * size, (numbers[runs[1:] - 1] + 1) * size
        content = b"".join(map(self._spool.read, starts.tolist(), stops.tolist()))
        return np.frombuffer(content, self._example.dtype).reshape(-1, self._example.size)

    def subset(self, indices: Integers | Sequence[int] | slice) -> "SpooledRows":
        return SpooledRows(self._spool, self._example, self._numbers[indices])

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot read the file, so it gets the rows."""
        return np.asarray, (self[:],)


class SpooledChunks:
    """A table's chunks, so that even a pipe can be read more than once."""

    def __init__(self, spool: Spool, chunks: Iterable[Chunk]) -> None:
        self._spool = spool
        self._places = [spool.write(pickle.dumps(_packed(chunk))) for chunk in chunks]

    def __iter__(self) -> Iterator[Chunk]:
        for place in self._places:  # These pickles are this process's own, never a user's.
            chunk, levels = pickle.loads(self._spool.read(place.start, place.stop))
            yield replace(chunk, cells=_unpacked(chunk.cells, *levels)) if levels else chunk


def _packed(chunk: Chunk) -> tuple[Chunk, tuple[Any, Any, int] | None]:
    """Cells of two values as bits, with those values and the width."""
    cells = chunk.cells
    if cells.dtype.kind in "iuf" and cells.size:
        low, high = cells.min(), cells.max()
        is_high = cells == high
        if np.isfinite([low, high]).all() and (is_high | (cells == low)).all():
            return replace(chunk, cells=np.packbits(is_high, axis=1)), (low, high, cells.shape[1])
    return chunk, None


def _unpacked(bits: Array, low: Any, high: Any, width: int) -> Array:
    is_high = np.unpackbits(bits, axis=1, count=width)
    cells: Array = is_high * high
    return cells + (1 - is_high) * low if low else cells
