"""An RBM with some columns held fixed is a smaller RBM, which every sampler can draw from."""

from collections.abc import Sequence

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.encoders import encode_cell
from rbmcli.data.rows import Rows
from rbmcli.data.table import quoted
from rbmcli.mcmc.chains import Sampler
from rbmcli.models.rbm.inference.labels import label_posterior, with_label
from rbmcli.models.rbm.sampling import rbm_sampler
from rbmcli.models.sampling import SampleRequest
from rbmcli.options.sampling import GIVEN
from rbmcli.units.rbm import RBM


def given_row(coding: Coding, given: Sequence[tuple[str, str]]) -> Floats:
    """The given cells as a row of units, with NaN in the rest."""
    row = np.full(coding.units, np.nan)
    for column, value in given:
        units, values = encode_cell(coding, column, value)
        if not (np.isnan(row[units]) | (row[units] == values)).all():
            raise RbmError(f"{GIVEN} sets column {quoted(column)} to two values. Keep one.")
        row[units] = values
    return row


def given_sampler(rbm: RBM, request: SampleRequest, given: Floats) -> Sampler:
    free, start = np.isnan(given), request.start
    if start:
        parts = [_starting_rows(rbm, chunk)[:, free] for chunk in start.chunks()]
        start = Rows.concatenate([Rows.from_array(part) for part in parts])
    model = rbm if free.all() else conditional(rbm, given)
    sampler = rbm_sampler(model, request.method, request.seed, start, request.plan)
    return sampler if free.all() else with_given(sampler, given)


def _starting_rows(rbm: RBM, rows: Floats) -> Floats:
    """Rows that lack their label start with its posterior."""
    if not np.isnan(rows).any():
        return rows
    return np.where(np.isnan(rows), with_label(rbm, rows, label_posterior(rbm, rows)), rows)


def conditional(rbm: RBM, given: Floats) -> RBM:
    """The model of the units that are NaN in the row `given`, given the others."""
    free = np.isnan(given)
    if not free.any():
        raise RbmError(f"{GIVEN} fixes every column, which leaves nothing to draw.")
    return RBM(
        rbm.visible.subset(free),
        rbm.hidden.with_bias(rbm.hidden_field(np.nan_to_num(given)[None])[0]),
        rbm.weights[free],
        None if rbm.base_bias is None else rbm.base_bias[free],
        ladder=tuple(conditional(rung, given) for rung in rbm.ladder),
        mixture=rbm.mixture and rbm.mixture.subset(free),
    )


def with_given(sampler: Sampler, given: Floats) -> Sampler:
    """A sampler of whole rows, from one of the conditional model."""

    def whole(drawn: Floats, _numbers: range, _sweeps: int) -> Floats:
        rows = np.tile(given.astype(np.float32), (len(drawn), 1))
        rows[:, np.isnan(given)] = drawn
        return rows

    return sampler.mapped(whole)
