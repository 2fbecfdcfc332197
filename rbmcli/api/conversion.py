"""Copying a table to another format, with its values as they are."""

import logging
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import escape
from rbmcli.data import cells, columns
from rbmcli.data.encoding import no_rows
from rbmcli.data.table import Chunk, ReadOptions, Table, quoted
from rbmcli.io.files import check_output
from rbmcli.io.readers import open_table
from rbmcli.io.writers import Writer, formats_of, output_format
from rbmcli.io.writers.cells import VerbatimCells
from rbmcli.io.writers.records import gap_or_cell

log = logging.getLogger(__name__)

FORMATS = formats_of("table", "array")
_EXACT_INTEGERS = 2**53  # in float64


def convert(data: str, output: str, to: str | None, force: bool, **reading: Any) -> None:
    check_output(output, inputs=[data], force=force)
    format, options = output_format(output, to) or "csv", ReadOptions(**reading)
    if format not in FORMATS:
        raise RbmError(
            f"Data is converted to {', '.join(FORMATS)}. Choose another -o. `show -o` draws it."
        )
    with open_table(data, options, verbatim=True) as table:
        if (first := next(table.chunks, None)) is None:
            raise no_rows(table.name)
        _Copy(table, options, first).write(output, format)


class _Copy:
    def __init__(self, table: Table, options: ReadOptions, first: Chunk) -> None:
        self._table, self._options, self._first = table, options, first
        self._columns = columns.chosen(table, options)
        self._kept = columns.kept(table, options)

    def write(self, target: str, format: str) -> None:
        names = self._table.header
        header = names and [names[column] for column in self._columns]
        content = VerbatimCells(header, [names[column] for column in self._kept] if names else ())
        spell = self._csv_cells
        if format != "csv":
            if fault := self._first_text(self._first):
                log.info("%s is text, so the array holds texts. For numbers, --ignore it.", fault)
            if format == "npy" and header:
                log.info("An npy file has no room for the names of columns. HDF5 and npz have.")
            spell, content.row_shape = self._texts if fault else self._numbers, self._row_shape()
        with Writer(target, content, format) as writer:
            for chunk in self._chunks():
                kept = columns.kept_cells(chunk, self._options, self._kept)
                writer.write(spell(chunk), chunk.names, kept)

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

    def _csv_cells(self, chunk: Chunk) -> Array:
        spell = str if self._table.alphabet else lambda cell: gap_or_cell(self._spelling(str(cell)))
        return cells.mapped(spell, chunk.cells[:, self._columns])

    def _spelling(self, cell: str) -> str:
        """The cell as it was, but for decimal commas and the mark of a missing value."""
        if np.isnan(number := cells.number(cell, self._options.missing)):
            return "?"
        if np.isinf(number):
            return cells.text(cell)
        return cell.strip().replace(",", ".").replace("−", "-").removesuffix(".0")

    def _texts(self, chunk: Chunk) -> Array:
        block = chunk.cells[:, self._columns]
        return cells.mapped(lambda c: escape(self._spelling(str(c))).encode(), block).astype("S")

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
