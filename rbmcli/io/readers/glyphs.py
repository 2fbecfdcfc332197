"""Glyph files: blocks of #, . and ? between blank lines, each with an optional name above it."""

import re
from collections.abc import Iterator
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

    def add(self, number: int, line: str) -> str | None:
        """Take a row, a name or a comment, or else say what is wrong with the line."""
        if _PICTURE.fullmatch(line):
            self.line = self.line or number
            self.rows.append(row := "".join(line.split()))
            if len(row) != len(self.rows[0]):
                return f"{len(row)} pixels, but the line above has {len(self.rows[0])}."
        elif line.startswith(">"):
            self.name = unescape(line[1:].strip())
        elif self.rows or not _COMMENT.match(line):
            if self.rows or re.search(r"#|[.?]{2}", line):
                stray = re.sub(r"[#.?\s]", "", line)[0]
                return f"{quoted(stray)} is not #, . or ?. Write a name as > NAME above its glyph."
            self.name = line
        return None


def recognises(data: Input) -> bool:
    lines = [line.strip() for line in data.first_lines if line.strip()][:PREFIX_LINES]
    lines = [line for line in lines if not line.startswith(">") and not _COMMENT.match(line)]
    pictures = sum(line != "?" and bool(_PICTURE.fullmatch(line)) for line in lines)
    return 0 < len(lines) <= 2 * pictures and not any(map(_TABLE_ROW.search, lines))


def read(data: Input, context: ReadContext) -> Table:
    groups = filter(None, _glyphs(data))
    if not (first := next(groups, None)):
        raise RbmError(f"{context.name} holds no glyphs.")
    height, width = shape = first[0].shape
    chunks = (_chunk(group, shape, context.name) for group in chain([first], groups))
    return Table(context.name, height * width, chunks, "glyph at line", shape=shape, glyphs=True)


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


def _glyphs(data: Input) -> Iterator[list[Glyph]]:
    """The glyphs that each block of text completes."""
    glyph = Glyph()
    for lines in chain(data.numbered_lines(), [[(0, "")]]):
        finished = []
        for number, line in lines:
            if glyph.rows and line[:1] in ("", ">"):
                finished.append(glyph)
                glyph = Glyph()
            if line and (fault := glyph.add(number, line)):
                raise RbmError(f"{data.name}, line {number}: {fault}")
        yield finished
