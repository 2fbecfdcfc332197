"""Sampling a deep belief network, and bounding the probability of rows under it."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rbmcli.api.evaluation import drawn_greys, subject
from rbmcli.api.inference import counted
from rbmcli.api.rbm_sampling import given_row, given_sampler
from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort
from rbmcli.data.rows import Batch, Rows
from rbmcli.io.models import Model
from rbmcli.models.dbn.inference import bound_terms
from rbmcli.models.dbn.network import DBN
from rbmcli.models.dbn.sampling import descending
from rbmcli.models.log_z import log_z_report, warn_of_doubt
from rbmcli.models.rbm.labelled_measures import Accuracy
from rbmcli.models.rbm.partition import find_log_z
from rbmcli.models.sampling import Request, Samples

log = logging.getLogger(__name__)


def sample(model: Model[DBN], request: Request, given: Sequence[tuple[str, str]] = ()) -> Samples:
    dbn = model.machine
    if request.temperature != 1:
        raise RbmError("A deep belief network has no energy for --temperature to divide.")
    columns, label = dbn.split(given_row(model.coding, given)[None])
    if not np.isnan(columns).all():
        raise RbmError("--given can hold only the label of a deep belief network.")
    top_given = np.concatenate([np.full(dbn.sizes[-2], np.nan), label[0]])
    start = request.start and Rows.concatenate(
        [Rows.from_array(dbn.lifted(chunk).round()) for chunk in request.start.chunks()]
    )
    top = given_sampler(dbn.top, replace(request, start=start), top_given)

    def energy(rows: Floats) -> Floats:
        return dbn.top.mean_energy(dbn.lifted(rows))

    return Samples(descending(dbn, top, request.seed), request, model.coding, energy)


def evaluate(model: Model[DBN], batches: Iterable[Batch], effort: Effort) -> dict[str, Any]:
    dbn, rows, total = model.machine, 0, 0.0
    accuracy = Accuracy(dbn.top)
    for batch in counted(batches, "scoring"):
        rows += len(batch.values)
        total += float(_bound_terms(model, batch, effort).sum())
        if dbn.label_units:
            accuracy.add(dbn.lifted(batch.values))
    log_z = find_log_z(dbn.top, effort)
    warn_of_doubt(log_z, effort)
    return {
        "rows": rows,
        "method": log_z.method,
        "log_likelihood_lower_bound": total / rows - log_z.value,
        "likelihood_of": subject(model, accuracy.rows, rows),
        **accuracy.report(),
        **log_z_report(log_z),
    }


def score(
    model: Model[DBN], batches: Iterable[Batch], effort: Effort
) -> Iterator[tuple[Batch, Floats]]:
    """Each batch of rows with estimates of the lower bounds on their log-probabilities."""
    log.info("for a deep belief network, scores are variational lower bounds")
    log_z = find_log_z(model.machine.top, effort)
    warn_of_doubt(log_z, effort)
    for batch in counted(batches, "scoring"):
        yield batch, _bound_terms(model, batch, effort) - log_z.value


def _bound_terms(model: Model[DBN], batch: Batch, effort: Effort) -> Floats:
    return bound_terms(model.machine, drawn_greys(model, batch, effort.seed), effort.seed or 0)
