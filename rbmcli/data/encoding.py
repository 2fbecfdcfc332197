"""From a table's cells to units."""

import shlex
from collections.abc import Iterator

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.data import cells, columns
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Bits, Block
from rbmcli.data.encoders import BadCells, BitEncoder, BlockEncoder, block_encoder
from rbmcli.data.rows import Batch
from rbmcli.data.table import Chunk, ReadOptions, Table, quoted

BATCH_ROWS = 1024
MOST_LABEL_COLUMNS = 10  # with more faulty columns than this, the data itself is not two-valued


class TableEncoder:
    """Turns chunks into batches. Without a coding, the cells must be bits of one spelling.

    `own` says that the coding was inferred from this very table. `columns` and `label_column`
    are where the table has the model's columns. Without the latter, the label's units are NaN.
    """

    def __init__(
        self,
        table: Table,
        options: ReadOptions,
        coding: Coding | None,
        allow_missing: bool,
        own: bool = False,
    ) -> None:
        self._table, self._options, self._given = table, options, coding
        self._allow_missing = allow_missing
        self._bits = BitEncoder()
        self._kept = columns.kept(table, options)
        self.label_column: int | None = None
        if coding is None:
            self.columns = columns.chosen(table, options)
            self._encoders: list[tuple[BlockEncoder, list[int]]] = [(self._bits, self.columns)]
            return
        if own:
            self.columns = list(coding.columns)
            self.label_column = coding.label.column if coding.label else None
        else:
            _check_shape(table, options, coding)
            self.label_column = columns.matched_label(table, options, coding)
            self.columns = columns.matched(table, options, coding, self.label_column)
        rescale = not own and len(coding.column_blocks) == 1
        self._encoders = [
            (block_encoder(block, rescale), self.columns[span])
            for block, span, _ in list(coding.spans())[: len(coding.column_blocks)]
        ]

    def coding(self) -> Coding:
        """The given coding, or the one that fits the rows so far."""
        block = Bits(len(self.columns), self._bits.spellings[0])
        return self._given or table_coding(self._table, self._options, self.columns, (block,))

    def settle(self) -> None:
        """Hold later rows to the spelling that `coding` gives now."""
        del self._bits.spellings[1:]

    def kept_names(self) -> tuple[str, ...]:
        header = self._table.header
        if self._options.keep is not None and not self._kept:
            return (columns.ROW_NAME,)
        return tuple((header and header[c]) or f"column_{c + 1}" for c in self._kept)

    def batches(self) -> Iterator[Batch]:
        # A chunk of categories is many times larger as units, so it is encoded a batch at a time.
        grows = self._given and self._given.units - self._given.label_units != len(self.columns)
        start = 0
        for chunk in self._table.chunks:
            whole = None if grows else self.values(chunk)
            for first in range(0, len(chunk.cells), BATCH_ROWS):
                rows = slice(first, first + BATCH_ROWS)
                part = chunk.take(rows)
                values = self.values(part) if whole is None else whole[rows]
                kept = columns.kept_cells(part, self._options, self._kept)
                yield Batch(start + first, values, part.names, kept)
            start += len(chunk.cells)
        if start == 0:
            raise no_rows(self._table.name)

    def values(self, chunk: Chunk) -> Floats:
        """A chunk's rows as units."""
        _check_margins(self._table, chunk, self.columns, self._options.missing)
        parts = [self._encoded(chunk, *pair, self._allow_missing) for pair in self._encoders]
        if (coding := self._given) and coding.label:
            if self.label_column is None:
                parts.append(np.full((len(chunk.cells), coding.label_units), np.nan, np.float32))
            else:
                label = block_encoder(coding.blocks[-1])
                parts.append(self._encoded(chunk, label, [self.label_column], True))
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def _encoded(self, chunk: Chunk, encode: BlockEncoder, wanted: list[int], gaps: bool) -> Floats:
        try:
            values = encode(picked(chunk, wanted), self._options.missing)
        except BadCells as bad:
            row, position = np.argwhere(bad.where)[0]
            value = cells.text(chunk.cells[row, wanted[position]])
            where = self._table.locate(chunk, row, wanted[position])
            is_bit = isinstance(encode, BitEncoder)
            remedy = f"\n{self._remedy(value, bad.where)}" if is_bit else ""
            raise RbmError(f"{where}: {quoted(value)} {bad.reason}{remedy}") from None
        if not gaps and (unknown := np.isnan(values)).any():
            row, unit = np.argwhere(unknown)[0]
            column = wanted[unit * len(wanted) // values.shape[1]]
            raise RbmError(
                f"{self._table.locate(chunk, row, column)}: the value is missing, "
                "and this command needs whole rows. Fill it in, or remove the row."
            )
        return values

    def _remedy(self, value: str, bad: Array) -> str:
        if value.startswith(("[", "{")):
            return NO_LISTS
        if self._given and not self._given.is_bits:
            return "The column is two-valued. Correct the cell, or name it with --missing."
        faulty = [str(self.columns[unit] + 1) for unit in np.flatnonzero(bad.any(axis=0))]
        if self._table.shape or len(faulty) > MOST_LABEL_COLUMNS or bad.any(axis=0).all():
            return "Only two-valued data is modelled: threshold or recode the values first."
        ignored = ",".join(filter(None, [self._options.ignore, *faulty]))
        return (
            f"Leave out label or identifier columns with --ignore {shlex.quote(ignored)}, "
            "or name a mark for unknown cells with --missing."
        )


NO_LISTS = "JSON and bracketed lists are not read. Write the rows as CSV."


def table_coding(
    table: Table, options: ReadOptions, modelled: list[int], blocks: tuple[Block, ...]
) -> Coding:
    names = tuple(table.header[column] for column in modelled) if table.header else None
    if names == tuple(map(str, range(len(modelled)))):  # pandas' stand-ins for names
        names = None
    shape = picture_size(table, options, modelled)
    layout = "glyphs" if table.glyphs and shape else "fasta" if table.alphabet else "table"
    return Coding(table.width, tuple(modelled), blocks, names, shape, layout)


def picture_size(table: Table, options: ReadOptions, modelled: list[int]) -> tuple[int, int] | None:
    return options.shape or (table.shape if modelled == list(range(table.width)) else None)


def picked(chunk: Chunk, wanted: list[int]) -> Array:
    """The wanted columns, without a copy if they are neighbours."""
    first, stop = wanted[0], wanted[0] + len(wanted)
    return chunk.cells[:, slice(first, stop) if wanted == list(range(first, stop)) else wanted]


def read_cells(table: Table, chunk: Chunk, wanted: list[int], missing: str | None) -> Array:
    """The wanted columns as numbers."""
    _check_margins(table, chunk, wanted, missing)
    return cells.numbers(picked(chunk, wanted), missing)


def finite_cells(
    table: Table, chunk: Chunk, wanted: list[int], missing: str | None, remedy: str = ""
) -> Floats:
    numbers = read_cells(table, chunk, wanted, missing).astype(np.float64)
    if not (finite := np.isfinite(numbers)).all():
        row, position = np.argwhere(~finite)[0]
        value = quoted(cells.text(chunk.cells[row, wanted[position]]))
        where = table.locate(chunk, row, wanted[position])
        raise RbmError(f"{where}: {value} is not a finite number. {remedy}".rstrip())
    return numbers


def joined(table: Table) -> Chunk:
    """All the rows as one chunk."""
    if not (chunks := list(table.chunks)):
        raise no_rows(table.name)
    parts = [chunk.cells for chunk in chunks]
    if any(part.dtype == object for part in parts):  # A text file's may be digits or texts.
        parts = [
            part if part.dtype == object else part.astype(str).astype(object) for part in parts
        ]
    return Chunk(np.concatenate(parts), [place for chunk in chunks for place in chunk.places])


def _check_margins(table: Table, chunk: Chunk, wanted: list[int], missing: str | None) -> None:
    """A column that was dropped as empty must stay empty."""
    for column in set(table.margins).difference(wanted):
        if (filled := ~np.isnan(cells.numbers(chunk.cells[:, [column]], missing))).any():
            raise RbmError(
                f"{table.locate(chunk, int(filled.argmax()), column)}: "
                "a value in a column that was empty and unnamed until here. Check the line."
            )


def no_rows(name: str) -> RbmError:
    return RbmError(f"{name} holds no rows of data.")


def _check_shape(table: Table, options: ReadOptions, coding: Coding) -> None:
    shape = options.shape or table.shape
    if shape and coding.shape and shape != coding.shape:
        raise RbmError(
            f"{table.name} holds {shape[0]}x{shape[1]} pictures, "
            f"but the model's are {coding.shape[0]}x{coding.shape[1]} (height x width)."
        )
