"""From a table's cells to bits."""

import shlex
from collections.abc import Iterator

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.coding import Coding
from rbmcli.core.column_types import SPELLINGS, Bits, Levels
from rbmcli.core.errors import RbmError
from rbmcli.core.rows import Batch
from rbmcli.io import cells, columns
from rbmcli.io.table import Chunk, ReadOptions, Table, quoted

BATCH_ROWS = 1024
MOST_LABEL_COLUMNS = 10  # with more faulty columns than this, the data itself is not two-valued


class Decoder:
    """Turns chunks into batches, narrowing down the spelling as values turn up."""

    def __init__(
        self, table: Table, options: ReadOptions, coding: Coding | None, allow_missing: bool
    ) -> None:
        self._table, self._options, self._given = table, options, coding
        self._allow_missing = allow_missing
        self._spellings: list[Levels] = list(SPELLINGS)
        self._kept = columns.kept(table, options)
        if coding:
            _check_shape(table, options, coding)
            self._columns = columns.matched(table, options, coding)
        else:
            self._columns = columns.chosen(table, options)

    def coding(self) -> Coding:
        """The given coding, or the one that fits the rows so far."""
        if self._given:
            return self._given
        table, modelled = self._table, tuple(self._columns)
        names = tuple(table.header[column] for column in modelled) if table.header else None
        if names == tuple(map(str, range(len(modelled)))):  # pandas' stand-ins for names
            names = None
        whole = modelled == tuple(range(table.width))
        shape = self._options.shape or (table.shape if whole else None)
        glyphs = table.glyphs and shape is not None
        return Coding(
            table.width,
            modelled,
            (Bits(len(modelled), self._spellings[0]),),
            names,
            shape,
            "glyphs" if glyphs else "table",
        )

    def settle(self) -> None:
        """Hold later rows to the spelling that `coding` gives now."""
        del self._spellings[1:]

    def kept_names(self) -> tuple[str, ...]:
        header = self._table.header
        if self._options.keep is not None and not self._kept:
            return (columns.GLYPH_NAME,)
        return tuple((header and header[c]) or f"column_{c + 1}" for c in self._kept)

    def batches(self) -> Iterator[Batch]:
        start = 0
        for chunk in self._table.chunks:
            numbers = read_cells(self._table, chunk, self._columns, self._options.missing)
            values, kept = self._bits(chunk, numbers), self._kept_cells(chunk)
            for first in range(0, len(values), BATCH_ROWS):
                part = slice(first, first + BATCH_ROWS)
                names = chunk.names and chunk.names[part]
                yield Batch(start + first, values[part], names, kept and kept[part])
            start += len(values)
        if start == 0:
            raise no_rows(self._table.name)

    def _kept_cells(self, chunk: Chunk) -> list[tuple[str, ...]] | None:
        if self._options.keep is None:
            return None
        if not self._kept:
            return [(name,) for name in chunk.names or [""] * len(chunk.cells)]
        return [tuple(map(cells.text, row)) for row in chunk.cells[:, self._kept]]

    def _bits(self, chunk: Chunk, numbers: Array) -> Floats:
        unknown = np.isnan(numbers)
        self._narrow(chunk, numbers, unknown)
        if unknown.any() and not self._allow_missing:
            row, unit = np.argwhere(unknown)[0]
            raise RbmError(
                f"{self._table.locate(chunk, row, self._columns[unit])}: the value is missing, "
                "and this command needs whole rows. Fill it in, or remove the row."
            )
        values: Floats = (numbers > 0).astype(np.float32, order="C")
        values[unknown] = np.nan
        return values

    def _narrow(self, chunk: Chunk, numbers: Array, unknown: Array) -> None:
        fits = {
            (off, on): (numbers == off) | (numbers == on) | unknown for off, on in self._spellings
        }
        self._spellings = [levels for levels, fit in fits.items() if fit.all()]
        if not self._spellings:
            levels = max(fits, key=lambda levels: int(fits[levels].sum()))
            raise self._not_a_bit(chunk, ~fits[levels], levels)

    def _not_a_bit(self, chunk: Chunk, misfits: Array, levels: Levels) -> RbmError:
        row, unit = np.argwhere(misfits)[0]
        column = self._columns[unit]
        value = cells.text(chunk.cells[row, column])
        return RbmError(
            f"{self._table.locate(chunk, row, column)}: {quoted(value)} "
            f"is neither {levels[0]} nor {levels[1]}.\n{self._remedy(value, misfits)}"
        )

    def _remedy(self, value: str, misfits: Array) -> str:
        if value.startswith(("[", "{")):
            return "JSON and bracketed lists are not read. Write the rows as CSV."
        faulty = [str(self._columns[unit] + 1) for unit in np.flatnonzero(misfits.any(axis=0))]
        if self._table.shape or len(faulty) > MOST_LABEL_COLUMNS or misfits.any(axis=0).all():
            return "Only two-valued data is modelled: threshold or recode the values first."
        ignored = ",".join(filter(None, [self._options.ignore, *faulty]))
        return (
            f"Leave out label or identifier columns with --ignore {shlex.quote(ignored)}, "
            "or name a mark for unknown cells with --missing."
        )


def read_cells(table: Table, chunk: Chunk, wanted: list[int], missing: str | None) -> Array:
    """The wanted columns as numbers. A column that was dropped as empty must stay empty."""
    for column in set(table.margins).difference(wanted):
        if (filled := ~np.isnan(cells.numbers(chunk.cells[:, [column]], missing))).any():
            raise RbmError(
                f"{table.locate(chunk, int(filled.argmax()), column)}: "
                "a value in a column that was empty and unnamed until here. Check the line."
            )
    whole = wanted == list(range(table.width))
    return cells.numbers(chunk.cells if whole else chunk.cells[:, wanted], missing)


def no_rows(name: str) -> RbmError:
    return RbmError(f"{name} holds no rows of data.")


def _check_shape(table: Table, options: ReadOptions, coding: Coding) -> None:
    shape = options.shape or table.shape
    if shape and coding.shape and shape != coding.shape:
        raise RbmError(
            f"{table.name} holds {shape[0]}x{shape[1]} pictures, "
            f"but the model's are {coding.shape[0]}x{coding.shape[1]} (height x width)."
        )
