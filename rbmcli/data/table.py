"""What every reader is given, and what it gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rbmcli.core.arrays import Array
from rbmcli.core.text_safety import printable
from rbmcli.data.coding import Coding
from rbmcli.options.reading import ENCODING


@dataclass(frozen=True)
class ReadOptions:
    """The options that commands which read data share, as they were typed."""

    columns: str | None = None
    ignore: str | None = None
    keep: str | None = None
    missing: str | None = None
    encoding: str = ENCODING.default
    shape: tuple[int, int] | None = None
    format: str | None = None
    labels: "str | Table | None" = None  # a column, or a file or table of its own
    header: bool | None = None  # whether a text table has one; None leaves it to the content


@dataclass(frozen=True)
class ReadContext:
    """What is being read, and what is known of it beforehand."""

    name: str  # for messages
    options: ReadOptions
    coding: Coding | None = None
    array: str | None = None  # the NAME of FILE:NAME
    any_numbers: bool = False  # a plain numeric table, where 0,1,2 is a row and 10 is ten
    verbatim: bool = False  # no model is in view, so letters outside an alphabet stay


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows: a numeric array, or an object array of the cells' texts."""

    cells: Array
    places: Sequence[int]  # each row's line or row number, from 1
    names: tuple[str, ...] | None = None

    def take(self, rows: slice) -> "Chunk":
        return Chunk(self.cells[rows], self.places[rows], self.names and self.names[rows])


@dataclass(frozen=True)
class Table:
    name: str
    width: int
    chunks: Iterator[Chunk]
    place: str = "row"  # what Chunk.places counts
    header: tuple[str, ...] | None = None
    shape: tuple[int, int] | None = None
    glyphs: bool = False
    indexed: bool = False  # the first column only labels the rows
    margins: tuple[int, ...] = ()  # unnamed, empty columns at either edge
    alphabet: str | None = None  # the letters of aligned sequences, gap included
    declared_rows: int = 0  # if the format states them
    label_file_exists: bool = False  # --labels could mean a file, as well as a column

    def locate(self, chunk: Chunk, row: int, column: int) -> str:
        title = f" ({quoted(self.header[column])})" if self.header and self.header[column] else ""
        part = "pixel" if self.glyphs else "column"
        return f"{self.name}, {self.place} {chunk.places[row]}, {part} {column + 1}{title}"


def quoted(text: str) -> str:
    """A user's text, short and harmless enough for a message."""
    return f'"{printable(text[:40])}{"..." if len(text) > 40 else ""}"'


def listed(texts: Sequence[str], limit: int = 12) -> str:
    rest = f" and {len(texts) - limit} more" if len(texts) > limit else ""
    return ", ".join(printable(text[:60]) for text in texts[:limit]) + rest
