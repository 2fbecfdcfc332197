"""How the lines of a text table split into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rbmcli.core.errors import RbmError
from rbmcli.io import cells
from rbmcli.io.table import Request

SPACES = " "  # any run of white space
BARE = ""  # no separator: one character a cell
DELIMITERS = ("\t", ";", ",", "|", SPACES)
SAMPLE_LINES = 20


class Record(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]
    text: str  # its first line, unsplit


def find_delimiter(lines: list[str], request: Request) -> str:
    """The separator that makes the most of the last lines into numbers."""
    filled = [text for line in lines if (text := line.strip()).strip(",;")]
    sample = [line for line in filled if not line.startswith("#")][-SAMPLE_LINES:] or filled
    bare = sum(bool(re.fullmatch(r"[01?]{2,}", line)) for line in sample)
    if not request.any_numbers and bare and 2 * bare >= len(sample):
        return BARE
    scores = {delimiter: _score(sample, delimiter) for delimiter in DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else ","


def _score(lines: list[str], delimiter: str) -> float:
    total = 0.0
    for line in lines:
        row = _split(line[:2000], delimiter)
        if len(row) > 1:
            total += 0.001 + sum(not cells.is_text(cell) for cell in row) / len(row)
    return total


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        return line.split()
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def records(lines: list[str], first: int, delimiter: str, name: str) -> Iterator[Record]:
    """The lines' records, without the blank ones. `first` numbers the first line."""
    position = 0
    while position < len(lines):
        text, used = lines[position], 1
        if '"' in text and delimiter != BARE and not text.startswith("#"):
            row, used = _unquoted(lines, position, delimiter, f"{name}, line {first + position}")
        elif delimiter == BARE:
            row = list(text.strip())
        else:
            row = text.split(None if delimiter == SPACES else delimiter)
        if any(map(str.strip, row)):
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
        raise RbmError(f"{where}: a quotation mark is not closed properly ({error}).") from error


def usual_width(rows: list[Record]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]
