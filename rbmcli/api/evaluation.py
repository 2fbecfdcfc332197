"""How probable rows are under an RBM."""

from collections.abc import Iterable, Iterator
from typing import Any

from rbmcli.api.log_z import log_z_report, warn_of_doubt
from rbmcli.core.arrays import Floats
from rbmcli.core.progress import task
from rbmcli.core.rows import Batch
from rbmcli.io.models import Model
from rbmcli.mcmc.log_z import Effort
from rbmcli.rbm.model import RBM
from rbmcli.rbm.partition import find_log_z


def evaluate(model: Model[RBM], batches: Iterable[Batch], effort: Effort) -> dict[str, Any]:
    from rbmcli.rbm.fit import Fit

    rbm = model.machine
    fit = Fit(rbm)
    for batch in _counted(batches):
        fit.add(batch.values)
    log_z = find_log_z(rbm, effort)
    warn_of_doubt(log_z, effort)
    # An imported model's base follows its samples, which would make a poor baseline.
    training_bias = rbm.base_bias if "rows" in model.history else None
    return {
        "rows": fit.rows,
        "method": log_z.method,
        "log_likelihood": -fit.free_energy / fit.rows - log_z.value,
        **log_z_report(log_z),
        "pseudo_log_likelihood": fit.pseudo_log_likelihood / fit.rows,
        "independent_log_likelihood": fit.independent_log_likelihood(training_bias),
        "reconstruction_error": fit.squared_error / fit.rows,
        "dead_hidden_units": fit.dead_units,
        "saturated_hidden_units": fit.saturated_units,
    }


def score(rbm: RBM, batches: Iterable[Batch], effort: Effort) -> Iterator[tuple[Batch, Floats]]:
    """Each batch of rows with its log-probabilities."""
    log_z = find_log_z(rbm, effort)
    warn_of_doubt(log_z, effort)
    for batch, energies in free_energies(rbm, batches):
        yield batch, -energies - log_z.value


def free_energies(rbm: RBM, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Floats]]:
    for batch in _counted(batches):
        yield batch, rbm.free_energy(batch.values)


def _counted(batches: Iterable[Batch]) -> Iterator[Batch]:
    with task("scoring", None, "rows") as progress:
        for batch in batches:
            yield batch
            progress.update(len(batch.values))
