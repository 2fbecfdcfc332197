"""Reading data: all of it, a batch at a time, or as plain numbers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.group import group
from rbmcli.core.limits import require_memory
from rbmcli.data import columns
from rbmcli.data.coding import Coding
from rbmcli.data.encoding import TableEncoder, finite_cells, no_rows
from rbmcli.data.inferring import Survey
from rbmcli.data.inferring import Typing as Typing
from rbmcli.data.rows import Batch, Rows
from rbmcli.data.spool import Spool, SpooledChunks
from rbmcli.data.table import ReadOptions as ReadOptions
from rbmcli.data.table import Table
from rbmcli.io.files import is_stream, split_array_name
from rbmcli.io.readers import Source as Source
from rbmcli.io.readers import open_table
from rbmcli.io.readers.labels import label_file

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
    names: list[str] = []

    def packed(table: Table, batch: Batch) -> Rows:
        if table.glyphs or table.alphabet:
            names.extend(batch.names or [""] * len(batch.values))
        return Rows.from_array(batch.values)

    def read() -> Dataset:
        with open_table(source, options, coding) as table, Spool() as spool:
            encoder, batches = _encoded(
                source, table, options, coding, typing, allow_missing, spool
            )
            rows = Rows.concatenate(packed(table, batch) for batch in batches)
        return Dataset(encoder.coding(), rows, tuple(names) if any(names) else None)

    return _once_if_piped(read, source, options.labels)


def _once_if_piped(read: Callable[[], Value], *sources: Source | None) -> Value:
    """Every member of a group reads a file for itself, but a pipe reaches only the first."""
    names = (split_array_name(source)[0] for source in sources if isinstance(source, str))
    # The root decides, since its pipe's path may not exist for the others.
    piped = group().broadcast(any(map(is_stream, names)))
    return group().on_root(read) if piped else read()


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
        encoder, batches = _encoded(source, table, options, coding, typing, allow_missing)
        first = next(batches)
        if coding is None:
            encoder.settle()
        yield RowStream(encoder.coding(), encoder.kept_names(), chain([first], batches))


def _encoded(
    source: Source,
    table: Table,
    options: ReadOptions,
    coding: Coding | None,
    typing: Typing | None,
    allow_missing: bool,
    spool: Spool | None = None,
) -> tuple[TableEncoder, Iterator[Batch]]:
    """A coding is inferred from all rows if there is a spool for them, else from the first."""
    labels, own = label_file(source, table, options, coding), coding is None
    if typing and not coding:
        seen = SpooledChunks(spool, table.chunks) if spool else list(islice(table.chunks, 1))
        coding = Survey(table, seen, options).coding(typing)
        coding = replace(coding, label=labels.infer()) if labels else coding
        table = replace(table, chunks=chain(seen, table.chunks))
    encoder = TableEncoder(table, options, coding, allow_missing, own)
    batches, label = encoder.batches(), encoder.coding().label
    return encoder, labels.attach(batches, label) if labels and label else batches


def read_numbers(source: Source) -> Floats:
    """A table of finite numbers. A one-dimensional array is one row."""

    def read() -> Floats:
        with open_table(source, _DEFAULTS, any_numbers=True) as table:
            return table_numbers(table, _DEFAULTS)

    return _once_if_piped(read, source)


def table_numbers(table: Table, options: ReadOptions) -> Floats:
    wanted = columns.chosen(table, options)
    require_memory(16 * table.declared_rows * len(wanted), table.name, "Use a smaller table.")
    parts = [finite_cells(table, chunk, wanted, options.missing) for chunk in table.chunks]
    if not parts:
        raise no_rows(table.name)
    return np.concatenate(parts)
