"""Tables in text: comma, semicolon, tab or space separated, or lines of bare 0s and 1s."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.data.table import Chunk, ReadContext, Table
from rbmcli.io.readers.dialect import OpenQuoteError, Record, find_delimiter, records
from rbmcli.io.readers.layout import find_layout, is_comment
from rbmcli.io.readers.source import PREFIX_LINES, Input


def read(data: Input, context: ReadContext) -> Table:
    lines = data.first_lines
    filled = (line for line in lines if line.strip() and not line.startswith("# "))
    delimiter = find_delimiter(list(islice(filled, PREFIX_LINES)), context)
    table, line = find_layout(_first_records(lines, delimiter, context.name), delimiter, context)
    return replace(table, chunks=_chunks(data.text_blocks(), line, delimiter, table.width, context))


def _first_records(lines: list[str], delimiter: str, name: str) -> list[Record]:
    found: list[Record] = []
    rows = (r for r in records(lines, 1, delimiter, name) if not r.text.lstrip().startswith("# "))
    try:
        found.extend(islice(rows, PREFIX_LINES))
    except OpenQuoteError:
        if len(found) < 2:  # otherwise it is met again, with the lines that may close it
            raise
    return found


def _chunks(
    blocks: Iterator[str], line: int, delimiter: str, width: int, context: ReadContext
) -> Iterator[Chunk]:
    text = ""
    empty: list[Record] = []
    for position, block in enumerate(blocks):
        text += block.split("\n", line - 1)[-1] if position == 0 else block
        if not empty and (digits := _single_digits(text, delimiter, width)) is not None:
            count = len(digits)
            yield Chunk(digits, range(line, line + count))
        else:
            count = text.count("\n")
            try:
                rows = empty + _rows(text, line, delimiter, width, context.name)
            except OpenQuoteError:
                continue
            rows, empty = _settle_empty(rows, keep=context.coding is not None)
            if rows:
                yield Chunk(np.array([r.cells for r in rows], object), [r.line for r in rows])
        line, text = line + count, ""
    _rows(text, line, delimiter, width, context.name)  # raises if a quote is still open


def _settle_empty(rows: list[Record], keep: bool) -> tuple[list[Record], list[Record]]:
    """The rows to pass on, and the empty ones at the end, which count only if more follow.

    A model's results must line up with the rows, so there ",," is a row of missing cells.
    """
    if not keep:
        return [row for row in rows if not row.is_empty], []
    end = len(rows)
    while end and rows[end - 1].is_empty:
        end -= 1
    return rows[:end], rows[end:]


def _single_digits(text: str, delimiter: str, width: int) -> Array | None:
    """The fast path: when every cell is -1 or one digit, the bytes already form a grid."""
    if "/" in text or not text.isascii():
        return None
    # "/" is the character before "0", so the cells run from "/" to "9".
    codes = np.frombuffer((text.replace("-1", "/") if "-" in text else text).encode(), np.uint8)
    lowest = np.frombuffer((delimiter.join("/" * width) + "\n").encode(), np.uint8)
    if len(codes) % len(lowest):
        return None
    steps = codes.reshape(-1, len(lowest)) - lowest  # A lower code wraps round to a high step.
    if (steps.max(axis=0, initial=0) > 10 * (lowest == ord("/"))).any():
        return None
    # Reading a cell and its separator as one number is faster than skipping bytes.
    digits: Array = steps.view(f"<u{1 + len(delimiter)}")[:, :width].astype(np.int8)
    digits -= 1
    return digits


def _rows(text: str, first: int, delimiter: str, width: int, name: str) -> list[Record]:
    found = records(text.split("\n")[:-1], first, delimiter, name)
    rows = [row for row in found if not is_comment(row, width)]
    rows = [row for row in rows if len(row.cells) == width or not row.is_empty]
    for row in rows:
        if len(row.cells) > width and not any(map(str.strip, row.cells[width:])):
            del row.cells[width:]
        if len(row.cells) != width:
            raise RbmError(
                f"{name}, line {row.line}: expected {width} columns, found {len(row.cells)}. "
                "Every row needs a cell for each column."
            )
    return rows
