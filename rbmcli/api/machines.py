"""Training, sampling and scoring, for an RBM or a deep belief network alike."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rbmcli.api import dbn, evaluation, rbm_sampling
from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort
from rbmcli.data.rows import Batch
from rbmcli.io.models import Model
from rbmcli.models import sampling
from rbmcli.units.rbm import RBM

if TYPE_CHECKING:  # Sampling and scoring need not wait for these.
    from rbmcli.api.dbn_training import DbnTraining
    from rbmcli.api.training import Training
    from rbmcli.api.training_data import TrainingData
    from rbmcli.training.settings import Request


def training(
    data: "TrainingData",
    hidden: Sequence[int],
    request: "Request",
    previous: Model[RBM] | None = None,
    command: str | None = None,
) -> "Training | DbnTraining":
    """`hidden` has a size for each layer. With none, one layer's is settled from the data."""
    from rbmcli.api.dbn_training import DbnTraining
    from rbmcli.api.training import Training

    if len(hidden) > 1:
        return DbnTraining(data, hidden, request, command)
    return Training(data, replace(request, hidden=next(iter(hidden), None)), previous, command)


def sample(
    model: Model[Any], request: sampling.Request, given: Sequence[tuple[str, str]] = ()
) -> sampling.Samples:
    return (dbn.sample if _is_deep(model) else rbm_sampling.sample)(model, request, given)


def evaluate(model: Model[Any], batches: Iterable[Batch], effort: Effort) -> dict[str, Any]:
    return (dbn.evaluate if _is_deep(model) else evaluation.evaluate)(model, batches, effort)


def score(
    model: Model[Any], batches: Iterable[Batch], effort: Effort, *, free_energy: bool
) -> tuple[str, Iterator[tuple[Batch, Floats]]]:
    """The name of what is measured, and each batch with a number for each of its rows."""
    if _is_deep(model):
        if free_energy:
            raise RbmError("A deep belief network has no free energy. Drop --free-energy.")
        return "log_probability_lower_bound", dbn.score(model, batches, effort)
    if free_energy:
        return "free_energy", evaluation.free_energies(model, batches, effort.seed)
    return "log_probability", evaluation.score(model, batches, effort)


def _is_deep(model: Model[Any]) -> bool:
    return bool(model.machine.kind == "dbn")
