"""Results with fields of mixed types, any number to a row of the input."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from rbmcli.core.arrays import Array
from rbmcli.core.text_safety import to_cell
from rbmcli.io.writers.cells import Cells, Kept, joined

GAP = "-"


@dataclass(frozen=True)
class Records:
    """Columns of equal length: integers, floats, or objects that are a user's own values."""

    columns: tuple[Array, ...]
    kept: Kept | None = None


class RecordCells(Cells):
    """Written as CSV only, from the columns of `Records`."""

    def csv(self, values: Any, kept: Kept | None) -> bytes:
        cell = cache(gap_or_cell)
        spell: dict[str, Any] = {"i": str, "f": "{:.10g}".format, "O": cell}
        columns: list[Any] = [map(spell[column.dtype.kind], column.tolist()) for column in values]
        columns += [map(cell, texts) for texts in zip(*kept or (), strict=True)]
        return joined(zip(*columns, strict=True), None)


def gap_or_cell(value: object) -> str:
    """A lone dash is no formula, so a gap stays as it is."""
    return GAP if value == GAP else to_cell(str(value))
