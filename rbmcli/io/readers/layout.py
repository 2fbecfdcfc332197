"""Telling a text table's title, header, index column and rows apart, from its first lines."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rbmcli.core.column_types import SPELLINGS
from rbmcli.io import cells
from rbmcli.io.decoding import no_rows
from rbmcli.io.readers.dialect import BARE, SPACES, Record, usual_width
from rbmcli.io.table import Request, quoted
from rbmcli.io.text_safety import from_cell

log = logging.getLogger(__name__)

_LEVELS = {level for levels in SPELLINGS for level in levels}
_INDEX_NAMES = ("", "Unnamed: 0")


@dataclass(frozen=True)
class Layout:
    width: int
    first_line: int  # of the rows
    header: tuple[str, ...] | None
    indexed: bool
    margins: tuple[int, ...]


def is_comment(record: Record, width: int) -> bool:
    """A line that starts with #, unless it is a full row such as "#12,0,1"."""
    text = record.text.lstrip()
    if text.startswith("```"):  # a Markdown fence around a pasted table
        return True
    return text.startswith("#") and (len(record.cells) != width or text[1:2] in ("", " ", "\t"))


def find_layout(records: list[Record], delimiter: str, request: Request) -> Layout:
    rows = [record for record in records if not record.text.lstrip().startswith("# ")]
    judge = _Judge(request, delimiter)
    if not (body := [row for row in rows if judge.looks_like_data(row)] or rows):
        raise no_rows(request.name)
    width = usual_width(body)
    rows = [row for row in rows if not is_comment(row, width)]
    header, rows = judge.split_preamble(rows, width)
    if not rows:
        raise no_rows(request.name)
    body = [row for row in rows if len(row.cells) == width]
    indexed = header is not None and header[0] in _INDEX_NAMES and _labels_rows(body)
    margins = _margins(header, body, width)
    if margins and header is None and request.coding is None:
        log.info("%s: column %d is empty, and is left out.", request.name, margins[0] + 1)
    if header and _is_counting([name for name in header if name not in _INDEX_NAMES]):
        header = None
    return Layout(width, rows[0].line, header, indexed, margins)


class _Judge:
    def __init__(self, request: Request, delimiter: str) -> None:
        self._request, self._delimiter = request, delimiter
        self._missing = request.options.missing
        self._stored = set(request.coding.names or ()) if request.coding else set()

    def looks_like_data(self, row: Record) -> bool:
        return 2 * sum(map(self._is_value, row.cells)) >= len(row.cells)

    def split_preamble(
        self, rows: list[Record], width: int
    ) -> tuple[tuple[str, ...] | None, list[Record]]:
        """The header, if there is one, and the rows after it."""
        for position, row in enumerate(rows):
            rest = [other for other in rows[position + 1 :] if len(other.cells) == width]
            names = tuple(map(from_cell, row.cells))
            if len(names) == width - 1 and self._lacks_index_name(row, rest):
                return ("", *names), rows[position + 1 :]
            if len(names) == width and rest and self._has_units_below(row, rest[0]):
                self._note(rows[position + 1], "units")
                return names, rows[position + 2 :]
            if self._is_title(row, rest, width):
                self._note(row, "a title")
            elif len(names) == width and self._is_header(names, rest):
                return names, rows[position + 1 :]
            else:
                return None, rows[position:]
        return None, []

    def _note(self, row: Record, role: str) -> None:
        name = self._request.name
        log.info("%s: line %d is skipped as %s: %s", name, row.line, role, quoted(row.text))

    def _has_units_below(self, row: Record, below: Record) -> bool:
        """Names over a line such as "-,-,-" or "(y/n),(y/n)"."""
        units = [cell.strip() for cell in below.cells if cell.strip()]
        return (
            all(map(cells.is_text, [*row.cells[1:], *units]))
            and len(set(row.cells)) == len(row.cells) > 1
            and all(unit == "-" or unit[0] in "([" for unit in units)
        )

    def _lacks_index_name(self, row: Record, rest: list[Record]) -> bool:
        """R's write.table names every column but the first."""
        return (
            bool(rest)
            and all(cells.is_text(cell) for cell in row.cells)
            and len(row.cells) > 1
            and _labels_rows(rest)
            and all(map(self._is_bit, rest[0].cells[1:]))
            and self._delimiter != BARE
        )

    def _is_title(self, row: Record, rest: list[Record], width: int) -> bool:
        if self._delimiter == BARE:
            return not self.looks_like_data(row)
        filled = [cell for cell in row.cells if cell.strip()]
        if not rest or not cells.is_text(filled[0], self._missing):
            return False
        if len(row.cells) != width:
            if self._is_ragged_header(row, rest[0]):
                return False
            allowed = len(filled) // 3 if self._delimiter == SPACES else 0  # "Survey wave 1"
            return sum(map(self._is_value, filled)) <= allowed
        following = tuple(map(from_cell, rest[0].cells))
        if len(filled) == 1 and row.cells[0].strip() and width > 1:  # padded by a spreadsheet
            return self._request.coding is None or self._is_header(following, rest[1:])
        # The lower of two lines of words is the header, where the rows below hold numbers.
        words = not any(map(self._is_value, [*filled, *following]))
        return words and any(map(self.looks_like_data, rest))

    def _is_ragged_header(self, row: Record, below: Record) -> bool:
        """Names right above the rows, one too many or too few: skipping them would hide a fault."""
        return (
            self._delimiter != SPACES
            and below.line == row.line + 1
            and len(row.cells) > 1
            and abs(len(row.cells) - len(below.cells)) == 1
            and all(map(cells.is_text, row.cells))
            and self.looks_like_data(below)
        )

    def _is_header(self, names: tuple[str, ...], rest: list[Record]) -> bool:
        if self._delimiter == BARE:
            return False
        if self._stored and self._stored <= set(names):
            return True
        if names[0] in _INDEX_NAMES and _is_counting(names[1:]) and rest and _labels_rows(rest):
            return True
        judged = [names[column] for column in self._value_columns(rest) or range(len(names))]
        judged = [name for name in judged if not math.isnan(cells.number(name, self._missing))]
        values = [name for name in judged if not cells.is_text(name)]
        if all(name.lower() in cells.WORDS for name in values):  # a column may be called "No"
            return 2 * len(values) < len(judged)
        return bool(rest) and self._are_numbered(values, len(judged) > len(values), rest)

    def _are_numbered(self, values: list[str], has_text: bool, rest: list[Record]) -> bool:
        """Whether numbers are names (0,1,2,... or positions) rather than a faulty row of bits."""
        if self._request.any_numbers or not all(map(str.isdecimal, values)):
            return False
        numbers = [int(value) for value in values]
        if len(set(numbers)) < len(numbers) or set(numbers) <= _LEVELS:
            return False
        rising = all(left < right for left, right in pairwise(numbers))
        plausible = rising if _LEVELS & set(numbers) else len(numbers) > 1 or has_text
        return plausible and bool(self._value_columns(rest))

    def _value_columns(self, rows: list[Record]) -> list[int]:
        columns = zip(*(row.cells for row in rows[:20]), strict=True)
        return [
            position
            for position, column in enumerate(columns)
            if 2 * sum(map(self._is_value, column)) > len(column)
        ]

    def _is_value(self, cell: str) -> bool:
        if self._request.any_numbers:
            return not cells.is_text(cell, self._missing)
        return self._is_bit(cell)

    def _is_bit(self, cell: str) -> bool:
        value = cells.number(cell, self._missing)
        return value in _LEVELS or (math.isnan(value) and bool(cell.strip()))


def _labels_rows(rows: list[Record]) -> bool:
    """Whether the first column could be an index: it counts from 0, or holds more than bits."""
    labels = [row.cells[0].strip() for row in rows]
    values = [cells.number(label) for label in labels]
    if all(value in _LEVELS or math.isnan(value) for value in values):
        return _is_counting(labels)
    return all(cells.is_text(label) or label.isdecimal() for label in labels)


def _is_counting(texts: Sequence[str]) -> bool:
    return all(text.strip() == str(count) for count, text in enumerate(texts))


def _margins(header: tuple[str, ...] | None, rows: list[Record], width: int) -> tuple[int, ...]:
    def is_empty(column: int) -> bool:
        return not (header and header[column]) and not any(r.cells[column].strip() for r in rows)

    left = next((column for column in range(width) if not is_empty(column)), 0)
    right = next((column for column in reversed(range(width)) if not is_empty(column)), width)
    return (*range(left), *range(right + 1, width))
