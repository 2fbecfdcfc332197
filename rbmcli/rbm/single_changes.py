"""What changing one column of a row does to its log-probability."""

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.workers import share, steps_per_call
from rbmcli.kernels.flips import Odds, hidden_gains
from rbmcli.rbm.model import RBM
from rbmcli.rbm.units.binary import softplus
from rbmcli.rbm.units.categorical import Categorical

# A float64 holds e to this power, and to its negative, with all its digits.
_WIDEST_EXPONENT = 700


def change_gains(rbm: RBM, rows: Floats) -> Floats:
    """The change in each row's log-probability from flipping each two-valued unit, or from
    switching a column to each of its categories. Gaussian units get 0.
    """
    gaps, picks = _moves(rbm, rows)
    shifts = _signed(gaps[:, None] * rbm.weights)
    linear = _signed(gaps * rbm.visible_bias)[picks].sum(axis=2)
    fields, reach = rbm.hidden_field(rows), 2 * max(shifts.max(), 1)
    if reach > _WIDEST_EXPONENT:
        gains = [
            softplus(field + shifts[pairs].sum(axis=1)).sum(axis=1) - softplus(field).sum()
            for field, pairs in zip(fields, picks, strict=True)
        ]
        return np.asarray(linear + gains)
    odds = Odds(np.exp(shifts, out=shifts), int(_WIDEST_EXPONENT / reach))
    return np.asarray(linear + _hidden_gains(odds, fields, picks))


def _signed(values: Floats) -> Floats:
    """Row i is for unit i rising, row units + i for it falling, and the last for no move."""
    return np.ascontiguousarray(np.concatenate([values, -values, np.zeros_like(values[:1])]))


def _moves(rbm: RBM, rows: Floats) -> tuple[Floats, Integers]:
    """How far each unit moves, and the two rows of `_signed` that make up each change."""
    units, gaps = np.arange(rbm.units), np.zeros(rbm.units)
    picks = np.full((*rows.shape, 2), 2 * rbm.units, np.int32)
    for block, at in rbm.visible.spans():
        if isinstance(block, Categorical):
            current = at.start + np.nonzero(rows[:, at])[1].reshape(len(rows), -1)
            gaps[at], picks[:, at, 0] = 1, units[at]
            picks[:, at, 1] = rbm.units + current.repeat(block.width, axis=1)
        elif (states := block.states()) is not None:
            gaps[at], picks[:, at, 0] = np.ptp(states), units[at] + rbm.units * (rows[:, at] > 0)
    return gaps, picks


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
