"""What one cell of text means."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.text_safety import from_cell

WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
MISSING = frozenset({"", "?", "na", "nan", "n/a", "#n/a", "<na>", "null"})
NOT_A_NUMBER = math.inf  # no reader accepts an infinity, so it can stand for any other text


@lru_cache(maxsize=4096)
def number(cell: str, missing: str | None = None) -> float:
    """The cell's value, NaN if it is missing, or NOT_A_NUMBER."""
    text = cell.strip().lower()
    if text in MISSING or (missing is not None and text == missing.strip().lower()):
        return math.nan
    if text in WORDS:
        return WORDS[text]
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return NOT_A_NUMBER
    if "_" in text or not math.isfinite(value):
        return NOT_A_NUMBER
    return math.nan if missing is not None and value == number(missing) else value


def is_text(cell: str, missing: str | None = None) -> bool:
    return number(cell, missing) == NOT_A_NUMBER


def numbers(cells: Array, missing: str | None) -> Array:
    """A chunk's cells as numbers, by the rules of `number`."""
    if cells.dtype == object:
        return mapped(lambda cell: number(cell, missing), cells, float)
    if missing is not None and math.isfinite(marker := number(missing)):
        return np.where(cells == marker, np.nan, cells)
    return cells


def mapped(function: Callable[[Any], Any], cells: Array, dtype: type = object) -> Array:
    """The function is called once for each different cell."""
    if cells.dtype != object:
        distinct, places = np.unique(cells, return_inverse=True)
        return np.array(list(map(function, distinct)), dtype)[places].reshape(cells.shape)
    texts = cells.ravel().tolist()
    values = {text: function(text) for text in set(texts)}
    return np.fromiter(map(values.__getitem__, texts), dtype, len(texts)).reshape(cells.shape)


def text(cell: object) -> str:
    """A cell of a chunk as the user wrote it."""
    if isinstance(cell, bool | np.bool_):
        return str(int(cell))
    return from_cell(cell) if isinstance(cell, str) else str(cell).removesuffix(".0")
