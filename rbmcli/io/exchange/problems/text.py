"""What the text formats share: numbered lines, `i j value` entries, and our one comment."""

import logging
import math
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from itertools import chain

import numpy as np

from rbmcli.core.errors import RbmError
from rbmcli.core.limits import MOST_UNITS, require_memory
from rbmcli.data.table import ReadContext, quoted
from rbmcli.io.exchange.problems.terms import OBJECTIVE_SCALES, Terms
from rbmcli.io.readers.source import Input
from rbmcli.models.pairwise.ising import Objective

log = logging.getLogger(__name__)

_COMMENT = re.compile(r"[#%]|[cC](\s|$)")
_MEANING = re.compile(r"rbmcli:\s+objective=(\S+)\s+scale=(\S+)\s+offset=(\S+)")
_LINES_AT_ONCE = 1 << 16


class ProblemFile:
    """An open file, which knows the line that it has reached."""

    def __init__(self, data: Input, context: ReadContext) -> None:
        self.data, self.context, self.name = data, context, context.name
        self.line = 0
        self.meaning: Objective | None = None  # the user's, in terms of the file's own value
        self._words = self._read_words()

    def _read_words(self) -> Iterator[list[str]]:
        """Of each line that is not blank or a comment."""
        for number, line in chain.from_iterable(self.data.numbered_lines()):
            self.line = number
            if is_comment(line):
                self.read_comment(line)
            elif words := line.partition("#")[0].split():
                yield words

    def read_comment(self, line: str) -> None:
        if not re.search(r"rbmcli:\s+objective", line):
            return
        match = _MEANING.search(line)
        if not match or match[1] not in OBJECTIVE_SCALES or self.number(match[2]) == 0:
            raise self.error("this comment's objective is damaged. Export the problem again.")
        self.meaning = Objective(match[1], self.number(match[2]), self.number(match[3]))

    def error(self, cause: str) -> RbmError:
        return RbmError(f"{self.name}, line {self.line}: {cause}")

    def header(self, layout: str) -> list[int]:
        """The next line's counts. Capitals in `layout` stand for them."""
        words, wanted = next(self._words, []), layout.split()
        counts = [word for word, slot in zip(words, wanted, strict=False) if slot.isupper()]
        if len(words) < len(wanted) or not all(re.fullmatch(r"[0-9]{1,18}", n) for n in counts):
            raise self.error(
                f"expected the header `{layout}`, not {quoted(' '.join(words))}. Check --from."
            )
        if stray := " ".join(words[len(wanted) :]):
            log.warning(
                "%s, line %d: ignored %s in the header.", self.name, self.line, quoted(stray)
            )
        return [int(count) for count in counts]

    def check_size(self, units: int) -> None:
        if not 0 < units <= MOST_UNITS:
            raise self.error(f"{units:,} variables, where 1 to {MOST_UNITS:,} can be read.")
        require_memory(64 * units, f"{units:,} variables", "Check the file's numbering.")

    def number(self, word: str) -> float:
        try:
            value = float(word)
        except ValueError:
            value = math.nan
        if not math.isfinite(value) or "_" in word:
            raise self.error(f"{quoted(word)} is not a finite number. Write it like -2 or 0.25.")
        return value

    def counted(self, layout: str, count: int | None) -> Iterator[list[str]]:
        """The remaining entries, which must number `count`. Lone values may share a line."""
        width, found = len(layout.split()), 0
        entries = self._words if width > 1 else ([word] for line in self._words for word in line)
        for found, words in enumerate(entries, 1):
            if len(words) != width:
                raise self.error(
                    f"expected `{layout}`, not {quoted(' '.join(words))}. "
                    "Check that the file is whole, and its format."
                )
            if found - 1 == count:
                raise self.error(f"more entries than the {count:,} in the header. Correct it.")
            yield words
        if found < (count or 0):
            raise self.error(
                f"the file ends after {found:,} of its {count:,} entries. "
                "It is truncated, or its header is wrong."
            )

    def entries(self, units: int, first: int, count: int | None) -> Terms:
        """All remaining lines, with indices counted from `first`."""
        self.check_size(units)
        rows, columns, values = array("i"), array("i"), array("d")
        for row, column, value in self.counted("i j value", count):
            rows.append(self.index(row, units, first))
            columns.append(self.index(column, units, first))
            values.append(self.number(value))
        return Terms(units, np.array(rows), np.array(columns), np.array(values))

    def index(self, word: str, units: int, first: int) -> int:
        index = self.number(word) - first
        if not (0 <= index < units and index.is_integer()):
            raise self.error(
                f"index {quoted(word)} is out of range. "
                f"Use whole numbers from {first} to {units - 1 + first}."
            )
        return int(index)

    def warn_of_repeats(self, terms: Terms) -> None:
        """Where a pair is due once, a file that lists both directions would count double."""
        low, high = np.sort([terms.rows, terms.columns], axis=0).astype(np.int64)
        if repeats := np.count_nonzero(np.diff(np.sort(low * terms.units + high)) == 0):
            log.warning(
                "%s: %d entries repeat a pair, in either order, and were added to it.",
                *(self.name, repeats),
            )


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line.lstrip()))


def meaning_comment(meaning: Objective) -> str:
    name, scale, offset = astuple(meaning)
    return f"rbmcli: objective={name} scale={decimal(scale)} offset={decimal(offset)}"


def decimal(value: float) -> str:
    """Exact, and with no exponent: dimod silently drops a line that has one."""
    text = repr(float(value) + 0.0)
    return np.format_float_positional(value, trim="-") if "e" in text else text.removesuffix(".0")


def entry_lines(terms: Terms, first: int) -> Iterator[str]:
    for start in range(0, len(terms.values), _LINES_AT_ONCE):
        part = slice(start, start + _LINES_AT_ONCE)
        cells = (column[part].tolist() for column in (terms.rows, terms.columns, terms.values))
        for row, column, value in zip(*cells, strict=True):
            yield f"{row + first} {column + first} {decimal(value)}"


def commented(mark: str, comments: Iterable[str]) -> Iterator[str]:
    return (f"{mark} {comment}" for comment in comments)
