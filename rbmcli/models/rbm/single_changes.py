"""What changing one column of a row does to its log-probability."""

import numpy as np

from rbmcli.backends import cpu
from rbmcli.core.arrays import Floats, Integers
from rbmcli.units.binary import softplus
from rbmcli.units.categorical import Categorical
from rbmcli.units.rbm import RBM

# A float64 holds e to this power, and to its negative, with all its digits.
_WIDEST_EXPONENT = 700


class SingleChanges:
    """Row i of its tables is for unit i rising, row units + i for it falling, and the last for
    no move. A change is two of these rows, since one category falls as another rises.
    """

    def __init__(self, rbm: RBM) -> None:
        self.rbm, gaps = rbm, np.zeros(rbm.units)
        for block, at in rbm.visible.spans():
            if (states := block.states()) is not None:
                gaps[at] = np.ptp(states)
        self._linear = _signed(gaps, rbm.visible.bias[:, None])[:, 0]
        self._table = _signed(gaps, rbm.weights)
        self._run = int(_WIDEST_EXPONENT / (2 * max(self._table.max(), 1)))
        self._run *= rbm.hidden.is_binary
        if self._run:
            np.exp(self._table, out=self._table)

    def gains(self, rows: Floats) -> Floats:
        """The change in each row's log-probability from flipping each two-valued unit, or from
        switching a column to each of its categories. Gaussian units get 0.
        """
        fields, picks = self.rbm.hidden_field(rows), self._picks(rows)
        linear = self._linear[picks[..., 0]] + self._linear[picks[..., 1]]
        if self._run:
            on, off = np.exp(-softplus(-fields)), np.exp(-softplus(fields))
            return np.asarray(linear + cpu.hidden_gains(self._table, self._run, on, off, picks))
        # Only bits have odds, and large weights overflow them, so the table still holds weights.
        log_normaliser = self.rbm.hidden.log_normaliser
        gains = [
            log_normaliser(field + self._table[pairs].sum(axis=1)) - log_normaliser(field)
            for field, pairs in zip(fields, picks, strict=True)
        ]
        return np.asarray(linear + gains)

    def _picks(self, rows: Floats) -> Integers:
        count = self.rbm.units
        units, picks = np.arange(count), np.full((*rows.shape, 2), 2 * count, np.int32)
        for block, at in self.rbm.visible.spans():
            if isinstance(block, Categorical):
                current = at.start + np.nonzero(rows[:, at])[1].reshape(len(rows), -1)
                picks[:, at, 0] = units[at]
                picks[:, at, 1] = count + current.repeat(block.width, axis=1)
            else:
                picks[:, at, 0] = units[at] + count * (rows[:, at] > 0)
        return picks


def _signed(gaps: Floats, values: Floats) -> Floats:
    table = np.zeros((2 * len(values) + 1, values.shape[1]))
    rising, falling = np.split(table[:-1], 2)
    np.multiply(gaps[:, None], values, out=rising)
    np.negative(rising, out=falling)
    return table
