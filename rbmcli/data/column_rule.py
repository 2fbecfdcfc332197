"""The type of one column of a table, from all its cells. docs/data.md states the rule."""

import logging
import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.data import cells
from rbmcli.data.column_types import (
    BITS,
    SPELLINGS,
    SPINS,
    Bits,
    Block,
    Categories,
    Levels,
    Numbers,
    Spins,
)
from rbmcli.data.table import quoted

log = logging.getLogger(__name__)

MOST_INTEGER_CATEGORIES = 20
MOST_CATEGORIES = 10_000
FEWEST_IDENTIFIERS = 8  # fewer values may well all differ by chance
_IDENTIFIER_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key)$)|[a-z](Id|ID)$")


@dataclass(frozen=True)
class Column:
    title: str  # for messages
    name: str
    numbers: Array  # of the known cells, with NOT_A_NUMBER for text
    texts: Counter[str]  # the known cells as written, if any is text
    first_text: str = ""  # where it is, and what it says

    @cached_property
    def distinct(self) -> Array:
        return np.unique(self.numbers[np.isfinite(self.numbers)]).astype(np.float64) + 0.0

    @property
    def is_whole(self) -> bool:
        return bool((self.distinct == np.rint(self.distinct)).all())

    @property
    def is_few_integers(self) -> bool:
        return self.is_whole and len(self.distinct) <= MOST_INTEGER_CATEGORIES

    @property
    def is_mostly_numbers(self) -> bool:
        return 2 * int(np.isfinite(self.numbers).sum()) > len(self.numbers)

    def spelling(self) -> Levels | None:
        if self.texts or len(self.distinct) > 2:
            return None
        return next((pair for pair in SPELLINGS if set(self.distinct.tolist()) <= set(pair)), None)

    def categories(self) -> tuple[str, ...]:
        """Numbers by size, then text by alphabet, so that neither case nor row order matters."""
        if not self.texts:
            return tuple(map(cells.text, self.distinct.tolist()))
        names = {t.lower() if t.lower() in cells.WORDS else t: t for t in sorted(self.texts)}
        return tuple(sorted(names.values(), key=lambda t: (cells.number(t), t.casefold(), t)))


def unfit(column: Column) -> str | None:
    """Why the column is not modelled unless --units names it."""
    count = len(column.numbers)
    if count == 0:
        return "empty"
    if len(column.texts) == 1 and count > 1:
        return "constant text"
    return "an identifier" if _is_identifier(column) else None


def _is_identifier(column: Column) -> bool:
    count, kinds = len(column.numbers), len(column.texts or column.distinct)
    many = kinds > MOST_INTEGER_CATEGORIES
    if not (column.is_whole or (column.texts and not column.is_mostly_numbers)):
        return False
    if _IDENTIFIER_NAME.search(column.name) and (many or kinds == count > 2):
        return True
    if column.texts and not column.is_mostly_numbers:
        return kinds == count >= FEWEST_IDENTIFIERS or (many and 2 * kinds >= count)
    if column.texts or not kinds == count >= FEWEST_IDENTIFIERS:
        return False
    is_run = column.distinct[-1] - column.distinct[0] == count - 1
    return bool(is_run or (column.numbers == column.distinct).all())


def inferred_block(column: Column) -> Block:
    if column.texts:
        if column.is_mostly_numbers and not column.is_few_integers:
            raise _not_a_number(column)
        if column.is_mostly_numbers:
            log.warning("%s is text among numbers, so all are categories.", column.first_text)
        return categorical(column)
    if (levels := column.spelling()) in (BITS, SPINS):
        return Bits(1) if levels == BITS else Spins(1)
    if column.is_few_integers:
        return categorical(column)
    if column.is_whole and len(column.distinct) == len(column.numbers):
        log.info("%s never repeats a value. If it is an identifier, --ignore it.", column.title)
    return gaussian(column)


def categorical(column: Column) -> Categories:
    if len(categories := column.categories()) > MOST_CATEGORIES:
        raise RbmError(
            f"{column.title} has {len(categories):,} different values, and {MOST_CATEGORIES:,} "
            "categories are the most. Group them, or --ignore the column."
        )
    return Categories(1, categories)


def gaussian(column: Column) -> Numbers:
    if column.texts:
        raise _not_a_number(column)
    numbers = column.numbers.astype(np.float64)
    with np.errstate(over="ignore", invalid="ignore"):
        mean, scale = float(numbers.mean()), float(numbers.std())
    if not math.isfinite(scale):
        raise RbmError(f"{column.title} has numbers too large to model. Rescale them.")
    return Numbers(1, (mean,), (scale if scale and len(column.distinct) > 1 else 1.0,))


def two_valued(column: Column, kind: str) -> Block:
    if (levels := column.spelling()) is None:
        other = next(name for name in reversed(column.categories()) if name not in ("0", "1"))
        raise RbmError(
            f"{column.title} holds {quoted(other)}, but {kind} units take 0/1, -1/1 or yes/no. "
            "Make it categorical with --units, or cut numbers with --binarize."
        )
    return Spins(1, levels) if kind == "spin" else Bits(1, levels)


def _not_a_number(column: Column) -> RbmError:
    return RbmError(
        f"{column.first_text} is not a number.\n"
        "Correct it, name it with --missing, or make the column categorical with --units."
    )
