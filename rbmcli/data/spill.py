"""A table of fixed-size rows that moves to a temporary file once it is large."""

import os
import tempfile
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from rbmcli.core.arrays import Array, Integers
from rbmcli.core.errors import RbmError

IN_MEMORY_BYTES = 16 * 2**20


class OnDisk:
    """Rows are read and not mapped, so the system's cache holds them and this process does not."""

    def __init__(self, file: IO[bytes], example: Array, numbers: Integers) -> None:
        self._file, self._example, self._numbers = file, example, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, indices: Integers | Sequence[int] | slice) -> Array:
        numbers, size, handle = self._numbers[indices], self._example.nbytes, self._file.fileno()
        runs = np.flatnonzero(np.diff(numbers, prepend=-2, append=-2) != 1)
        starts, counts = numbers[runs[:-1]].tolist(), np.diff(runs).tolist()
        reads = (
            os.pread(handle, n * size, at * size) for at, n in zip(starts, counts, strict=True)
        )
        return np.frombuffer(b"".join(reads), self._example.dtype).reshape(-1, self._example.size)

    def subset(self, indices: Integers | Sequence[int] | slice) -> "OnDisk":
        return OnDisk(self._file, self._example, self._numbers[indices])

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot read the file, so it gets the rows."""
        return np.asarray, (self[:],)


class Spill:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (OnDisk keeps it)
        self._count, self._example = 0, np.empty(0)

    def add(self, rows: Array) -> None:
        try:
            self._file.write(rows.tobytes())
            self._file.flush()
        except OSError as error:
            raise RbmError(
                f"Cannot write a temporary copy of the data: {error.strerror}. "
                "Set TMPDIR to a folder with more room."
            ) from error
        self._count, self._example = self._count + len(rows), np.empty(rows.shape[1], rows.dtype)

    def finish(self) -> Array | OnDisk:
        if self._file.tell() > IN_MEMORY_BYTES:
            numbers = np.arange(self._count)
            return OnDisk(self._file, self._example, numbers)
        with self._file:
            self._file.seek(0)
            return np.frombuffer(self._file.read(), self._example.dtype).reshape(self._count, -1)
