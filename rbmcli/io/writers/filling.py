"""A table written back as it came, with values in its missing cells."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.data import cells
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Bits, Greys, Spins
from rbmcli.data.encoding import TableEncoder
from rbmcli.data.rows import Batch
from rbmcli.data.spelling import decode_cells
from rbmcli.data.table import Chunk, ReadOptions, Table, quoted
from rbmcli.io.readers import Source, open_table
from rbmcli.io.readers.labels import LabelFile, label_file

_WORD_PAIRS = [
    (case(off), case(on))
    for off, on in (("no", "yes"), ("false", "true"))
    for case in (str.lower, str.title, str.upper)
]
_PAIR_OF = {word: pair for pair in _WORD_PAIRS for word in pair}


class IncompleteTable:
    """Iterate once for batches with gaps. Hand each back filled before taking the next."""

    def __init__(
        self, table: Table, options: ReadOptions, coding: Coding, labels: LabelFile | None
    ) -> None:
        self.table, self._missing, self.coding = table, options.missing, coding
        self._chunk, self._chunk_start = Chunk(np.empty((0, table.width)), ()), 0
        decoder = TableEncoder(replace(table, chunks=self._remembered()), options, coding, True)
        self.kept_names, self._batches = decoder.kept_names(), decoder.batches()
        if labels and coding.label:
            self._batches = labels.attach(self._batches, coding.label)
        label = [] if decoder.label_column is None else [decoder.label_column]
        self._columns = decoder.columns + label
        self._spellings = [
            (_FileLevels(block), columns, units)
            for block, columns, units in coding.spans()
            if isinstance(block, Bits | Spins | Greys)
        ]

    def __iter__(self) -> Iterator[Batch]:
        return self._batches

    def values(self, filled: Batch) -> list[list[Any]]:
        """Every column as JSON values: a number where the cell is one, and else its text."""
        return [list(map(_json_value, row)) for row in self.texts(filled).tolist()]

    def array(self, filled: Batch) -> Array:
        """Every column: as numbers if the table is of numbers, and else as texts."""
        return self.texts(filled) if self._chunk.cells.dtype == object else self.numbers(filled)

    def _remembered(self) -> Iterator[Chunk]:
        for chunk in self.table.chunks:
            self._chunk, self._chunk_start = chunk, self._chunk_start + len(self._chunk.cells)
            yield chunk

    def _raw(self, batch: Batch) -> Array:
        first = batch.start - self._chunk_start
        return self._chunk.cells[first : first + len(batch.values)]

    def texts(self, filled: Batch) -> Array:
        raw = self._raw(filled)
        texts = cells.mapped(cells.text, raw)
        modelled = raw[:, self._columns]
        numbers = cells.numbers(modelled, self._missing)
        answers = np.array(decode_cells(filled.values, self.coding), object)
        for spelling, columns, units in self._spellings:
            spelling.learn(modelled[:, columns], numbers[:, columns])
            spelling.respell(answers[:, columns], filled.values[:, units])
        row, position = np.nonzero(np.isnan(numbers))
        texts[row, np.array(self._columns)[position]] = list(
            map(cells.text, answers[row, position])
        )
        return texts

    def numbers(self, filled: Batch) -> Array:
        texts = self.texts(filled)
        numbers = cells.numbers(texts, None)
        if (words := numbers == cells.NOT_A_NUMBER).any():
            row, column = np.argwhere(words)[0]
            where = self.table.locate(self._chunk, filled.start - self._chunk_start + row, column)
            raise RbmError(
                f"{where}: an array cannot hold {quoted(texts[row, column])}. Write CSV."
            )
        if (kind := self._chunk.cells.dtype).kind == "f":
            numbers = numbers.astype(np.result_type(kind, np.float32))
        return numbers.reshape(len(numbers), *self.table.shape or (-1,))


class _FileLevels:
    """A file may spell bits and greys otherwise than the model does. Filled cells must match it."""

    def __init__(self, block: Bits | Spins | Greys) -> None:
        self._block = block
        self._seen: set[float] = set()
        self._words: dict[int, tuple[str, str]] = {}
        self._highest = 0.0

    def learn(self, raw: Array, numbers: Array) -> None:
        self._highest = float(np.fmax.reduce(numbers, axis=None, initial=self._highest))
        self._seen |= {level for level in (-1, 0) if (numbers == level).any()}
        if raw.dtype == object:
            firsts = raw[np.isnan(numbers).argmin(axis=0), range(raw.shape[1])]
            found = {n: _PAIR_OF.get(cell.strip()) for n, cell in enumerate(firsts)}
            self._words = {n: pair for n, pair in found.items() if pair} | self._words

    def respell(self, answers: Array, values: Floats) -> None:
        if isinstance(self._block, Greys):
            if 0 < self._highest <= 1 < self._block.top:
                answers[:] = values.astype(np.float64).round(4)
            return
        off, on = self._block.levels
        off = -1 if -1 in self._seen else 0 if self._seen or self._highest > 1 else off
        on = int(self._highest) or (1 if off < 0 else on)
        answers[:] = np.where(values > 0, on, off)
        for column, (no, yes) in self._words.items():
            answers[:, column] = np.where(values[:, column] > 0, yes, no)


@contextmanager
def open_incomplete(
    source: Source, options: ReadOptions, coding: Coding
) -> Iterator[IncompleteTable]:
    with open_table(source, options, coding) as table:
        yield IncompleteTable(table, options, coding, label_file(source, table, options, coding))


def _json_value(text: str) -> Any:
    """Only a number that would be printed back the same, so that 007 stays an identifier."""
    number = cells.number(text)
    if not np.isfinite(number) or cells.text(number) != text:
        return text
    return int(number) if number.is_integer() else number
