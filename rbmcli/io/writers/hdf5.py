"""Writing an HDF5 file that may not fit on its disk."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py


class _Forgiving(io.FileIO):
    """Keeps a failure for later: once a write fails, HDF5 cannot close its file, and may crash."""

    failure: BaseException | None = None

    def write(self, data: Any) -> int:
        done = 0
        with self._keeping_failure():
            while done < len(data) and not self.failure:
                done += super().write(data[done:])
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        with self._keeping_failure():
            super().truncate(size)
        return size or 0

    @contextmanager
    def _keeping_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, KeyboardInterrupt) as failure:
            self.failure = self.failure or failure


@contextmanager
def new_hdf5(path: Path, **options: Any) -> Iterator[h5py.File]:
    """An empty HDF5 file. A write that fails raises its OSError when the block ends."""
    with _Forgiving(path, "w+") as stream:
        try:
            with h5py.File(stream, "w", **options) as file:
                yield file
        finally:
            if stream.failure:
                raise stream.failure
