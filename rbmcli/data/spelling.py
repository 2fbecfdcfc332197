"""From units back to cells: categories by their names, numbers in the user's own units."""

import math
from typing import Any

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.data import cells
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Bits, Block, Categories, Greys, Numbers, Spins

_DIGITS = 5  # decimals of a standard deviation or a probability that survive in float32


def line(block: Block) -> tuple[Floats | float, Floats | float]:
    """The offset and slope that turn a unit into the user's value. Categories stay 0 and 1."""
    if isinstance(block, Bits):
        return block.levels[0], block.levels[1] - block.levels[0]
    if isinstance(block, Spins):
        return sum(block.levels) / 2, (block.levels[1] - block.levels[0]) / 2
    if isinstance(block, Numbers):
        return np.array(block.means), np.array(block.scales)
    return 0, block.top if isinstance(block, Greys) else 1


def unit_lines(coding: Coding) -> tuple[Floats, Floats]:
    """`line`, for every unit."""
    offsets, slopes = np.empty((2, coding.units))
    for block, _, units in coding.spans():
        offsets[units], slopes[units] = line(block)
    return offsets, slopes


def spelt_blocks(values: Array, coding: Coding) -> list[Array]:
    """Each block's cells: numbers with NaN where missing, or names with None."""
    return [_spelt(values[:, units], block) for block, _, units in coding.spans()]


def _spelt(values: Array, block: Block) -> Array:
    if isinstance(block, Categories):
        groups = values.reshape(len(values), block.count, block.width)
        codes = np.where(np.isnan(groups[..., 0]), block.width, groups.argmax(axis=2))
        spelt: Array = _meanings(block.categories)[codes]
        return spelt
    offset, slope = line(block)
    numbers = offset + slope * values.astype(np.float64)
    if isinstance(block, Numbers):
        places = [_DIGITS - math.floor(math.log10(scale)) for scale in block.scales]
        return np.column_stack(list(map(np.round, numbers.T, places))) + 0.0
    is_levels = isinstance(block, Greys) and block.top >= 255
    return np.round(numbers, 0 if is_levels else _DIGITS) + 0.0


def _meanings(categories: tuple[str, ...]) -> Array:
    numbers = [cells.number(name) for name in categories]
    if all(map(math.isfinite, numbers)) and tuple(map(cells.text, numbers)) == categories:
        return np.array([*numbers, math.nan])
    return np.array([*categories, None], object)


def decode_cells(values: Array, coding: Coding) -> list[list[Any]]:
    """Rows as numbers and names, with None for a missing cell. A label comes last."""
    rows: list[list[Any]] = np.hstack(list(map(_plain, spelt_blocks(values, coding)))).tolist()
    return rows


def _plain(spelt: Array) -> Array:
    if spelt.dtype == object:
        return spelt
    plain, whole = spelt.astype(object), (spelt == np.rint(spelt)) & (abs(spelt) < 2**53)
    plain[whole] = spelt[whole].astype(np.int64)
    plain[np.isnan(spelt)] = None
    return plain


def brightness(values: Array, coding: Coding) -> Floats:
    """Rows as pixels from 0 to 1, without the label. A Gaussian's mean is mid-grey."""
    parts = []
    for block, _, units in list(coding.spans())[: len(coding.column_blocks)]:
        if isinstance(block, Categories):
            raise RbmError(
                "Categories cannot be drawn as pictures. Give grey images their --shape."
            )
        reach = 2 if isinstance(block, Numbers) else 1
        part = values[:, units]
        is_centred = isinstance(block, Numbers | Spins)
        parts.append(np.clip((part / reach + 1) / 2, 0, 1) if is_centred else part)
    return np.hstack(parts)
