"""Choosing a coding from every row of a table. docs/data.md states the rule."""

import logging
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.data import cells, column_rule, columns
from rbmcli.data.coding import Coding, Label
from rbmcli.data.column_rule import Column
from rbmcli.data.column_types import (
    SPELLINGS,
    SPINS,
    Bits,
    Block,
    Categories,
    Greys,
    Levels,
    Numbers,
    Spins,
)
from rbmcli.data.encoding import NO_LISTS, no_rows, picked, picture_size, read_cells, table_coding
from rbmcli.data.table import Chunk, ReadOptions, Table, listed, quoted

log = logging.getLogger(__name__)

UNIT_TYPES = ("binary", "spin", "categorical", "gaussian")
_WHITES = (1, 16, 255, 4095, 65535)


@dataclass(frozen=True)
class Typing:
    """What the user said of the columns' types: --units and --binarize."""

    units: str | None = None
    binarize: float | None = None


@dataclass(frozen=True)
class _Range:
    """Of the known cells of many columns. Text is infinitely high."""

    low: float
    high: float
    spelling: Levels | None

    @property
    def white(self) -> float:
        return next((white for white in _WHITES if self.high <= white), self.high)


class Survey:
    """A table whose `chunks` can be gone through again and again."""

    def __init__(self, table: Table, chunks: Iterable[Chunk], options: ReadOptions) -> None:
        self._table, self._chunks, self._options = table, chunks, options
        if next(iter(chunks), None) is None:
            raise no_rows(table.name)

    def coding(self, typing: Typing) -> Coding:
        table, options = self._table, self._options
        label = columns.label_column(table, options)
        wanted = columns.chosen(table, options, label)
        default, named = _parse_units(table, typing.units, wanted)
        blocks = self._blocks(wanted, default, named, typing.binarize)
        coding = table_coding(table, options, list(blocks), _merged(blocks.values()))
        return coding if label is None else replace(coding, label=self.label(label))

    def label(self, position: int) -> Label:
        (column,) = self._columns([position])
        classes = column_rule.categorical(column).categories
        many = len(classes) > column_rule.MOST_INTEGER_CATEGORIES
        if len(classes) < 2 or (many and 2 * len(classes) > len(column.numbers)):
            raise RbmError(
                f"--labels: {column.title} has {len(classes)} different values in "
                f"{len(column.numbers)} rows. Labels name two or more classes that rows share."
            )
        return Label(column.name or "label", classes, position)

    def _blocks(
        self, wanted: list[int], default: str | None, named: dict[int, str], cut: float | None
    ) -> dict[int, Block]:
        if alphabet := self._table.alphabet:
            if named or cut is not None or default not in (None, "categorical"):
                raise RbmError("A sequence's sites are categorical. Drop --units and --binarize.")
            return dict.fromkeys(wanted, Categories(1, tuple(alphabet)))
        free = [column for column in wanted if column not in named]
        blocks = self._alike(free, default, cut)
        if not blocks:
            kept = self._worth_modelling(free)
            blocks = self._alike(list(kept), default, cut)
            blocks = blocks or self._apart(kept, default, cut)
        for position, column in zip(named, self._columns(list(named)), strict=True):
            blocks |= self._alike([position], named[position], None) or {
                position: _forced(column, named[position])
            }
        if not blocks:
            raise RbmError(f"{self._table.name} has no columns left to model. See --units.")
        return {position: blocks[position] for position in wanted if position in blocks}

    def _alike(self, wanted: list[int], kind: str | None, cut: float | None) -> dict[int, Block]:
        """One type for all these columns, if they are bits or greys."""
        if not wanted or kind in ("categorical", "gaussian"):
            return {}
        span = self._range(wanted)
        if levels := span.spelling:
            spins = kind == "spin" or (kind is None and levels == SPINS)
            return dict.fromkeys(wanted, Spins(1, levels) if spins else Bits(1, levels))
        if kind == "spin" or not math.isfinite(span.high):
            return {}
        is_picture = picture_size(self._table, self._options, wanted) is not None
        is_array = self._table.header is None
        if cut is not None and (is_picture or span.high <= 1):
            return dict.fromkeys(wanted, _cut(span, cut))
        if span.low >= 0 and (is_picture or (span.high <= 1 and (is_array or kind))):
            return dict.fromkeys(wanted, Greys(1, span.white))
        if is_array and kind is None and cut is None and span.low == 0 and span.high == 255:
            log.info("If the rows of %s are grey images, give their --shape.", self._table.name)
        return {}

    def _apart(
        self, found: dict[int, Column], kind: str | None, cut: float | None
    ) -> dict[int, Block]:
        blocks: dict[int, Block] = {}
        if cut is not None:
            numeric = [position for position, column in found.items() if not column.texts]
            if not numeric:
                raise RbmError(f"--binarize: {self._table.name} has no column of numbers to cut.")
            blocks = dict.fromkeys(numeric, _cut(self._range(numeric), cut))
        if kind is None and picture_size(self._table, self._options, list(found)):
            kind = "gaussian"
        return {
            position: blocks.get(position)
            or (_forced(column, kind) if kind else column_rule.inferred_block(column))
            for position, column in found.items()
        }

    def _worth_modelling(self, wanted: list[int]) -> dict[int, Column]:
        found = dict(zip(wanted, self._columns(wanted), strict=True))
        size = picture_size(self._table, self._options, wanted)
        if size and size[0] * size[1] == len(wanted):
            return found
        reasons = {at: why for at, column in found.items() if (why := column_rule.unfit(column))}
        if reasons:
            parts = [f"{self._heading(at)} as {why}" for at, why in reasons.items()]
            message = "%s: left out %s. To model a column, give its type with --units."
            log.warning(message, self._table.name, listed(parts, 5))
        return {position: column for position, column in found.items() if position not in reasons}

    def _range(self, wanted: list[int]) -> _Range:
        low, high, spellings = math.inf, -math.inf, list(SPELLINGS)
        for chunk in self._chunks:
            known = read_cells(self._table, chunk, wanted, self._options.missing)
            known = known[~np.isnan(known)] if known.dtype.kind == "f" else known
            if known.size:
                low, high = min(low, float(known.min())), max(high, float(known.max()))
                spellings = [
                    (off, on)
                    for off, on in spellings
                    if off <= low and high <= on and ((known == off) | (known == on)).all()
                ]
        return _Range(low, high, spellings[0] if spellings and low <= high else None)

    def _columns(self, wanted: list[int]) -> list[Column]:
        if not wanted:
            return []
        missing, header = self._options.missing, self._table.header
        parts: list[Array] = []
        first_texts: dict[int, str] = {}
        for chunk in self._chunks:
            parts.append(cells.numbers(picked(chunk, wanted), missing))
            is_text = np.isinf(parts[-1])
            for index in np.flatnonzero(is_text.any(axis=0)).tolist():
                if (position := wanted[index]) not in first_texts:
                    first_texts[position] = self._cite(chunk, is_text[:, index], position)
        texts = self._texts(list(first_texts))
        found = []
        for index, position in enumerate(wanted):
            numbers = np.concatenate([part[:, index] for part in parts])
            title = f"{self._table.name}, {self._heading(position)}"
            name, known = header[position] if header else "", numbers[~np.isnan(numbers)]
            counts = texts.get(position, Counter())
            found.append(Column(title, name, known, counts, first_texts.get(position, "")))
        return found

    def _texts(self, wanted: list[int]) -> dict[int, Counter[str]]:
        texts = {position: Counter[str]() for position in wanted}
        for chunk in self._chunks if wanted else ():
            for position, counts in texts.items():
                for cell, count in Counter(chunk.cells[:, position].tolist()).items():
                    text = cells.text(cell)
                    if not math.isnan(cells.number(text, self._options.missing)):
                        counts[text] += count
        return texts

    def _cite(self, chunk: Chunk, is_text: Array, position: int) -> str:
        row = int(is_text.argmax())
        text = cells.text(chunk.cells[row, position])
        citation = f"{self._table.locate(chunk, row, position)}: {quoted(text)}"
        last = cells.text(chunk.cells[row, -1]) or cells.text(chunk.cells[row, -2:][0])
        if position == 0 and text.startswith(("[", "{")) and last.endswith(("]", "}")):
            raise RbmError(f"{citation} starts a list.\n{NO_LISTS}")
        if chunk.cells.dtype != object:
            raise RbmError(f"{citation} is not a finite number. Use NaN for an unknown cell.")
        return citation

    def _heading(self, position: int) -> str:
        name = self._table.header and self._table.header[position]
        return f"column {position + 1}" + (f" ({quoted(name)})" if name else "")


def _parse_units(
    table: Table, text: str | None, wanted: list[int]
) -> tuple[str | None, dict[int, str]]:
    """The type of all columns, if one is given, and those of single columns."""
    default, named = None, dict[int, str]()
    for item in text.split(",") if text is not None else ():
        column, equals, kind = item.rpartition("=")
        if (kind := kind.strip().lower()) not in UNIT_TYPES:
            raise RbmError(
                f"--units: {quoted(kind)} is not one of {', '.join(UNIT_TYPES)}. "
                "Give one type, or a list such as age=gaussian,q1=categorical."
            )
        if equals:
            named |= dict.fromkeys(columns.named(table, column, "--units"), kind)
        else:
            default = kind
    if unused := sorted(set(named).difference(wanted)):
        raise RbmError(f"--units: column {unused[0] + 1} is left out, or is the label.")
    return default, named


def _forced(column: Column, kind: str) -> Block:
    if not len(column.numbers):
        raise RbmError(f"{column.title} has no known value. Leave it out with --ignore.")
    if kind == "categorical":
        return column_rule.categorical(column)
    if kind == "gaussian":
        return column_rule.gaussian(column)
    return column_rule.two_valued(column, kind)


def _cut(span: _Range, threshold: float) -> Greys:
    if not max(span.low, 0) <= threshold < span.high:
        raise RbmError(
            f"--binarize {threshold:g} does not divide the values, which run from {span.low:g} "
            f"to {span.high:g}. Give a threshold between them, of 0 or more."
        )
    return Greys(1, span.white, threshold)


def _merged(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Neighbouring columns that are coded alike, as one block."""
    merged: list[Block] = []
    for _, group in groupby(blocks, lambda block: isinstance(block, Numbers) or block):
        run = list(group)
        if numbers := [block for block in run if isinstance(block, Numbers)]:
            means, scales = zip(*((b.means[0], b.scales[0]) for b in numbers), strict=True)
            merged.append(Numbers(len(run), means, scales))
        else:
            merged.append(replace(run[0], count=len(run)))
    return tuple(merged)
