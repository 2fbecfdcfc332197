"""The text formats: CSV lines, glyph blocks and FASTA records, in UTF-8."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np

from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import escape
from rbmcli.data.rows import Batch
from rbmcli.data.spelling import brightness, decode_cells
from rbmcli.io.files import writing
from rbmcli.io.writers.cells import Append, Cells, CodedRows, characters, joined, picture_shape


@contextmanager
def open_text(spell: Callable[[Any, Batch], bytes], target: str, cells: Cells) -> Iterator[Append]:
    with writing(target) as stream:

        def append(batch: Batch) -> None:
            stream.write(spell(cells, batch))
            stream.flush()

        yield append


def csv_lines(cells: Cells, batch: Batch) -> bytes:
    """The header waits for the first batch, so that an early failure prints nothing."""
    header = joined([cells.header]) if cells.header and not batch.start else b""
    return header + cells.csv(batch.values, batch.kept)


def glyph_blocks(rows: CodedRows, batch: Batch) -> bytes:
    """A blank line ends each block, so that a reader down a pipe knows it is whole."""
    height, width = picture_shape(rows.coding)
    pixels = np.round(brightness(batch.values, rows.coding))
    grid = np.full((len(pixels), height, width + 1), ord("\n"), np.uint8)
    grid[..., :-1] = characters(pixels, ".#").reshape(-1, height, width)
    return b"".join(
        (f"> {title}\n" if title else "").encode() + picture.tobytes() + b"\n"
        for title, picture in zip(_titles(rows, batch), grid, strict=True)
    )


def open_fasta(target: str, rows: CodedRows) -> AbstractContextManager[Append]:
    if rows.coding.layout != "fasta":
        raise RbmError("Only sequences can be written as FASTA. Choose another -o or --to.")
    return open_text(_fasta_records, target, rows)


def _fasta_records(rows: CodedRows, batch: Batch) -> bytes:
    named = zip(_titles(rows, batch), decode_cells(batch.values, rows.coding), strict=True)
    records = []
    for number, (title, cells) in enumerate(named, batch.start + 1):
        letters = "".join(letter or "?" for letter in cells[: len(rows.coding.columns)])
        records.append(f">{title or f'sample_{number}'}\n{letters}\n")
    return "".join(records).encode()


def _titles(rows: CodedRows, batch: Batch) -> Iterator[str]:
    captions = rows.captions(batch)
    for row, name in enumerate(batch.names or [""] * len(batch.values)):
        parts = dict.fromkeys([name, *(captions[row] if captions else ())])
        yield escape(" ".join(filter(None, parts)))
