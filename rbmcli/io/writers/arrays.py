"""Writing HDF5, npy and npz files in bounded memory.

The number of rows, and whether any cell needs NaN, are known only at the end, so batches wait
in a temporary file until then.
"""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib import format as npy

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.data.rows import Batch
from rbmcli.io.files import replacing
from rbmcli.io.writers.cells import Append, Cells, encoded
from rbmcli.io.writers.hdf5 import new_hdf5


class _DiskArray:
    """An array that grows along its first axis, on disk."""

    def __init__(self, file: IO[bytes], row_shape: tuple[int, ...]) -> None:
        self._file, self._count = file, 0
        self.shape = (0, *row_shape)
        self.dtype: np.dtype[Any] = np.dtype(np.uint8)

    def add(self, rows: Array) -> None:
        np.save(self._file, rows)
        self.dtype = np.result_type(self.dtype, rows.dtype) if self._count else rows.dtype
        self.shape = (self.shape[0] + len(rows), *rows.shape[1:])
        self._count += 1

    def __iter__(self) -> Iterator[Array]:
        self._file.seek(0)
        for _ in range(self._count):
            yield np.load(self._file).astype(self.dtype, copy=False)


@contextmanager
def open_arrays(
    save: Callable[[Path, dict[str, _DiskArray]], None], target: str, cells: Cells
) -> Iterator[Append]:
    """Gathers `samples`, and what goes beside it: `columns`, `labels`, `names`, `kept`."""

    def new_array(row_shape: tuple[int, ...] = ()) -> _DiskArray:
        return _DiskArray(files.enter_context(tempfile.TemporaryFile()), row_shape)

    def append(batch: Batch) -> None:
        samples, labels = cells.arrays(batch.values)
        if save is save_npy and (labels is not None or batch.kept):
            extra = "--keep columns" if labels is None else "the labels"
            raise RbmError(f"An npy file has no room for {extra}. Write CSV, npz or HDF5.")
        count = len(samples)
        arrays["samples"].add(samples.reshape(count, *cells.row_shape or samples.shape[1:]))
        if labels is not None:
            arrays["labels"].add(labels.reshape(count))
        if batch.names and batch.start and "names" not in arrays:
            arrays["names"].add(encoded([""] * batch.start))
        if batch.names or "names" in arrays:
            arrays["names"].add(encoded(batch.names or [""] * count))
        if batch.kept and batch.kept[0]:
            arrays["kept"].add(encoded(chain.from_iterable(batch.kept)).reshape(count, -1))

    with replacing(target) as path, ExitStack() as files:
        arrays = defaultdict(new_array, samples=new_array(cells.row_shape or ()))
        if cells.columns:
            arrays["columns"].add(encoded(cells.columns))
        yield append
        save(path, arrays)


def save_hdf5(path: Path, arrays: dict[str, _DiskArray]) -> None:
    with new_hdf5(path) as file:
        for key, array in arrays.items():
            dataset, start = file.create_dataset(key, array.shape, array.dtype), 0
            for rows in array:
                dataset[start : start + len(rows)] = rows
                start += len(rows)


def save_npy(path: Path, arrays: dict[str, _DiskArray]) -> None:
    with path.open("wb") as stream:
        _write_npy(stream, arrays["samples"])


def save_npz(path: Path, arrays: dict[str, _DiskArray]) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for key, array in arrays.items():
            with archive.open(f"{key}.npy", "w", force_zip64=True) as stream:
                _write_npy(stream, array)


def _write_npy(stream: IO[bytes], array: _DiskArray) -> None:
    header = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    npy.write_array_header_1_0(stream, header)
    for rows in array:
        stream.write(rows.tobytes())
