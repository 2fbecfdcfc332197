"""Training, sampling and scoring, for an RBM or a deep belief network alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rbmcli.models.rbm.model import RbmModel

if TYPE_CHECKING:  # Sampling and scoring need not wait for these.
    from rbmcli.api.dbn_training import DbnTraining
    from rbmcli.api.training import Training
    from rbmcli.api.training_data import TrainingData
    from rbmcli.training.settings import Request


def training(
    data: "TrainingData",
    hidden: Sequence[int],
    request: "Request",
    previous: RbmModel | None = None,
    command: str | None = None,
) -> "Training | DbnTraining":
    """`hidden` has a size for each layer. With none, one layer's is settled from the data."""
    from rbmcli.api.dbn_training import DbnTraining
    from rbmcli.api.training import Training

    if len(hidden) > 1:
        return DbnTraining(data, hidden, request, command)
    return Training(data, replace(request, hidden=next(iter(hidden), None)), previous, command)
