"""Labels that come in an array or a file of their own."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rbmcli.core.errors import RbmError
from rbmcli.data import columns
from rbmcli.data.coding import Coding, Label
from rbmcli.data.column_types import Categories
from rbmcli.data.encoding import TableEncoder, joined
from rbmcli.data.inferring import Survey
from rbmcli.data.rows import Batch
from rbmcli.data.table import Chunk, ReadOptions, Table
from rbmcli.io.files import is_regular, split_array_name
from rbmcli.io.readers import Source, open_table

_ARRAY_SUFFIXES = (".h5", ".hdf5", ".npz")


class LabelFile:
    """One label a row, held whole: they are small beside the rows."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        # --no-header holds here too, but data with a header often come with bare labels.
        header = False if options.header is False else None
        self._options = ReadOptions(
            missing=options.missing, encoding=options.encoding, header=header
        )
        with open_table(source, self._options, any_numbers=True) as table:
            self._table, self._chunk = _one_column(table)

    def infer(self) -> Label:
        return replace(Survey(self._table, [self._chunk], self._options).label(0), column=None)

    def attach(self, batches: Iterator[Batch], label: Label) -> Iterator[Batch]:
        coding = Coding(1, (0,), (Categories(1, label.categories),))
        encoder = TableEncoder(self._table, self._options, coding, allow_missing=True, own=True)
        count, rows = len(self._chunk.cells), 0
        for batch in batches:
            rows = batch.start + len(batch.values)
            if rows > count:
                rows += sum(len(later.values) for later in batches)
                break
            units = encoder.values(self._chunk.take(slice(batch.start, rows)))
            batch.values[:, -len(label.categories) :] = units
            yield batch
        if rows != count:
            raise RbmError(
                f"{self._table.name} holds {count} labels for {rows} rows. Give one a row, "
                "with ? for an unknown one, since empty lines are skipped."
            )


def label_file(
    source: Source, table: Table, options: ReadOptions, coding: Coding | None
) -> LabelFile | None:
    """What --labels names if that is no column, or the `labels` written beside `samples`."""
    if options.labels is not None:
        if coding and not coding.label:
            raise RbmError("The model has no label. Drop --labels, or train with it.")
        is_column = columns.label_column(table, options) is not None
        return None if is_column else LabelFile(options.labels, options)
    if not coding or not coding.label or columns.matched_label(table, options, coding) is not None:
        return None
    if isinstance(source, str | Path):
        path, array = split_array_name(source)
        if array in (None, "samples") and path.endswith(_ARRAY_SUFFIXES) and is_regular(path):
            try:
                return LabelFile(f"{path}:labels", options)
            except RbmError:
                return None
    return None


def _one_column(table: Table) -> tuple[Table, Chunk]:
    whole, first = joined(table), int(table.indexed)
    cells, places = whole.cells[:, first:], whole.places
    header = table.header and table.header[first:]
    if len(cells) == 1:  # a one-dimensional array
        cells, places, header = cells.T, list(range(1, cells.size + 1)), None
    elif cells.shape[1] > 1 and ((cells == 0) | (cells == 1)).all() and (cells.sum(1) == 1).all():
        cells, header = cells.argmax(axis=1)[:, None], None
    if cells.shape[1] != 1:
        raise RbmError(f"{table.name} has {cells.shape[1]} columns. Labels are one column.")
    return Table(table.name, 1, iter(()), table.place, header), Chunk(cells, places)
