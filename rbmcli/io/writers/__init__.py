"""Writing results: rows in their own coding, or one number a row."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rbmcli import plots
from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Bits, Spins
from rbmcli.data.spelling import brightness, decode_cells, spelt_blocks
from rbmcli.data.table import quoted
from rbmcli.io.files import is_stream, writing
from rbmcli.io.writers.arrays import SAVERS, ArraySink, array_sink, compact
from rbmcli.io.writers.images import ImageSink, image_sink
from rbmcli.io.writers.text import (
    Kept,
    csv_cells,
    csv_header,
    csv_numbers,
    csv_rows,
    fasta_records,
    glyph_blocks,
)
from rbmcli.plots.output import GridSink, grid_sink

FORMATS = ("csv", "glyphs", "fasta", "images", *SAVERS, *plots.FORMATS)
# None stands for the data's own kind of text.
_SUFFIXES = {".csv": "csv", ".txt": None, ".fasta": "fasta", ".fa": "fasta", ".hdf5": "h5"}
_SUFFIXES |= {f".{name}": name for name in (*SAVERS, *plots.FORMATS)}
_OWN_TEXT = {"table": "csv", "glyphs": "glyphs", "fasta": "fasta"}


class _TextSink:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def send(self, text: bytes) -> None:
        self._stream.write(text)
        self._stream.flush()


class RowWriter:
    def __init__(
        self,
        sink: _TextSink | ArraySink | ImageSink | GridSink,
        coding: Coding,
        format: str,
        kept_names: Sequence[str],
    ) -> None:
        self._sink, self._coding, self._format = sink, coding, format
        self._kept_names = kept_names
        self._written = 0

    def write(
        self, values: Array, names: Sequence[str] | None = None, kept: Kept | None = None
    ) -> None:
        """Add rows of units, with NaN in a missing cell."""
        if len(values) == 0:
            return
        if isinstance(self._sink, ArraySink):
            self._add_arrays(self._sink, values, names, kept)
        elif isinstance(self._sink, ImageSink | GridSink):
            kept = self._captions(values, kept)
            names = ["_".join(cells) for cells in kept] if kept else names
            self._sink.add(brightness(values, self._coding), names)
        else:
            self._sink.send(self._text(values, names, kept))
        self._written += len(values)

    def _add_arrays(
        self, sink: ArraySink, values: Array, names: Sequence[str] | None, kept: Kept | None
    ) -> None:
        if self._coding.is_bits:
            sink.add(_spelt_bits(values, self._coding), names, kept)
            return
        blocks = spelt_blocks(values, self._coding)
        if self._coding.label:
            sink.add_labels(compact([blocks.pop()]))
        sink.add(compact(blocks), names, kept)

    def _text(self, values: Array, names: Sequence[str] | None, kept: Kept | None) -> bytes:
        coding = self._coding
        if self._format == "glyphs":
            pixels = np.round(brightness(values, coding))
            return glyph_blocks(pixels, picture_shape(coding), names, self._captions(values, kept))
        if self._format == "fasta":
            rows = [row[: len(coding.columns)] for row in decode_cells(values, coding)]
            return fasta_records(rows, self._written, names, self._captions(values, kept))
        if len(coding.blocks) == 1 and isinstance(block := coding.blocks[0], Bits | Spins):
            return self._header(kept) + csv_rows(values, block.levels, kept)
        rows = decode_cells(values, coding)
        if (place := _label_place(coding)) is not None:
            rows = [[*row[:place], row[-1], *row[place:-1]] for row in rows]
        return self._header(kept) + csv_cells(rows, kept)

    def _captions(self, values: Array, kept: Kept | None) -> Kept | None:
        """The kept cells, after the label, for formats that have no column for it."""
        if not (label := self._coding.label):
            return kept
        units = values[:, -len(label.categories) :]
        texts = ["" if np.isnan(row[0]) else label.categories[row.argmax()] for row in units]
        return [(text, *(kept[row] if kept else ())) for row, text in enumerate(texts)]

    def _header(self, kept: Kept | None) -> bytes:
        if self._written or not (names := self._coding.names):
            return b""
        label = [self._coding.label.name] if self._coding.label else []
        count = len(kept[0]) if kept else 0
        extra = self._kept_names or [f"kept_{number + 1}" for number in range(count)]
        return csv_header([*names, *label, *extra[:count]])


def _label_place(coding: Coding) -> int | None:
    """Unnamed rows of the original width are read like the original, so its order must hold."""
    is_whole = coding.width == len(coding.columns) + 1
    return coding.label.column if coding.label and is_whole and not coding.names else None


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
    format = output_format(target, format) or _OWN_TEXT[coding.layout]
    if format == "fasta" and coding.layout != "fasta":
        raise RbmError("Only sequences can be written as FASTA. Choose another -o or --to.")
    with _row_sink(target, format, coding) as sink:
        yield RowWriter(sink, coding, format, kept_names)


def _row_sink(
    target: str, format: str, coding: Coding
) -> AbstractContextManager[_TextSink | ArraySink | ImageSink | GridSink]:
    if format == "images":
        return image_sink(target, picture_shape(coding))
    if format in plots.FORMATS:
        brightness(np.zeros((0, coding.units)), coding)  # refuses categories before any work
        return grid_sink(target, format, picture_shape(coding), coding.names)
    return _sink(target, format, coding.shape or (len(coding.columns),), coding.names)


@contextmanager
def value_writer(target: str, format: str | None = None) -> Iterator[ValueWriter]:
    format = output_format(target, format) or "csv"
    if format in ("glyphs", "fasta", "images", *plots.FORMATS):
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
    count = len(coding.columns)
    side = math.isqrt(count)
    return coding.shape or ((side, side) if side * side == count else (1, count))


def _spelt_bits(values: Array, coding: Coding) -> Array:
    """Bytes where the rows are whole, and floats where NaN is needed."""
    off, on = coding.levels
    spelt: Array = off + (on - off) * np.asarray(values, np.float32)
    return spelt if np.isnan(spelt).any() else spelt.astype(np.int8 if off < 0 else np.uint8)
