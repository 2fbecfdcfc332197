"""Results that are neither rows nor one number a row, as CSV lines under a header."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from rbmcli.core.arrays import Array
from rbmcli.core.text_safety import to_cell
from rbmcli.io.files import writing
from rbmcli.io.writers.text import Kept, csv_header

GAP = "-"


@dataclass(frozen=True)
class Records:
    """Columns of equal length: integers, floats, or objects that are a user's own values."""

    columns: tuple[Array, ...]
    kept: Kept | None = None

    def objects(self, keys: Sequence[str], kept_names: Sequence[str]) -> Iterator[dict[str, Any]]:
        for number, values in enumerate(zip(*(c.tolist() for c in self.columns), strict=True)):
            record = dict(zip(keys, values, strict=True))
            if self.kept:
                record["kept"] = dict(zip(kept_names, self.kept[number], strict=True))
            yield record

    def csv(self) -> bytes:
        cell = cache(_cell)
        spell: dict[str, Any] = {"i": str, "f": "{:.10g}".format, "O": cell}
        columns: list[Any] = [map(spell[c.dtype.kind], c.tolist()) for c in self.columns]
        columns += [map(cell, texts) for texts in zip(*self.kept or (), strict=True)]
        return "".join(",".join(cells) + "\n" for cells in zip(*columns, strict=True)).encode()


def _cell(value: object) -> str:
    """A lone dash is no formula, so a gap stays as it is."""
    return GAP if value == GAP else to_cell(str(value))


def write_records(target: str, header: Sequence[str], parts: Iterable[Records]) -> None:
    """The header waits for the first part, so that an early failure prints nothing."""
    with writing(target) as stream:
        for number, part in enumerate(parts):
            stream.write((b"" if number else csv_header(header)) + part.csv())
            stream.flush()
