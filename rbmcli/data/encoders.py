"""From the cells of one block of columns to its units."""

import logging
import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.data import cells
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import SPELLINGS, Bits, Block, Categories, Greys, Numbers, Spins
from rbmcli.data.table import listed, quoted

log = logging.getLogger(__name__)

_UNKNOWN, _UNSEEN = -1, -2
_FARTHEST = 1e15  # standard deviations; the square must fit a float32

# Takes the cells and the mark of a missing one. A missing cell has NaN in all its units.
BlockEncoder = Callable[[Array, str | None], Floats]


class BadCells(Exception):
    """The cells that a block cannot take. `reason` follows the first of them in a sentence."""

    def __init__(self, where: Array, reason: str) -> None:
        self.where, self.reason = where, reason


def block_encoder(block: Block, rescale: bool = False) -> BlockEncoder:
    """With `rescale`, greys may also come as bits or probabilities."""
    if isinstance(block, Bits | Spins):
        return BitEncoder(isinstance(block, Spins))
    if isinstance(block, Greys):
        return _GreyEncoder(block, rescale)
    if isinstance(block, Categories):
        return _OneHotEncoder(block.categories)
    assert isinstance(block, Numbers)
    return partial(_standardised, np.array(block.means), np.array(block.scales))


class BitEncoder:
    """Takes any one spelling, narrowing it down as values turn up."""

    def __init__(self, spins: bool = False) -> None:
        self.spellings, self._spins = list(SPELLINGS), spins

    def __call__(self, raw: Array, missing: str | None) -> Floats:
        numbers = cells.numbers(raw, missing)
        unknown = np.isnan(numbers)
        fits = {(a, b): (numbers == a) | (numbers == b) | unknown for a, b in self.spellings}
        self.spellings = [levels for levels, fit in fits.items() if fit.all()]
        if not self.spellings:
            off, on = max(fits, key=lambda levels: int(fits[levels].sum()))
            raise BadCells(~fits[off, on], f"is neither {off} nor {on}.")
        values: Floats = (numbers > 0).astype(np.float32, order="C")
        if unknown.any():
            values[unknown] = np.nan
        return 2 * values - 1 if self._spins else values


class _GreyEncoder:
    def __init__(self, block: Greys, rescale: bool) -> None:
        self._block = block
        self._top = None if rescale and block.top > 1 else block.top

    def __call__(self, raw: Array, missing: str | None) -> Floats:
        numbers, block = cells.numbers(raw, missing), self._block
        top = self._top_of(numbers)
        if block.threshold is not None and top == block.top:
            _require_numbers(numbers)
            return np.where(np.isnan(numbers), np.nan, numbers > block.threshold).astype(np.float32)
        if (outside := (numbers < 0) | (numbers > top)).any():
            whose = "the model's grey levels" if top == block.top else "the rows before it"
            raise BadCells(outside, f"is not from 0 to {top:g}, like {whose}. Rescale the values.")
        values: Floats = numbers.astype(np.float32, order="C") / np.float32(top)
        if block.threshold is not None:
            np.copyto(values, values * block.top > block.threshold, where=~np.isnan(values))
        return values

    def _top_of(self, numbers: Array) -> float:
        """The first rows that are not all black decide."""
        if self._top is None and (numbers > 0).any():
            self._top = self._block.top if (numbers > 1).any() else 1
            if self._top == 1:
                message = "The model's greys run to %g and these only to 1, so 1 is read as %g."
                log.warning(message, self._block.top, self._block.top)
        return self._top or self._block.top


def _standardised(means: Floats, scales: Floats, raw: Array, missing: str | None) -> Floats:
    numbers = cells.numbers(raw, missing)
    _require_numbers(numbers)
    if (far := abs(numbers - means) / _FARTHEST > scales).any():
        raise BadCells(far, "is too far from the model's numbers. Correct it, or see --missing.")
    values: Floats = ((numbers - means) / scales).astype(np.float32, order="C")
    return values


def _require_numbers(numbers: Array) -> None:
    if (wrong := np.isinf(numbers)).any():
        raise BadCells(wrong, "is not a number. Correct it, or name it with --missing.")


class _OneHotEncoder:
    def __init__(self, categories: Sequence[str]) -> None:
        self._categories = categories
        self._by_name = {name: code for code, name in enumerate(categories)}
        self._by_value = {cells.number(name): code for code, name in enumerate(categories)}
        self._by_value.pop(cells.NOT_A_NUMBER, None)

    def __call__(self, raw: Array, missing: str | None) -> Floats:
        codes = cells.mapped(partial(self._code, missing=missing), raw, np.int64)
        if (unseen := codes == _UNSEEN).any():
            raise BadCells(
                unseen,
                f"is not among the model's categories: {listed(self._categories)}.\n"
                "Correct it, name it with --missing, or train on rows that have it.",
            )
        values: Floats = (codes[..., None] == np.arange(len(self._categories))).astype(np.float32)
        values[codes == _UNKNOWN] = np.nan
        return values.reshape(len(raw), -1)

    def _code(self, cell: object, missing: str | None) -> int:
        name = cells.text(cell)
        if math.isnan(value := cells.number(name, missing)):
            return _UNKNOWN
        return self._by_name.get(name, self._by_value.get(value, _UNSEEN))


def encode_cell(coding: Coding, column: str, value: str) -> tuple[slice, Floats]:
    """The units of a column, given by name or by its number from 1, and what `value` makes them."""
    position = _position(coding, column.strip())
    block, span, units = next(span for span in coding.spans() if position < span[1].stop)
    offset = position - span.start
    if isinstance(block, Numbers):
        block = Numbers(1, block.means[offset : offset + 1], block.scales[offset : offset + 1])
    try:
        values = block_encoder(block)(np.array([[value]], object), None)[0]
    except BadCells as bad:
        reason = bad.reason.splitlines()[0].split(". ")[0].rstrip(".")
        raise RbmError(f"Column {quoted(column)}: {quoted(value)} {reason}.") from None
    if np.isnan(values).any():
        raise RbmError(f"Column {quoted(column)}: {quoted(value)} means unknown. Give a value.")
    first = units.start + offset * block.width
    return slice(first, first + block.width), values


def _position(coding: Coding, column: str) -> int:
    """Among the modelled columns, the label being the last."""
    names = dict(enumerate(coding.names or ()))
    numbers = {str(original + 1): position for position, original in enumerate(coding.columns)}
    if label := coding.label:
        names[len(coding.columns)] = label.name
        numbers["label"] = len(coding.columns)
        if label.column is not None:
            numbers[str(label.column + 1)] = len(coding.columns)
    exact = [position for position, name in names.items() if name == column]
    found = exact or [
        position for position, name in names.items() if name.lower() == column.lower()
    ]
    if len(found) == 1:
        return found[0]
    if column in numbers:
        return numbers[column]
    choices = f", or one of {listed(list(names.values()))}" if names else ""
    raise RbmError(
        f"The model has {'more than one' if found else 'no'} column {quoted(column)}. "
        f"Give a modelled column's number, from 1{choices}."
    )
