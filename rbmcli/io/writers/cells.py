"""How each kind of result becomes CSV lines and arrays. The formats do the rest."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.text_safety import escape, to_cell
from rbmcli.data.cells import text as cell_text
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Bits, Levels, Spins
from rbmcli.data.rows import Batch
from rbmcli.data.spelling import decode_cells, spelt_blocks

Kept = Sequence[Sequence[str]]
Append = Callable[[Batch], None]


class Cells:
    """Numbers or texts, one or several a row, such as features, probabilities and labels."""

    noun = "These results"
    own_format = "csv"
    row_shape: tuple[int, ...] | None = None  # in an array; None takes that of the values

    def __init__(self, columns: Sequence[str] | None = None, kept_names: Sequence[str] = ()):
        self.columns = columns
        self.header = [*columns, *kept_names] if columns else []

    def csv(self, values: Array, kept: Kept | None) -> bytes:
        rows = values.reshape(len(values), -1).tolist()
        if values.dtype.kind in "UO":
            return _with_kept(joined(rows, cache(to_cell)), kept)
        line = b",".join([b"%.7g" if values.dtype.kind == "f" else b"%d"] * len(rows[0])) + b"\n"
        return _with_kept(b"".join([line % tuple(row) for row in rows]), kept)

    def arrays(self, values: Array) -> tuple[Array, Array | None]:
        """The samples, and their labels if there are any."""
        return encoded(values.tolist()) if values.dtype.kind == "U" else values, None


class VerbatimCells(Cells):
    """Texts that are already valid CSV cells."""

    def csv(self, values: Array, kept: Kept | None) -> bytes:
        return _with_kept(joined(values.tolist(), None), kept)


class RowScores(Cells):
    """One number a row, to ten digits."""

    noun = "Numbers"

    def csv(self, values: Array, kept: Kept | None) -> bytes:
        return _with_kept("".join(f"{number:.10g}\n" for number in values.tolist()).encode(), kept)

    def arrays(self, values: Array) -> tuple[Array, None]:
        return np.asarray(values, np.float64), None


class CodedRows(Cells):
    """Rows of units, with NaN in a missing cell, written in the user's own coding.

    Picture formats need `draw_grid`, which lives in `plots`, a layer above this one.
    """

    def __init__(
        self,
        coding: Coding,
        kept_names: Sequence[str] = (),
        draw_grid: Callable[..., bytes] | None = None,
    ) -> None:
        super().__init__(
            coding.names, [coding.label.name, *kept_names] if coding.label else kept_names
        )
        self.coding, self.draw_grid = coding, draw_grid
        self.own_format = "csv" if coding.layout == "table" else coding.layout
        self.row_shape = coding.shape or (len(coding.columns),)

    def csv(self, values: Array, kept: Kept | None) -> bytes:
        coding = self.coding
        if len(coding.blocks) == 1 and isinstance(block := coding.blocks[0], Bits | Spins):
            return _with_kept(_csv_bits(values, block.levels), kept)
        rows = decode_cells(values, coding)
        # Unnamed rows of the original width are read like the original, so its order must hold.
        is_whole = coding.width == len(coding.columns) + 1 and not coding.names
        if is_whole and coding.label and (place := coding.label.column) is not None:
            rows = [[*row[:place], row[-1], *row[place:-1]] for row in rows]
        return _with_kept(joined(rows, _cell), kept)

    def arrays(self, values: Array) -> tuple[Array, Array | None]:
        if self.coding.is_bits:
            off, on = self.coding.levels
            spelt = off + (on - off) * np.asarray(values, np.float32)
            whole = np.int8 if off < 0 else np.uint8
            return spelt if np.isnan(spelt).any() else spelt.astype(whole), None
        blocks = spelt_blocks(values, self.coding)
        labels = _compact([blocks.pop()]) if self.coding.label else None
        return _compact(blocks), labels

    def captions(self, batch: Batch) -> Kept | None:
        """The kept cells, after the label, for formats that have no column for it."""
        if not (label := self.coding.label):
            return batch.kept
        units = batch.values[:, -len(label.categories) :]
        texts = ["" if np.isnan(row[0]) else label.categories[row.argmax()] for row in units]
        return [(text, *(batch.kept[row] if batch.kept else ())) for row, text in enumerate(texts)]


def picture_shape(coding: Coding) -> tuple[int, int]:
    """The data's shape, or else a square, or else one line."""
    count = len(coding.columns)
    side = math.isqrt(count)
    return coding.shape or ((side, side) if side * side == count else (1, count))


def label_cells(classes: Sequence[str]) -> Array:
    """Whole numbers if that is how the classes are spelt, so that arrays of labels compare."""
    plain = all(name.removeprefix("-").isdecimal() and len(name) < 16 for name in classes)
    if plain and all(str(int(name)) == name for name in classes):
        return np.array([int(name) for name in classes])
    return np.array(classes)


def encoded(texts: Iterable[str]) -> Array:
    return np.array([escape(text).encode() for text in texts], "S")


def joined(rows: Iterable[Iterable[Any]], spell: Callable[[Any], str] | None = to_cell) -> bytes:
    """CSV lines. Without `spell`, the cells are taken as they are."""
    return "".join(",".join(map(spell, row) if spell else row) + "\n" for row in rows).encode()


def characters(values: Array, pair: str) -> Array:
    off, on = pair.encode()
    codes: Array = (values > 0).view(np.int8) * np.int8(on - off) + np.int8(off)
    if (unknown := np.isnan(values)).any():
        codes[unknown] = ord("?")
    return codes


def _csv_bits(values: Array, levels: Levels) -> bytes:
    # A cell and the comma after it are one 16-bit number.
    pairs = characters(values, "01").astype("<u2", order="C")
    pairs += ord(",") << 8
    grid = pairs.view(np.uint8)
    grid[:, -1] = ord("\n")
    text = grid.tobytes()
    for level in (1, 0):  # On first, since an off of -1 holds a 1.
        if levels[level] != level:
            text = text.replace(b"%d" % level, str(levels[level]).encode())
    return text


@lru_cache(maxsize=4096)
def _cell(value: float | str | None) -> str:
    return "?" if value is None else to_cell(value) if isinstance(value, str) else str(value)


def _with_kept(text: bytes, kept: Kept | None) -> bytes:
    if not kept or not kept[0]:
        return text
    lines = zip(text.splitlines(), joined(kept).splitlines(keepends=True), strict=True)
    return b"".join(map(b",".join, lines))


def _compact(blocks: list[Array]) -> Array:
    """Spelt blocks side by side: bytes if they fit, floats otherwise, and text if any is."""
    spelt = np.hstack(blocks)
    if spelt.dtype == object:
        return encoded("?" if x is None else cell_text(x) for x in spelt.flat).reshape(spelt.shape)
    for kind in (np.uint8, np.int8):
        if np.iinfo(kind).min <= spelt.min() and spelt.max() <= np.iinfo(kind).max:
            return spelt.astype(kind) if (spelt == np.rint(spelt)).all() else spelt
    return spelt
