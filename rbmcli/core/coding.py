"""How the columns of a file map to a model's units."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rbmcli.core.errors import RbmError

Levels = tuple[int, int]

BITS: Levels = (0, 1)
SPINS: Levels = (-1, 1)
PIXELS: Levels = (0, 255)
SPELLINGS = (BITS, SPINS, PIXELS)


@dataclass(frozen=True)
class Coding:
    """What is needed to read more rows like the training rows, and to write rows as they came."""

    width: int  # columns in the original file
    columns: tuple[int, ...]  # the modelled ones, counted from 0, in the order of the units
    levels: Levels = BITS  # how off and on were spelt
    names: tuple[str, ...] | None = None
    shape: tuple[int, int] | None = None
    glyphs: bool = False

    def __post_init__(self) -> None:
        if self.shape and self.shape[0] * self.shape[1] != self.units:
            height, width = self.shape
            raise RbmError(
                f"A {height}x{width} image has {height * width} pixels, "
                f"but the rows have {self.units}. Check --shape."
            )

    @classmethod
    def bits(cls, units: int, shape: tuple[int, int] | None = None) -> Coding:
        return cls(units, tuple(range(units)), BITS, shape=shape)

    @classmethod
    def spins(cls, units: int) -> Coding:
        return cls(units, tuple(range(units)), SPINS)

    @property
    def units(self) -> int:
        return len(self.columns)

    def describe(self) -> str:
        """A short phrase, such as "28x28 images of 0/1"."""
        spelling = "{}/{}".format(*self.levels)
        if self.shape:
            size = "{}x{}".format(*self.shape)
            return f"{size} glyphs" if self.glyphs else f"{size} images of {spelling}"
        count = self.units if self.units == self.width else f"{self.units} of {self.width}"
        return f"{count} {'named ' if self.names else ''}columns of {spelling}"

    def to_json(self) -> dict[str, Any]:
        """The stored form. `blocks` lists runs of modelled columns that share a type."""
        return {
            "layout": "glyphs" if self.glyphs else "table",
            "width": self.width,
            "columns": list(self.columns),
            "names": list(self.names) if self.names else None,
            "shape": list(self.shape) if self.shape else None,
            "blocks": [{"type": "binary", "count": self.units, "levels": list(self.levels)}],
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Coding:
        try:
            return cls._from_json(stored)
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise RbmError(f"The stored column coding is damaged ({error}).") from error

    @classmethod
    def _from_json(cls, stored: dict[str, Any]) -> Coding:
        blocks, names, shape = stored["blocks"], stored["names"], stored["shape"]
        types = [block["type"] for block in blocks]
        if types != ["binary"] or stored["layout"] not in ("table", "glyphs"):
            raise RbmError("The model has column types that this version lacks. Upgrade rbmcli.")
        off, on = blocks[0]["levels"]
        coding = cls(
            width=int(stored["width"]),
            columns=tuple(map(int, stored["columns"])),
            levels=(int(off), int(on)),
            names=tuple(map(str, names)) if names else None,
            shape=(int(shape[0]), int(shape[1])) if shape else None,
            glyphs=stored["layout"] == "glyphs",
        )
        if blocks[0]["count"] != coding.units or (names and len(names) != coding.units):
            raise ValueError("its column counts differ")
        if not 0 <= min(coding.columns) <= max(coding.columns) < coding.width:
            raise ValueError("a column is out of range")
        return coding
