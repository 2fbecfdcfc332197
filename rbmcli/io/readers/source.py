"""An input's bytes or lines, which can be looked at before they are read."""

import codecs
import io
import re
import select
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from rbmcli.core.errors import RbmError
from rbmcli.core.limits import LONGEST_LINE
from rbmcli.data.spool import spooled

BLOCK_BYTES = 1 << 20
PATIENCE_SECONDS = 0.05  # how long a block waits for a pipe to fill it
PREFIX_LINES = 100

# A line of a picture, or one that ends in a small number: the rows have begun.
_ROW = re.compile(r"[#.?]+|[01?]+|-1|255|.*[,;\t ](-?[01]([.,]0*)?|255|\?|true|false|yes|no)", re.I)
_TYPED_ROW = re.compile(r"(?![#>])(.*[,;\t])?-?\d[\d.]*([,;\t]|$)")  # a cell is a number


class Input(io.RawIOBase):
    """A stream whose first block is `head`, and whose reads return early when a pipe pauses.

    A reader puts what it opens on `stack`, which lasts until the table has been read.
    """

    def __init__(
        self,
        stream: Any,
        stack: ExitStack,
        name: str,
        encoding: str = "utf-8",
        path: Path | None = None,
    ) -> None:
        self._stream, self._encoding, self._path = stream, encoding, path
        self.stack, self.name = stack, name
        self.head = self._next_block()
        while len(self.head) < 8 and b"\n" not in self.head and (more := self._next_block()):
            self.head += more
        self._unread, self._position = memoryview(self.head), 0

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1, /) -> bytes:
        self._unread = self._unread or memoryview(self._next_block())
        size = len(self._unread) if size < 0 else size
        taken, self._unread = self._unread[:size], self._unread[size:]
        self._position += len(taken)
        return bytes(taken)

    @property
    def file_offset(self) -> int:
        """Where the unread bytes start in the file that `as_file` gives."""
        return self._position if self._path else 0

    def as_file(self) -> Path:
        """The contents as a regular file, for formats that seek."""
        return self._path or self.stack.enter_context(spooled(self, self.name))

    @property
    def first_lines(self) -> list[str]:
        """Enough lines to tell the layout by. Blank ones count but are not a limit."""
        return self._text[0]

    def text_blocks(self) -> Iterator[str]:
        """All the text, in runs of whole lines that each end in a newline."""
        return self._text[1]

    def numbered_lines(self) -> Iterator[Iterable[tuple[int, str]]]:
        """Each block's lines, stripped, with their numbers from 1."""
        first = 1
        for block in self.text_blocks():
            lines = block.split("\n")[:-1]
            yield enumerate(map(str.strip, lines), first)
            first += len(lines)

    @cached_property
    def _text(self) -> tuple[list[str], Iterator[str]]:
        blocks, prefix = self._decoded(), ""
        lines: list[str] = []
        for block in blocks:
            prefix += block
            lines = prefix.split("\n")[:-1]
            if len(prefix) > BLOCK_BYTES or _has_rows(lines):
                break
        return lines, chain([prefix], blocks)

    def _decoded(self) -> Iterator[str]:
        decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(self._encoding)(), translate=True
        )
        rest = ""
        while block := self.read():
            lines, newline, rest = (rest + decoder.decode(block)).rpartition("\n")
            if "\0" in lines or "\0" in rest:
                raise UnicodeError("text holds no NUL")
            if len(rest) > LONGEST_LINE:
                raise RbmError(f"{self.name} has a line of over {LONGEST_LINE:,} characters.")
            if newline:
                yield lines + newline
        if rest := rest + decoder.decode(b"", final=True):
            yield rest.removesuffix("\n") + "\n"

    def _next_block(self) -> bytes:
        block: bytes = self._stream.read1(BLOCK_BYTES)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while block and len(block) < BLOCK_BYTES and self._is_ready(deadline):
            if not (more := self._stream.read1(BLOCK_BYTES - len(block))):
                break
            block += more
        return block

    def _is_ready(self, deadline: float) -> bool:
        try:
            wait = deadline - time.monotonic()
            return wait > 0 and bool(select.select([self._stream], [], [], wait)[0])
        except (OSError, ValueError):  # no file descriptor, so nothing to wait on
            return False


def _has_rows(lines: list[str]) -> bool:
    last = next((line.strip() for line in reversed(lines) if line.strip()), "")
    has_bits = re.search(r"(^|[,;\t ])-?[01?][,;\t ]", last) and not last.startswith(("#", ">"))
    if _TYPED_ROW.match(last) and not last.count('"') % 2:
        return True
    return len(lines) >= PREFIX_LINES or bool(has_bits or (_ROW.fullmatch(last) and last[0] != ">"))
