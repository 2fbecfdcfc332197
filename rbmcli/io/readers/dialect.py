"""How the lines of a text table split into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from rbmcli.core.errors import RbmError
from rbmcli.data import cells
from rbmcli.data.table import ReadContext

SPACES = " "  # any run of white space
BARE = ""  # no separator: one character a cell
DELIMITERS = ("\t", ";", ",", "|", SPACES)
SAMPLE_LINES = 20


class Record(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]
    text: str  # its first line, unsplit

    @property
    def is_empty(self) -> bool:
        return not any(map(str.strip, self.cells))


class OpenQuoteError(RbmError):
    """The lines ended inside a quoted cell, which later lines may close."""


def find_delimiter(lines: list[str], context: ReadContext) -> str:
    """The separator that splits the lines most evenly. Spaces are the last resort."""
    filled = [line for line in lines if line.strip().strip(",;")]
    sample = [line for line in filled if not line.lstrip().startswith("#")] or filled
    bare = sum(bool(re.fullmatch(r"[01?]{2,}", line.strip())) for line in sample)
    if not context.any_numbers and bare and 2 * bare >= len(sample):
        return BARE
    scores = {mark: _evenness(sample, mark) for mark in DELIMITERS}
    others = [mark for mark in DELIMITERS if mark != "," and scores[mark][0] >= scores[","][0] > 0]
    if decimal := [mark for mark in others if _has_decimal_commas(sample[-1], mark)]:
        return decimal[0]
    best = max(DELIMITERS[:-1], key=lambda mark: (scores[mark][0], mark == "\t", scores[mark][1]))
    return best if scores[best][0] else SPACES if scores[SPACES][0] else ","


def _evenness(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many records have the usual width, and that width; zeros for a single column."""
    rows: list[Record] = []
    with suppress(RbmError):
        rows.extend(islice(records(lines, 1, delimiter, ""), SAMPLE_LINES))
    if not rows or (width := usual_width(rows)) == 1:
        return 0, 0
    return sum(len(row.cells) == width for row in rows), width


def _has_decimal_commas(line: str, delimiter: str) -> bool:
    found = [cell for cell in line.split(delimiter) if "," in cell]
    return all(re.search(r"\d,\d", cell) and not cells.is_text(cell) for cell in found)


def records(lines: list[str], first: int, delimiter: str, name: str) -> Iterator[Record]:
    """The lines' records, without blank lines. `first` numbers the first line."""
    position = 0
    while position < len(lines):
        text, used = lines[position], 1
        if '"' in text and delimiter != BARE and not text.startswith("#"):
            row, used = _unquoted(lines, position, delimiter, f"{name}, line {first + position}")
        elif delimiter == BARE:
            row = list(text.strip())
        else:
            row = text.split(None if delimiter == SPACES else delimiter)
        if len(row) > 1 or text.strip():
            yield Record(first + position, row, text)
        position += used


def _unquoted(lines: list[str], start: int, delimiter: str, where: str) -> tuple[list[str], int]:
    """The record that starts at a line, and how many lines its quoted cells run over."""
    rest = (lines[index] for index in range(start, len(lines)))
    if delimiter == SPACES:
        rest = (line.replace("\t", " ").strip() for line in rest)
    rest = (re.sub(r'" +(?=[,;\t|]|$)', '"', line) + "\n" for line in rest)
    reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error as error:
        kind = OpenQuoteError if "end of data" in str(error) else RbmError
        raise kind(f"{where}: a quotation mark is not closed properly ({error}).") from error


def usual_width(rows: list[Record]) -> int:
    """In a tie the first row wins if it is all numbers, else the last, since titles come first."""
    order = reversed(rows) if any(map(cells.is_text, rows[0].cells)) else rows
    return Counter(len(row.cells) for row in order).most_common(1)[0][0]
