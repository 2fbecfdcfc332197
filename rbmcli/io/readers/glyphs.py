"""Glyph files: blocks of #, . and ? between blank lines, each with an optional name above it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import unescape
from rbmcli.data.table import Chunk, ReadContext, Table, quoted
from rbmcli.io.readers.source import PREFIX_LINES, Input

_PICTURE = re.compile(r"[#.?][#.?\s]*")
_COMMENT = re.compile(r"#.*[^\W\d_]{2}|#\s.*\w")
_TABLE_ROW = re.compile(r"(^|[,;\s])-?[01][,;\s]+-?[01]($|[,;\s])")
_VALUES = np.zeros(128, np.float32)
_VALUES[[ord("#"), ord("?")]] = 1, np.nan


@dataclass
class Glyph:
    line: int = 0
    name: str = ""
    rows: list[str] = field(default_factory=list)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])


def recognises(data: Input) -> bool:
    lines = [line.strip() for line in data.first_lines if line.strip()][:PREFIX_LINES]
    lines = [line for line in lines if not line.startswith(">") and not _COMMENT.match(line)]
    pictures = sum(line != "?" and bool(_PICTURE.fullmatch(line)) for line in lines)
    return 0 < len(lines) <= 2 * pictures and not any(map(_TABLE_ROW.search, lines))


@contextmanager
def read(data: Input, context: ReadContext) -> Iterator[Table]:
    groups = filter(None, _Parser(context.name).groups(data.text_blocks()))
    if not (first := next(groups, None)):
        raise RbmError(f"{context.name} holds no glyphs.")
    height, width = shape = first[0].shape
    chunks = (_chunk(group, shape, context.name) for group in chain([first], groups))
    yield Table(context.name, height * width, chunks, "glyph at line", shape=shape, glyphs=True)


def _chunk(glyphs: list[Glyph], shape: tuple[int, int], name: str) -> Chunk:
    for glyph in glyphs:
        if glyph.shape != shape:
            raise RbmError(
                f"{name}, line {glyph.line}: this glyph is {glyph.shape[0]}x{glyph.shape[1]}, "
                f"but the first is {shape[0]}x{shape[1]}. All must have one size."
            )
    text = "".join(row for glyph in glyphs for row in glyph.rows)
    values = _VALUES[np.frombuffer(text.encode(), np.uint8)].reshape(len(glyphs), -1)
    names = tuple(glyph.name for glyph in glyphs)
    return Chunk(values, [glyph.line for glyph in glyphs], names if any(names) else None)


class _Parser:
    def __init__(self, name: str) -> None:
        self._name = name
        self._number = 0
        self._glyph = Glyph()
        self._finished: list[Glyph] = []

    def groups(self, blocks: Iterator[str]) -> Iterator[list[Glyph]]:
        """The glyphs that each block of text completes."""
        for block in chain(blocks, ["\n"]):
            for line in block.split("\n")[:-1]:
                self._number += 1
                self._take(line.strip())
            yield self._finished
            self._finished = []

    def _take(self, line: str) -> None:
        if not line:
            self._finish()
        elif _PICTURE.fullmatch(line):
            self._add_row("".join(line.split()))
        elif line.startswith(">"):
            self._finish()
            self._glyph.name = unescape(line[1:].strip())
        elif self._glyph.rows or not _COMMENT.match(line):
            self._take_plain_name(line)

    def _take_plain_name(self, line: str) -> None:
        if self._glyph.rows or re.search(r"#|[.?]{2}", line):
            stray = re.sub(r"[#.?\s]", "", line)[0]
            raise self._error(
                f"{quoted(stray)} is not #, . or ?. Write a name as > NAME above its glyph."
            )
        self._glyph.name = line

    def _add_row(self, row: str) -> None:
        glyph = self._glyph
        if glyph.rows and len(row) != len(glyph.rows[0]):
            raise self._error(f"{len(row)} pixels, but the line above has {len(glyph.rows[0])}.")
        glyph.line = glyph.line or self._number
        glyph.rows.append(row)

    def _finish(self) -> None:
        if self._glyph.rows:
            self._finished.append(self._glyph)
            self._glyph = Glyph()

    def _error(self, cause: str) -> RbmError:
        return RbmError(f"{self._name}, line {self._number}: {cause}")
