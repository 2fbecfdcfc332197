"""How the columns of a file map to a model's units."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rbmcli.core.errors import RbmError
from rbmcli.data.column_types import (
    BLOCK_TYPES,
    SPINS,
    Bits,
    Block,
    Categories,
    Greys,
    Levels,
    Numbers,
    Spins,
    block_from_json,
)

LAYOUTS = ("table", "glyphs", "fasta")


@dataclass(frozen=True)
class Label:
    """The class of a row. `column` is its place in the original file, if it was in that file."""

    name: str
    categories: tuple[str, ...]
    column: int | None = None


@dataclass(frozen=True)
class Coding:
    """What is needed to read more rows like the training rows, and to write rows as they came.

    The units are those of the modelled columns, in order, and then the label's.
    """

    width: int  # columns in the original file
    columns: tuple[int, ...]  # the modelled ones but the label, counted from 0
    column_blocks: tuple[Block, ...]
    names: tuple[str, ...] | None = None
    shape: tuple[int, int] | None = None
    layout: str = "table"
    label: Label | None = None

    def __post_init__(self) -> None:
        if self.shape and self.shape[0] * self.shape[1] != len(self.columns):
            height, width = self.shape
            raise RbmError(
                f"A {height}x{width} image has {height * width} pixels, "
                f"but the rows have {len(self.columns)}. Check --shape."
            )

    @classmethod
    def bits(cls, units: int, shape: tuple[int, int] | None = None) -> Coding:
        return cls(units, tuple(range(units)), (Bits(units),), shape=shape)

    @classmethod
    def spins(cls, units: int) -> Coding:
        """Bits that are spelt −1 and 1."""
        return cls(units, tuple(range(units)), (Bits(units, SPINS),))

    @property
    def blocks(self) -> tuple[Block, ...]:
        label = (Categories(1, self.label.categories),) if self.label else ()
        return self.column_blocks + label

    @property
    def units(self) -> int:
        return sum(block.units for block in self.blocks)

    @property
    def label_units(self) -> int:
        return len(self.label.categories) if self.label else 0

    @property
    def is_bits(self) -> bool:
        """Whether all columns are bits of one spelling, which is then `levels`."""
        return len(self.blocks) == 1 and isinstance(self.blocks[0], Bits)

    @property
    def levels(self) -> Levels:
        (block,) = self.blocks
        assert isinstance(block, Bits)
        return block.levels

    def spans(self) -> Iterator[tuple[Block, slice, slice]]:
        """Each block with its columns and its units, the label being the last column."""
        column = unit = 0
        for block in self.blocks:
            yield block, slice(column, column + block.count), slice(unit, unit + block.units)
            column, unit = column + block.count, unit + block.units

    def describe(self) -> str:
        """A short phrase, such as "28x28 images of 0/1"."""
        kinds = Counter[str]()
        for block in self.column_blocks:
            kinds[_phrase(block)] += block.count
        what = ", ".join(f"{count} of {kind}" for kind, count in kinds.items())
        what = f"of {next(iter(kinds))}" if len(kinds) == 1 else f"({what})"
        label = f", and a label of {self.label_units} classes" if self.label else ""
        if self.shape:
            size = "{}x{}".format(*self.shape)
            return size + (" glyphs" if self.layout == "glyphs" else f" images {what}") + label
        count = len(self.columns)
        share = count if count == self.width else f"{count} of {self.width}"
        noun = "sites" if self.layout == "fasta" else "named columns" if self.names else "columns"
        noun = noun.removesuffix("s") if self.width == 1 else noun
        return f"{share} {noun} {what}{label}"

    def to_json(self) -> dict[str, Any]:
        return {
            "layout": self.layout,
            "width": self.width,
            "columns": list(self.columns),
            "names": list(self.names) if self.names else None,
            "shape": list(self.shape) if self.shape else None,
            "blocks": [block.to_json() for block in self.column_blocks],
            "label": self.label and vars(self.label),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Coding:
        try:
            return cls._from_json(stored)
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise RbmError(f"The stored column coding is damaged ({error}).") from error

    @classmethod
    def _from_json(cls, stored: dict[str, Any]) -> Coding:
        names, shape, label = stored["names"], stored["shape"], stored.get("label")
        known = all(block["type"] in BLOCK_TYPES for block in stored["blocks"])
        if not known or stored["layout"] not in LAYOUTS:
            raise RbmError("The model has column types that this version lacks. Upgrade rbmcli.")
        coding = cls(
            width=int(stored["width"]),
            columns=tuple(map(int, stored["columns"])),
            column_blocks=tuple(block_from_json(**block) for block in stored["blocks"]),
            names=tuple(map(str, names)) if names else None,
            shape=(int(shape[0]), int(shape[1])) if shape else None,
            layout=stored["layout"],
            label=label and Label(label["name"], tuple(label["categories"]), label["column"]),
        )
        for block in coding.blocks:
            _check_block(block)
        count = len(coding.columns)
        if (
            sum(block.count for block in coding.column_blocks) != count
            or len(names or [0] * count) != count
        ):
            raise ValueError("its column counts differ")
        if not 0 <= min(coding.columns) <= max(coding.columns) < coding.width:
            raise ValueError("a column is out of range")
        return coding


def _check_block(block: Block) -> None:
    sound = isinstance(block.count, int) and block.units > 0
    if isinstance(block, Bits | Spins):
        sound &= len(block.levels) == len(set(map(float, block.levels))) == 2
    elif isinstance(block, Greys):
        sound &= block.top > 0 and isinstance(block.threshold, int | float | None)
    elif isinstance(block, Categories):
        sound &= all(isinstance(category, str) for category in block.categories)
    elif isinstance(block, Numbers):
        sound &= len(list(map(float, block.means))) == len(block.scales) == block.count
        sound &= min(block.scales) > 0
    if not sound:
        raise ValueError(f"its {block.type} columns are malformed")


def _phrase(block: Block) -> str:
    if isinstance(block, Bits):
        return "{}/{}".format(*block.levels)
    if isinstance(block, Greys):
        use = "as probabilities" if block.threshold is None else f"cut at {block.threshold:g}"
        return f"0 to {block.top:g} {use}"
    return {"spin": "spins", "categorical": "categories", "gaussian": "Gaussian numbers"}[
        block.type
    ]
