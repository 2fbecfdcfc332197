"""Writing HDF5, npy and npz files in bounded memory.

The number of rows, and whether any cell needs NaN, are known only at the end, so batches wait
in a temporary file until then.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib import format as npy

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import escape
from rbmcli.data import cells
from rbmcli.io.files import replacing
from rbmcli.io.writers.hdf5 import new_hdf5
from rbmcli.io.writers.text import Kept


def compact(blocks: list[Array]) -> Array:
    """Spelt blocks side by side: bytes if they fit, floats otherwise, and text if any is."""
    joined = np.hstack(blocks)
    if joined.dtype == object:
        texts = [b"?" if x is None else escape(cells.text(x)).encode() for x in joined.ravel()]
        return np.array(texts, "S").reshape(joined.shape)
    for kind in (np.uint8, np.int8):
        if np.iinfo(kind).min <= joined.min() and joined.max() <= np.iinfo(kind).max:
            return joined.astype(kind) if (joined == np.rint(joined)).all() else joined
    return joined


class Spool:
    """An array that grows along its first axis, on disk."""

    def __init__(self, file: IO[bytes], row_shape: tuple[int, ...]) -> None:
        self._file, self._batches = file, 0
        self.shape = (0, *row_shape)
        self.dtype: np.dtype[Any] = np.dtype(np.uint8)

    def add(self, rows: Array) -> None:
        np.save(self._file, rows.reshape(len(rows), *self.shape[1:]))
        self.dtype = np.result_type(self.dtype, rows.dtype) if self._batches else rows.dtype
        self.shape = (self.shape[0] + len(rows), *self.shape[1:])
        self._batches += 1

    def __iter__(self) -> Iterator[Array]:
        self._file.seek(0)
        for _ in range(self._batches):
            yield np.load(self._file).astype(self.dtype, copy=False)


class ArraySink:
    """Gathers `samples`, and what goes beside it: `columns`, `names`, `labels`, `kept`."""

    def __init__(self, stack: ExitStack, format: str, row_shape: tuple[int, ...]) -> None:
        self._stack, self._format = stack, format
        self.arrays: dict[str, Spool] = {}
        self._spool("samples", row_shape)

    def add(self, rows: Array, names: Sequence[str] | None, kept: Kept | None) -> None:
        if kept and self._format == "npy":
            raise RbmError("An npy file has no room for --keep columns. Write CSV, npz or HDF5.")
        before = self.arrays["samples"].shape[0]
        self.arrays["samples"].add(rows)
        if names and before and "names" not in self.arrays:
            self.add_texts("names", [""] * before)
        if names or "names" in self.arrays:
            self.add_texts("names", names or [""] * len(rows))
        if kept and kept[0]:
            self.add_texts("kept", [cell for row in kept for cell in row], (len(kept[0]),))

    def add_labels(self, labels: Array) -> None:
        if self._format == "npy":
            raise RbmError("An npy file has no room for the labels. Write CSV, npz or HDF5.")
        self._spool("labels", ()).add(labels)

    def add_texts(self, key: str, texts: Sequence[str], row_shape: tuple[int, ...] = ()) -> None:
        encoded = np.array([escape(text).encode() for text in texts], "S")
        self._spool(key, row_shape).add(encoded.reshape(-1, *row_shape))

    def _spool(self, key: str, row_shape: tuple[int, ...]) -> Spool:
        if key not in self.arrays:
            file = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self.arrays[key] = Spool(file, row_shape)
        return self.arrays[key]


@contextmanager
def array_sink(
    target: str, format: str, row_shape: tuple[int, ...], columns: Sequence[str] | None
) -> Iterator[ArraySink]:
    with replacing(target) as path, ExitStack() as stack:
        sink = ArraySink(stack, format, row_shape)
        if columns:
            sink.add_texts("columns", columns)
        yield sink
        SAVERS[format](path, sink.arrays)


def _save_hdf5(path: Path, arrays: dict[str, Spool]) -> None:
    with new_hdf5(path) as file:
        for key, spool in arrays.items():
            dataset, start = file.create_dataset(key, spool.shape, spool.dtype), 0
            for rows in spool:
                dataset[start : start + len(rows)] = rows
                start += len(rows)


def _save_npy(path: Path, arrays: dict[str, Spool]) -> None:
    with path.open("wb") as stream:
        _write_npy(stream, arrays["samples"])


def _save_npz(path: Path, arrays: dict[str, Spool]) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for key, spool in arrays.items():
            with archive.open(f"{key}.npy", "w", force_zip64=True) as stream:
                _write_npy(stream, spool)


def _write_npy(stream: IO[bytes], spool: Spool) -> None:
    header = {"descr": spool.dtype.str, "fortran_order": False, "shape": spool.shape}
    npy.write_array_header_1_0(stream, header)
    for rows in spool:
        stream.write(rows.tobytes())


SAVERS: dict[str, Callable[[Path, dict[str, Spool]], None]] = {
    "h5": _save_hdf5,
    "npy": _save_npy,
    "npz": _save_npz,
}
