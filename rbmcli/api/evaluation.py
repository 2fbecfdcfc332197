"""How probable rows are under an RBM."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from rbmcli.api.inference import counted
from rbmcli.core.arrays import Floats
from rbmcli.core.log_z import Effort
from rbmcli.core.seeds import generator
from rbmcli.data.column_types import Greys
from rbmcli.data.rows import Batch
from rbmcli.io.models import Model
from rbmcli.models.log_z import log_z_report, warn_of_doubt
from rbmcli.models.rbm.inference.labels import labelled_free_energy
from rbmcli.models.rbm.partition import find_log_z
from rbmcli.units.rbm import RBM


def evaluate(model: Model[RBM], batches: Iterable[Batch], effort: Effort) -> dict[str, Any]:
    from rbmcli.models.rbm.labelled_measures import Accuracy, LabelledFit
    from rbmcli.models.rbm.measures import Fit

    rbm, label = model.machine, model.coding.label
    fit, accuracy = (LabelledFit if label else Fit)(rbm), Accuracy(rbm)
    for batch in counted(batches, "scoring"):
        fit.add(drawn_greys(model, batch, effort.seed).values)
        if label:
            accuracy.add(batch.values)
    log_z = find_log_z(rbm, effort)
    warn_of_doubt(log_z, effort)
    # An imported model's base follows its samples, which would make a poor baseline.
    training_bias = rbm.base_bias if "rows" in model.history else None
    return {
        "rows": fit.rows,
        "method": log_z.method,
        "log_likelihood": -fit.free_energy / fit.rows - log_z.value,
        "likelihood_of": subject(model, accuracy.rows, fit.rows),
        **accuracy.report(),
        **log_z_report(log_z),
        "pseudo_log_likelihood": fit.pseudo_log_likelihood / fit.rows,
        "independent_log_likelihood": fit.independent_log_likelihood(training_bias),
        "reconstruction_error": fit.squared_error / fit.rows,
        "dead_hidden_units": fit.dead_units,
        "saturated_hidden_units": fit.saturated_units,
    }


def score(
    model: Model[RBM], batches: Iterable[Batch], effort: Effort
) -> Iterator[tuple[Batch, Floats]]:
    """Each batch of rows with its log-probabilities."""
    log_z = find_log_z(model.machine, effort)
    warn_of_doubt(log_z, effort)
    for batch, energies in free_energies(model, batches, effort.seed):
        yield batch, -energies - log_z.value


def free_energies(
    model: Model[RBM], batches: Iterable[Batch], seed: int | None = None
) -> Iterator[tuple[Batch, Floats]]:
    """A row is scored with its label if it has one, and else summed over all labels."""
    free_energy = labelled_free_energy if model.coding.label else RBM.free_energy
    for batch in counted(batches, "scoring"):
        yield batch, free_energy(model.machine, drawn_greys(model, batch, seed).values)


def drawn_greys(model: Model[Any], batch: Batch, seed: int | None) -> Batch:
    """Only bits have a probability, so greys are drawn, by the seed and the row's number."""
    if not (greys := _grey_units(model)):
        return batch
    values = batch.values.copy()
    for number, row in enumerate(values, batch.start):
        chances = generator(seed or 0, "greys", number).random(len(row))
        for at in greys:
            row[at] = chances[at] < row[at]
    return replace(batch, values=values)


def _grey_units(model: Model[Any]) -> list[slice]:
    spans = model.coding.spans()
    return [at for block, _, at in spans if isinstance(block, Greys) and block.threshold is None]


def subject(model: Model[Any], labelled: int, rows: int) -> str:
    what = "rows drawn as bits" if _grey_units(model) else "rows"
    if not model.coding.label:
        return what
    if labelled == 0:
        return f"{what}, summed over labels"
    return f"{what}, with {'their labels' if labelled == rows else 'the labels that are known'}"
