"""Writing results: rows in their own coding, or one number a row."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.coding import Coding
from rbmcli.core.errors import RbmError
from rbmcli.io.array_output import SAVERS, ArraySink, array_sink
from rbmcli.io.files import is_stream, writing
from rbmcli.io.image_output import ImageSink, image_sink
from rbmcli.io.table import quoted
from rbmcli.io.text_output import Kept, csv_header, csv_numbers, csv_rows, glyph_blocks

FORMATS = ("csv", "glyphs", "images", *SAVERS)
# None stands for the data's own kind of text.
_SUFFIXES = {".csv": "csv", ".txt": None, ".hdf5": "h5"} | {f".{name}": name for name in SAVERS}


class _TextSink:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def send(self, text: bytes) -> None:
        self._stream.write(text)
        self._stream.flush()


class RowWriter:
    def __init__(
        self,
        sink: _TextSink | ArraySink | ImageSink,
        coding: Coding,
        format: str,
        kept_names: Sequence[str],
    ) -> None:
        self._sink, self._coding, self._format = sink, coding, format
        self._kept_names = kept_names
        self._needs_header = coding.names is not None

    def write(
        self, values: Array, names: Sequence[str] | None = None, kept: Kept | None = None
    ) -> None:
        """Add rows of 0, 1 and NaN."""
        if len(values) == 0:
            return
        if isinstance(self._sink, ArraySink):
            self._sink.add(_spelt(values, self._coding), names, kept)
        elif isinstance(self._sink, ImageSink):
            self._sink.add(values, ["_".join(cells) for cells in kept] if kept else names)
        elif self._format == "glyphs":
            self._sink.send(glyph_blocks(values, picture_shape(self._coding), names, kept))
        else:
            self._sink.send(self._header(kept) + csv_rows(values, self._coding.levels, kept))

    def _header(self, kept: Kept | None) -> bytes:
        if not self._needs_header:
            return b""
        self._needs_header = False
        count = len(kept[0]) if kept else 0
        extra = self._kept_names or [f"kept_{number + 1}" for number in range(count)]
        return csv_header([*(self._coding.names or ()), *extra[:count]])


class ValueWriter:
    def __init__(self, sink: _TextSink | ArraySink) -> None:
        self._sink = sink

    def write(self, numbers: Array, kept: Kept | None = None) -> None:
        if isinstance(self._sink, ArraySink):
            self._sink.add(np.asarray(numbers, np.float64), None, kept)
        else:
            self._sink.send(csv_numbers(np.asarray(numbers), kept))


@contextmanager
def row_writer(
    target: str, coding: Coding, format: str | None = None, *, kept_names: Sequence[str] = ()
) -> Iterator[RowWriter]:
    """Write rows to "-" as they come, or to a file that appears when the block succeeds."""
    format = output_format(target, format) or ("glyphs" if coding.glyphs else "csv")
    with (
        image_sink(target, picture_shape(coding))
        if format == "images"
        else _sink(target, format, coding.shape or (coding.units,), coding.names)
    ) as sink:
        yield RowWriter(sink, coding, format, kept_names)


@contextmanager
def value_writer(target: str, format: str | None = None) -> Iterator[ValueWriter]:
    format = output_format(target, format) or "csv"
    if format in ("glyphs", "images"):
        raise RbmError(f"Numbers cannot be written as {format}. Choose another -o or --to.")
    with _sink(target, format, (), None) as sink:
        yield ValueWriter(sink)


def output_format(target: str, format: str | None) -> str | None:
    """The format asked for by --to or the suffix; None for the data's own kind of text."""
    if format is not None:
        if format not in FORMATS:
            raise RbmError(f"--to: {quoted(format)} is not one of {', '.join(FORMATS)}.")
        return format
    if target.endswith(("/", os.sep)):
        return "images"
    suffix = Path(target).suffix.lower()
    if suffix and suffix not in _SUFFIXES and not is_stream(target):
        raise RbmError(
            f"Cannot tell a format from the suffix of {target}. "
            f"Use one of {', '.join(_SUFFIXES)}, or pass --to."
        )
    return _SUFFIXES.get(suffix)


def _sink(
    target: str, format: str, row_shape: tuple[int, ...], columns: Sequence[str] | None
) -> AbstractContextManager[_TextSink | ArraySink]:
    if format in SAVERS:
        return array_sink(target, format, row_shape, columns)
    return _text_sink(target)


@contextmanager
def _text_sink(target: str) -> Iterator[_TextSink]:
    with writing(target) as stream:
        yield _TextSink(stream)


def picture_shape(coding: Coding) -> tuple[int, int]:
    """The data's shape, or else a square, or else one line."""
    side = math.isqrt(coding.units)
    return coding.shape or ((side, side) if side * side == coding.units else (1, coding.units))


def as_cells(values: Array, coding: Coding) -> list[list[int | None]]:
    """Rows in the coding's own values, with None for a missing cell."""
    unknown = np.isnan(values)
    cells = _spelt(np.where(unknown, 0, values), coding).astype(object)
    cells[unknown] = None
    rows: list[list[int | None]] = cells.tolist()
    return rows


def _spelt(values: Array, coding: Coding) -> Array:
    """Bytes where the rows are whole, and floats where NaN is needed."""
    off, on = coding.levels
    spelt: Array = off + (on - off) * np.asarray(values, np.float32)
    return spelt if np.isnan(spelt).any() else spelt.astype(np.int8 if off < 0 else np.uint8)
