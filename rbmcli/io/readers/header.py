"""Whether a line names the columns, judged by the rows below it and by the model's coding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rbmcli.core.text_safety import from_cell
from rbmcli.data import cells
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import SPELLINGS, Categories
from rbmcli.data.table import ReadContext
from rbmcli.io.readers.dialect import Record

LEVELS = {level for levels in SPELLINGS for level in levels}
INDEX_NAMES = ("", "Unnamed: 0")


class HeaderGuess(NamedTuple):
    is_header: bool
    sure: bool = True


@dataclass(frozen=True)
class _Values:
    """What is known of a column's values."""

    numbers: frozenset[float]
    texts: frozenset[str]
    numeric: bool
    repeats: bool  # so a text that it lacks is unusual


def judge(row: Record, below: list[Record], context: ReadContext) -> HeaderGuess:
    names = tuple(map(from_cell, row.cells))
    if holds_stored_names(names, context.coding):
        return HeaderGuess(True)
    if names[0] in INDEX_NAMES and is_counting(names[1:]) and below and labels_rows(below):
        return HeaderGuess(True)
    missing = context.options.missing
    pairs = zip(names, _columns(len(names), below, context), strict=True)
    filled = [(name, c) for name, c in pairs if not math.isnan(cells.number(name, missing))]
    if numeric := [(name, column) for name, column in filled if column.numeric]:
        return _over_numbers(numeric, filled, context)
    if not below and not context.coding:
        return HeaderGuess(bool(filled) and all(cells.is_text(name) for name, _ in filled))
    guess = _over_texts(filled, has_gaps=not all(names[1:]))
    return _doubted(names, context.coding) if guess.is_header and context.coding else guess


def _doubted(names: Sequence[str], coding: Coding) -> HeaderGuess:
    """Words that are not the model's names may be a faulty row, which must not vanish."""
    if set(names) & set(coding.names or ()):
        return HeaderGuess(True)
    categories = {text.lower() for kind in _stored(len(names), coding).values() for text in kind}
    if any(name.lower() in categories for name in names):
        return HeaderGuess(False, sure=False)
    return HeaderGuess(True, sure=bool(coding.names))  # with names, the mismatch is refused later


def holds_stored_names(names: Sequence[str], coding: Coding | None) -> bool:
    return bool(coding and coding.names and set(coding.names) <= set(names))


def _over_numbers(
    numeric: list[tuple[str, _Values]], filled: list[tuple[str, _Values]], context: ReadContext
) -> HeaderGuess:
    """A word above numbers is a name, unless the rest of its line looks like a row."""
    words = sum(cells.is_text(name) and name not in column.texts for name, column in numeric)
    values = [(name, column) for name, column in numeric if not cells.is_text(name)]
    known = sum(name in column.texts for name, column in filled)
    if all(name.lower() in cells.WORDS for name, _ in values):  # a column may be called "No"
        return HeaderGuess(words > len(values) + known, sure=not (words and known))
    if context.any_numbers or not all(name.isdecimal() for name, _ in values):
        return HeaderGuess(False)
    return _numbered(values, has_words=words > 0, has_known=known > 0)


def _numbered(values: list[tuple[str, _Values]], has_words: bool, has_known: bool) -> HeaderGuess:
    """Whether whole numbers are names (0,1,2,..., positions or years) or a row."""
    numbers = [int(name) for name, _ in values]
    seen = [column.numbers for _, column in values]
    if len(set(numbers)) < len(numbers) or set(numbers) <= LEVELS or not all(seen):
        return HeaderGuess(False)
    steps = {right - left for left, right in pairwise(numbers)}
    rising = min(steps, default=1) > 0
    if any(frozenset.union(*seen) <= set(levels) for levels in SPELLINGS):
        return HeaderGuess(rising if LEVELS & set(numbers) else len(numbers) > 1 or has_words)
    foreign = [
        not min(column) <= number <= max(column) or not any(x.is_integer() for x in column)
        for number, column in zip(numbers, seen, strict=True)
    ]
    if has_known or not rising:
        return HeaderGuess(False)
    if numbers[0] == 0 and steps == {1} and len(numbers) > 2:
        return HeaderGuess(True, sure=any(foreign) or len(numbers) > 5)
    if all(foreign) and (has_words or (steps == {1} and min(map(len, seen)) > 2)):
        return HeaderGuess(True, sure=False)
    return HeaderGuess(False, sure=not has_words)


def _over_texts(filled: list[tuple[str, _Values]], has_gaps: bool) -> HeaderGuess:
    """Categories come up again below; names do not, and differ from each other."""
    names = [name for name, _ in filled]
    known = sum(name in column.texts for name, column in filled)
    new = sum(name not in column.texts and column.repeats for name, column in filled)
    if not names or not any(map(cells.is_text, names)) or (known and known >= new):
        return HeaderGuess(False)
    if has_gaps or len(set(names)) < len(names):
        return HeaderGuess(False, sure=not new)
    return HeaderGuess(True, sure=new > 1 and not known)


def _columns(width: int, below: list[Record], context: ReadContext) -> list[_Values]:
    texts = zip(*(row.cells for row in below), strict=True) if below else [()] * width
    columns = [_observed(column, context.options.missing) for column in texts]
    for at, categories in _stored(width, context.coding).items():
        numeric = not any(map(cells.is_text, categories))
        numbers = columns[at].numbers | _observed(categories, None).numbers
        columns[at] = _Values(numbers, frozenset(() if numeric else categories), numeric, True)
    return columns


def _observed(column: Sequence[str], missing: str | None) -> _Values:
    """Each different cell is parsed once, since wide tables repeat a few."""
    values = {cell: cells.number(cell, missing) for cell in set(column)}
    numbers = frozenset(filter(math.isfinite, values.values()))
    if cells.NOT_A_NUMBER not in values.values():
        return _Values(numbers, frozenset(), bool(numbers), True)
    texts = [from_cell(cell) for cell in column if values[cell] == cells.NOT_A_NUMBER]
    numeric = sum(math.isfinite(values[cell]) for cell in column) > len(texts)
    return _Values(numbers, frozenset(texts), numeric, 2 * len(set(texts)) <= len(texts))


def _stored(width: int, coding: Coding | None) -> dict[int, tuple[str, ...]]:
    """The model's categories, none for numbers, by their place in a row of this width."""
    if coding is None or width not in (coding.width, len(coding.columns)):
        return {}
    kinds = [
        block.categories if isinstance(block, Categories) else ()
        for block in coding.column_blocks
        for _ in range(block.count)
    ]
    places = range(width) if width == len(kinds) else coding.columns
    return dict(zip(places, kinds, strict=True))


def labels_rows(rows: list[Record]) -> bool:
    """Whether the first column could be an index: it counts from 0, or holds more than bits."""
    labels = [row.cells[0].strip() for row in rows]
    values = [cells.number(label) for label in labels]
    if all(value in LEVELS or math.isnan(value) for value in values):
        return is_counting(labels)
    return all(cells.is_text(label) or label.isdecimal() for label in labels)


def is_counting(texts: Sequence[str], start: int = 0) -> bool:
    return all(text.strip() == str(count) for count, text in enumerate(texts, start))
