"""Sampling an RBM, and auditing its samplers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Rows
from rbmcli.data.table import quoted
from rbmcli.io.models import Model
from rbmcli.io.reading import encode_cell
from rbmcli.mcmc.chains import Method, Sampler
from rbmcli.models.rbm.conditional import conditional, with_given
from rbmcli.models.rbm.inference.labels import label_posterior, with_label
from rbmcli.models.rbm.sampling import rbm_sampler
from rbmcli.models.sampling import Request, Samples
from rbmcli.units.rbm import RBM


def sample(model: Model[RBM], request: Request, given: Sequence[tuple[str, str]] = ()) -> Samples:
    """`given` holds pairs of a column and the value that it is fixed at, as a user types them."""
    rbm = model.machine.at_temperature(request.temperature)

    def energy(rows: Floats) -> Floats:
        return request.temperature * rbm.mean_energy(rows)

    sampler = given_sampler(rbm, request, given_row(model.coding, given))
    return Samples(sampler, request, model.coding, energy)


def given_row(coding: Coding, given: Sequence[tuple[str, str]]) -> Floats:
    """The given cells as a row of units, with NaN in the rest."""
    row = np.full(coding.units, np.nan)
    for column, value in given:
        units, values = encode_cell(coding, column, value)
        if not (np.isnan(row[units]) | (row[units] == values)).all():
            raise RbmError(f"--given sets column {quoted(column)} to two values. Keep one.")
        row[units] = values
    return row


def given_sampler(rbm: RBM, request: Request, given: Floats) -> Sampler:
    free, start = np.isnan(given), request.start
    if start:
        parts = [_starting_rows(rbm, chunk)[:, free] for chunk in start.chunks()]
        start = Rows.concatenate([Rows.from_array(part) for part in parts])
    if free.all():
        return rbm_sampler(rbm, request.method, request.seed, start)
    sampler = rbm_sampler(conditional(rbm, given), request.method, request.seed, start)
    return with_given(sampler, given)


def _starting_rows(rbm: RBM, rows: Floats) -> Floats:
    """Rows that lack their label start with its posterior."""
    if not np.isnan(rows).any():
        return rows
    return np.where(np.isnan(rows), with_label(rbm, rows, label_posterior(rbm, rows)), rows)


def audit(rbm: RBM, method: Method, temperature: float, seed: int) -> dict[str, Any]:
    from rbmcli.mcmc.finite import audit
    from rbmcli.models.rbm.audit import rbm_subject

    return audit.audit(rbm_subject(rbm.at_temperature(temperature), method, seed))
