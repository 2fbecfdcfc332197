"""Copying a table to another format, with its values as they are."""

import logging
from collections.abc import Iterator
from itertools import chain

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import escape, to_cell
from rbmcli.data import cells, columns
from rbmcli.data.encoding import no_rows
from rbmcli.data.table import Chunk, ReadOptions, Table, quoted
from rbmcli.io.files import writing
from rbmcli.io.readers import Source, open_table
from rbmcli.io.writers import output_format
from rbmcli.io.writers.arrays import SAVERS, array_sink

log = logging.getLogger(__name__)

FORMATS = ("csv", *SAVERS)
_EXACT_INTEGERS = 2**53  # in float64


def convert(source: Source, options: ReadOptions, target: str, format: str | None = None) -> None:
    format = output_format(target, format) or "csv"
    if format not in FORMATS:
        raise RbmError(
            f"Data is converted to {', '.join(FORMATS)}. Choose another -o. `show -o` draws it."
        )
    with open_table(source, options, verbatim=True) as table:
        if (first := next(table.chunks, None)) is None:
            raise no_rows(table.name)
        copy = _Copy(table, options, first)
        if format == "csv":
            copy.write_csv(target)
        else:
            copy.write_array(target, format)


class _Copy:
    def __init__(self, table: Table, options: ReadOptions, first: Chunk) -> None:
        self._table, self._options, self._first = table, options, first
        self._columns = columns.chosen(table, options)
        self._kept = columns.kept(table, options)
        self._header = table.header and [table.header[column] for column in self._columns]

    def write_csv(self, target: str) -> None:
        with writing(target) as stream:
            if self._header and self._table.header:
                names = [*self._header, *(self._table.header[column] for column in self._kept)]
                stream.write((",".join(map(to_cell, names)) + "\n").encode())
            for chunk in self._chunks():
                rows = self._csv_cells(chunk.cells[:, self._columns]).tolist()
                for row, kept in zip(
                    rows, columns.kept_cells(chunk, self._options, self._kept) or [], strict=False
                ):
                    row.extend(map(to_cell, kept))
                stream.write("".join(",".join(row) + "\n" for row in rows).encode())
                stream.flush()

    def write_array(self, target: str, format: str) -> None:
        if fault := self._first_text(self._first):
            log.info("%s is text, so the array holds texts. For numbers, --ignore it.", fault)
        if format == "npy" and self._header:
            log.info("An npy file has no room for the names of columns. HDF5 and npz have.")
        with array_sink(target, format, self._row_shape(), self._header) as sink:
            for chunk in self._chunks():
                values = self._texts(chunk) if fault else self._numbers(chunk)
                sink.add(values, chunk.names, columns.kept_cells(chunk, self._options, self._kept))

    def _chunks(self) -> Iterator[Chunk]:
        dropped = sorted(set(self._table.margins) - set(self._columns))
        for chunk in chain([self._first], self._table.chunks):
            if (filled := ~np.isnan(cells.numbers(chunk.cells[:, dropped], None))).any():
                row, at = np.argwhere(filled)[0]
                raise RbmError(
                    f"{self._table.locate(chunk, row, dropped[at])}: "
                    "a value in a column that was empty and unnamed until here. Give it a name."
                )
            yield chunk

    def _row_shape(self) -> tuple[int, ...]:
        width = len(self._columns)
        shape = self._options.shape or (self._table.shape if width == self._table.width else None)
        if shape and shape[0] * shape[1] != width:
            raise RbmError(f"--shape: rows of {width} values are not {shape[0]}x{shape[1]}.")
        return shape or (width,)

    def _csv_cells(self, block: Array) -> Array:
        """Each distinct value is spelt once."""
        if block.dtype == object:
            spelt = {cell: self._csv_cell(cell) for cell in set(block.flat)}
            return np.array([spelt[cell] for cell in block.flat], object).reshape(block.shape)
        values, places = np.unique(block, return_inverse=True)
        texts = np.array([self._csv_cell(str(value)) for value in values], object)
        result: Array = texts[places].reshape(block.shape)
        return result

    def _csv_cell(self, cell: str) -> str:
        if self._table.alphabet:
            return cell
        text = self._spelling(cell)
        return text if text == "-" else to_cell(text)

    def _spelling(self, cell: str) -> str:
        """The cell as it was, but for decimal commas and the mark of a missing value."""
        if np.isnan(number := cells.number(cell, self._options.missing)):
            return "?"
        if np.isinf(number):
            return cells.text(cell)
        return cell.strip().replace(",", ".").replace("−", "-").removesuffix(".0")

    def _texts(self, chunk: Chunk) -> Array:
        block = chunk.cells[:, self._columns]
        spelt = {cell: escape(self._spelling(str(cell))).encode() for cell in set(block.flat)}
        return np.array([spelt[cell] for cell in block.flat], "S").reshape(block.shape)

    def _first_text(self, chunk: Chunk) -> str | None:
        """The first cell that no float64 holds, with its place."""
        if chunk.cells.dtype != object:
            return None
        block = chunk.cells[:, self._columns]
        if not (texts := {cell for cell in set(block.flat) if self._is_text(cell)}):
            return None
        row, at = next(place for place, cell in np.ndenumerate(block) if cell in texts)
        where = self._table.locate(chunk, row, self._columns[at])
        return f"{where}: {quoted(str(block[row, at]))}"

    def _is_text(self, cell: str) -> bool:
        number = abs(cells.number(cell, self._options.missing))
        return np.isinf(number) or (number >= _EXACT_INTEGERS and cell.strip(" -").isdecimal())

    def _numbers(self, chunk: Chunk) -> Array:
        if fault := self._first_text(chunk):
            raise RbmError(
                f"{fault} is text, but the rows above hold only numbers. "
                "Write CSV, --ignore the column, or name the mark with --missing."
            )
        values = cells.numbers(chunk.cells[:, self._columns], self._options.missing)
        if chunk.cells.dtype == object and (values == np.round(values)).all():
            for kind in (np.int8, np.uint8, np.int32):
                if np.iinfo(kind).min <= values.min() and values.max() <= np.iinfo(kind).max:
                    return values.astype(kind)
        return values
