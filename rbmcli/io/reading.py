"""Reading data: all of it, a batch at a time, or as plain numbers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.group import group
from rbmcli.core.limits import require_memory
from rbmcli.data import cells, columns
from rbmcli.data.coding import Coding
from rbmcli.data.encoders import encode_cell
from rbmcli.data.encoding import TableEncoder, no_rows, read_cells
from rbmcli.data.inferring import Survey, Typing
from rbmcli.data.rows import Batch, Rows
from rbmcli.data.spelling import decode_cells
from rbmcli.data.spool import Spool, SpooledChunks
from rbmcli.data.table import Chunk, ReadOptions, Table, quoted
from rbmcli.io.files import is_stream, split_array_name
from rbmcli.io.readers import Source, open_table
from rbmcli.io.readers.labels import LabelFile, label_file

__all__ = [
    "Dataset",
    "ReadOptions",
    "RowStream",
    "Source",
    "Typing",
    "decode_cells",
    "encode_cell",
    "read_dataset",
    "read_numbers",
    "stream_rows",
    "table_numbers",
]

_DEFAULTS = ReadOptions()
Value = TypeVar("Value")


@dataclass(frozen=True)
class Dataset:
    coding: Coding
    rows: Rows
    names: tuple[str, ...] | None = None  # of glyphs or sequences; "" for one that has none


@dataclass(frozen=True)
class RowStream:
    """Batches, to be iterated over once."""

    coding: Coding
    kept_names: tuple[str, ...]  # headings for Batch.kept
    batches: Iterator[Batch]

    def __iter__(self) -> Iterator[Batch]:
        return self.batches


def read_dataset(
    source: Source,
    options: ReadOptions = _DEFAULTS,
    *,
    coding: Coding | None = None,
    typing: Typing | None = None,
    allow_missing: bool = False,
) -> Dataset:
    """Every row, packed. Without a coding, one is inferred from all: bits, unless `typing`."""
    return _once_if_piped(
        lambda: _dataset(source, options, coding, typing, allow_missing), source, options.labels
    )


def _once_if_piped(read: Callable[[], Value], *sources: Source | None) -> Value:
    """Every member of a group reads a file for itself, but a pipe reaches only the first."""
    names = (split_array_name(source)[0] for source in sources if isinstance(source, str))
    # The root decides, since its pipe's path may not exist for the others.
    piped = group().broadcast(any(map(is_stream, names)))
    return group().on_root(read) if piped else read()


def _dataset(
    source: Source,
    options: ReadOptions,
    coding: Coding | None,
    typing: Typing | None,
    allow_missing: bool,
) -> Dataset:
    names: list[str] = []

    def packed(batch: Batch) -> Rows:
        if table.glyphs or table.alphabet:
            names.extend(batch.names or [""] * len(batch.values))
        return Rows.from_array(batch.values)

    with open_table(source, options, coding) as table, Spool() as spool:
        labels = label_file(source, table, options, coding)
        if own := typing is not None and coding is None:
            chunks = SpooledChunks(spool, table.chunks)
            coding = _inferred(Survey(table, chunks, options), typing, labels)
            table = replace(table, chunks=iter(chunks))
        encoder = TableEncoder(table, options, coding, allow_missing, own)
        rows = Rows.concatenate(map(packed, _labelled(encoder, labels)))
    return Dataset(encoder.coding(), rows, tuple(names) if any(names) else None)


@contextmanager
def stream_rows(
    source: Source,
    options: ReadOptions = _DEFAULTS,
    *,
    coding: Coding | None = None,
    typing: Typing | None = None,
    allow_missing: bool = False,
) -> Iterator[RowStream]:
    """Rows as they arrive, in bounded memory. Without a coding, the first rows decide it."""
    with open_table(source, options, coding) as table:
        labels = label_file(source, table, options, coding)
        if own := typing is not None and coding is None:
            prefix = list(islice(table.chunks, 1))
            coding = _inferred(Survey(table, prefix, options), typing, labels)
            table = replace(table, chunks=chain(prefix, table.chunks))
        encoder = TableEncoder(table, options, coding, allow_missing, own)
        batches = _labelled(encoder, labels)
        first = next(batches)
        if coding is None:
            encoder.settle()
        yield RowStream(encoder.coding(), encoder.kept_names(), chain([first], batches))


def _inferred(survey: Survey, typing: Typing | None, labels: LabelFile | None) -> Coding:
    coding = survey.coding(typing or Typing())
    return replace(coding, label=labels.infer()) if labels else coding


def _labelled(encoder: TableEncoder, labels: LabelFile | None) -> Iterator[Batch]:
    label = encoder.coding().label
    return labels.attach(encoder.batches(), label) if labels and label else encoder.batches()


def read_numbers(source: Source, options: ReadOptions = _DEFAULTS) -> Floats:
    """A table of finite numbers. A one-dimensional array is one row."""

    def read() -> Floats:
        with open_table(source, options, any_numbers=True) as table:
            return table_numbers(table, options)

    return _once_if_piped(read, source)


def table_numbers(table: Table, options: ReadOptions) -> Floats:
    wanted = columns.chosen(table, options)
    require_memory(16 * table.declared_rows * len(wanted), table.name, "Use a smaller table.")
    parts = [_finite(table, chunk, wanted, options) for chunk in table.chunks]
    if not parts:
        raise no_rows(table.name)
    return np.concatenate(parts)


def _finite(table: Table, chunk: Chunk, wanted: list[int], options: ReadOptions) -> Floats:
    numbers = read_cells(table, chunk, wanted, options.missing).astype(np.float64)
    if not (finite := np.isfinite(numbers)).all():
        row, position = np.argwhere(~finite)[0]
        value = quoted(cells.text(chunk.cells[row, wanted[position]]))
        where = table.locate(chunk, row, wanted[position])
        raise RbmError(f"{where}: {value} is not a finite number.")
    return numbers
