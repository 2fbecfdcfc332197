"""Telling a text table's title, header, index column and rows apart, from its first lines."""

import logging
import re

from rbmcli.core.text_safety import from_cell
from rbmcli.data import cells
from rbmcli.data.encoding import no_rows
from rbmcli.data.table import ReadContext, Table, quoted
from rbmcli.io.readers.dialect import BARE, SPACES, Record, usual_width
from rbmcli.io.readers.header import (
    INDEX_NAMES,
    LEVELS,
    holds_stored_names,
    is_counting,
    judge,
    labels_rows,
)

log = logging.getLogger(__name__)

Header = tuple[str, ...] | None
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def is_comment(record: Record, width: int) -> bool:
    """A line that starts with #, unless it is a full row such as "#12,0,1"."""
    text = record.text.lstrip()
    if text.startswith("```"):  # a Markdown fence around a pasted table
        return True
    return text.startswith("#") and (len(record.cells) != width or text[1:2] in ("", " ", "\t"))


def find_layout(records: list[Record], delimiter: str, context: ReadContext) -> tuple[Table, int]:
    """The table, as yet without chunks, and the line where its rows start."""
    if not (rows := [row for row in records if not row.is_empty]):
        raise no_rows(context.name)
    width = usual_width([row for row in rows if not is_comment(row, -1)] or rows)
    rows = [row for row in rows if not is_comment(row, width)]
    header, body = _Preamble(context, delimiter, width).split(rows)
    if not body:
        raise no_rows(context.name)
    above = max((row.line for row in rows if row.line < body[0].line), default=0)
    first_line = next(r.line for r in records if r.line > above and (r.is_empty or r is body[0]))
    body = [row for row in body if len(row.cells) == width]
    indexed = header is not None and header[0] in INDEX_NAMES and labels_rows(body)
    margins = _margins(header, body, width)
    if margins and header is None and context.coding is None:
        log.info("%s: column %d is empty, and is left out.", context.name, margins[0] + 1)
    if header and is_counting([name for name in header if name not in INDEX_NAMES]):
        header = None
    _warn_of_thousands(body, context)
    table = Table(context.name, width, iter(()), "line", header, indexed=indexed, margins=margins)
    return table, first_line


class _Preamble:
    """The lines above the rows."""

    def __init__(self, context: ReadContext, delimiter: str, width: int) -> None:
        self._context, self._delimiter, self._width = context, delimiter, width

    def split(self, rows: list[Record]) -> tuple[Header, list[Record]]:
        """The header, if there is one, and the rows after it."""
        for position, row in enumerate(rows):
            after = rows[position + 1 :]
            rest = [other for other in after if len(other.cells) == self._width]
            names = tuple(map(from_cell, row.cells))
            if self._lacks_index_name(row, rest):
                return ("", *names), after
            if rest and self._has_units_below(row, rest[0]):
                self._note(after[0], "units")
                return names, after[1:]
            if not self._is_title(row, rest):
                return (names, after) if self._is_header(row, rest) else (None, rows[position:])
            self._note(row, "a title")
        return None, []

    def _note(self, row: Record, role: str) -> None:
        name = self._context.name
        log.info("%s: line %d is skipped as %s: %s", name, row.line, role, quoted(row.text))

    def _is_header(self, row: Record, rest: list[Record]) -> bool:
        if self._delimiter == BARE or len(row.cells) != self._width:
            return False
        if self._context.options.header is not None:
            return self._context.options.header
        is_header, sure = judge(row, rest, self._context)
        if not sure:
            role, option = ("the header", "--no-header") if is_header else ("a row", "--header")
            log.warning(
                "%s: line %d could be names or values, and is read as %s. If not, pass %s.",
                *(self._context.name, row.line, role, option),
            )
        return is_header

    def _has_units_below(self, row: Record, below: Record) -> bool:
        """Names over a line such as "-,-,-" or "(y/n),(cm)"."""
        units = [cell.strip() for cell in below.cells if cell.strip()]
        return (
            self._context.options.header is not False
            and all(map(cells.is_text, [*row.cells[1:], *units]))
            and all(len(cell) > 1 or cell.islower() for cell in row.cells[1:])  # not residues
            and len(set(row.cells)) == len(row.cells) == self._width > 1
            and all(re.fullmatch(r"-+|\([^,]*\)|\[[^,]*\]", unit) for unit in units)
        )

    def _lacks_index_name(self, row: Record, rest: list[Record]) -> bool:
        """R's write.table names every column but the first."""
        labels = [other.cells[0] for other in rest]
        return (
            bool(rest)
            and len(row.cells) == self._width - 1 > 1
            and all(map(cells.is_text, row.cells))
            and rest[0].line == row.line + 1
            and len(set(labels)) == len(labels)
            and (is_counting(labels, 1) or rest[0].text[0] == '"' or cells.is_text(labels[0]))
            and not self._starts_with_header(rest)
        )

    def _is_title(self, row: Record, rest: list[Record]) -> bool:
        filled = [cell for cell in row.cells if cell.strip()]
        if self._delimiter == BARE:
            return 2 * sum(cell in "01?" for cell in filled) < len(row.cells)
        if not rest or not cells.is_text(filled[0], self._context.options.missing):
            return False
        if holds_stored_names(list(map(from_cell, row.cells)), self._context.coding):
            return False
        if len(row.cells) != self._width:
            return self._starts_with_header(rest) or self._is_prose(row, filled, rest[0])
        if not row.cells[-1].strip() and len(filled) <= max(1, self._width // 2):  # padded
            above_numbers = not any(cells.is_text(other.cells[0]) for other in rest)
            lone = len(filled) == 1 and above_numbers and self._context.coding is None
            return lone or self._starts_with_header(rest)
        # The lower of two lines of words is the header, where the rows below hold numbers.
        words = all(map(cells.is_text, rest[0].cells)) and cells.is_text(filled[-1])
        apart = rest[0].line > row.line + 1
        return (words or apart) and self._starts_with_header(rest) and self._has_numbers(rest[1:])

    def _is_prose(self, row: Record, filled: list[str], below: Record) -> bool:
        """Whether a line of another width is a title, rather than a faulty row or header."""
        bits = sum(cells.number(cell) in LEVELS for cell in filled)
        if self._delimiter == SPACES:
            return bits <= len(filled) // 3  # "Survey wave 1"
        nearly_fits = len(filled) > 1 and abs(len(row.cells) - self._width) == 1
        return not bits and not (nearly_fits and below.line == row.line + 1)

    def _starts_with_header(self, rows: list[Record]) -> bool:
        return judge(rows[0], rows[1:], self._context).is_header

    def _has_numbers(self, rows: list[Record]) -> bool:
        return any(not cells.is_text(cell) for row in rows for cell in row.cells if cell.strip())


def _margins(header: Header, rows: list[Record], width: int) -> tuple[int, ...]:
    def is_empty(column: int) -> bool:
        return not (header and header[column]) and not any(r.cells[column].strip() for r in rows)

    left = next((column for column in range(width) if not is_empty(column)), 0)
    right = next((column for column in reversed(range(width)) if not is_empty(column)), width)
    return (*range(left), *range(right + 1, width))


def _warn_of_thousands(rows: list[Record], context: ReadContext) -> None:
    """1,234 may be a thousand times 1.234, unless a cell such as 0,5 shows what commas mean."""
    rows = [row for row in rows if "," in "".join(row.cells)]
    found = [(row, c.strip()) for row in rows for c in row.cells if "," in c]
    found = [(row, cell) for row, cell in found if not cells.is_text(cell)]
    if found and all(_THOUSANDS.fullmatch(cell) for _, cell in found):
        row, cell = found[0]
        log.warning(
            "%s, line %d: %s is read as %s. If commas mark thousands, save the file without them.",
            *(context.name, row.line, cell, cell.replace(",", ".")),
        )
