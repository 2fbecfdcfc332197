"""What changing one column of a row does to its log-probability."""

import numpy as np

from rbmcli.backends.cpu.sums.flips import Odds, hidden_gains
from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.workers import share, steps_per_call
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
        self._linear = _signed(gaps, rbm.visible_bias[:, None])[:, 0]
        self._table = _signed(gaps, rbm.weights)
        self._run = int(_WIDEST_EXPONENT / (2 * max(self._table.max(), 1)))
        if self._run:
            np.exp(self._table, out=self._table)

    def gains(self, rows: Floats) -> Floats:
        """The change in each row's log-probability from flipping each two-valued unit, or from
        switching a column to each of its categories. Gaussian units get 0.
        """
        fields, picks = self.rbm.hidden_field(rows), self._picks(rows)
        linear = self._linear[picks[..., 0]] + self._linear[picks[..., 1]]
        if self._run:
            return np.asarray(linear + _hidden_gains(Odds(self._table, self._run), fields, picks))
        # The weights are too large for their exponentials, so the table still holds the weights.
        gains = [
            softplus(field + self._table[pairs].sum(axis=1)).sum(axis=1) - softplus(field).sum()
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


def _hidden_gains(odds: Odds, fields: Floats, picks: Integers) -> Floats:
    on, off = np.exp(-softplus(-fields)), np.exp(-softplus(fields))
    gains, row_work = np.empty(picks.shape[:2]), 5 * odds.table.size

    def share_rows(first: int, count: int) -> None:
        def job(start: int, stop: int) -> None:
            at = slice(first + start, first + stop)
            hidden_gains(odds, on[at], off[at], picks[at], gains[at])

        share(job, count, count * row_work)

    stride = steps_per_call(row_work)
    for first in range(0, len(fields), stride):
        share_rows(first, min(stride, len(fields) - first))
    return gains
