"""Rows and numbers as CSV lines, glyph blocks and FASTA records, in UTF-8."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.text_safety import escape, to_cell
from rbmcli.data.column_types import Levels

Kept = Sequence[Sequence[str]]


def csv_header(names: Sequence[str]) -> bytes:
    return (",".join(map(to_cell, names)) + "\n").encode()


def csv_rows(values: Array, levels: Levels, kept: Kept | None) -> bytes:
    # A cell and the comma after it are one 16-bit number.
    pairs = _characters(values, "01").astype("<u2", order="C")
    pairs += ord(",") << 8
    grid = pairs.view(np.uint8)
    grid[:, -1] = ord("\n")
    text = grid.tobytes()
    for level in (1, 0):  # On first, since an off of -1 holds a 1.
        if levels[level] != level:
            text = text.replace(b"%d" % level, str(levels[level]).encode())
    return with_kept(text, kept)


def csv_cells(rows: list[list[Any]], kept: Kept | None) -> bytes:
    """Rows of numbers, names and None."""
    return with_kept("".join(",".join(map(_cell, row)) + "\n" for row in rows).encode(), kept)


@lru_cache(maxsize=4096)
def _cell(value: float | str | None) -> str:
    return "?" if value is None else to_cell(value) if isinstance(value, str) else str(value)


def fasta_records(
    rows: list[list[Any]], start: int, names: Sequence[str] | None, kept: Kept | None
) -> bytes:
    """Rows of letters and None. Those without a name are numbered, the first as `start` + 1."""
    records = []
    for row, letters in enumerate(rows):
        title = _title(row, names, kept) or f"sample_{start + row + 1}"
        records.append(f">{title}\n{''.join(letter or '?' for letter in letters)}\n")
    return "".join(records).encode()


def csv_numbers(numbers: Array, kept: Kept | None) -> bytes:
    return with_kept("".join(f"{number:.10g}\n" for number in numbers.tolist()).encode(), kept)


def glyph_blocks(
    values: Array, shape: tuple[int, int], names: Sequence[str] | None, kept: Kept | None
) -> bytes:
    """A blank line ends each block, so that a reader down a pipe knows it is whole."""
    grid = np.full((len(values), shape[0], shape[1] + 1), ord("\n"), np.uint8)
    grid[..., :-1] = _characters(values, ".#").reshape(-1, *shape)
    blocks = []
    for row, picture in enumerate(grid):
        title = _title(row, names, kept)
        blocks.append((f"> {title}\n" if title else "").encode() + picture.tobytes() + b"\n")
    return b"".join(blocks)


def _title(row: int, names: Sequence[str] | None, kept: Kept | None) -> str:
    parts = dict.fromkeys([names[row] if names else "", *(kept[row] if kept else ())])
    return escape(" ".join(filter(None, parts)))


def _characters(values: Array, pair: str) -> Array:
    off, on = pair.encode()
    characters: Array = (values > 0).view(np.int8) * np.int8(on - off) + np.int8(off)
    if (unknown := np.isnan(values)).any():
        characters[unknown] = ord("?")
    return characters


def with_kept(text: bytes, kept: Kept | None) -> bytes:
    if not kept or not kept[0]:
        return text
    lines = zip(text.splitlines(), kept, strict=True)
    return b"".join(line + b"," + csv_header(cells) for line, cells in lines)
