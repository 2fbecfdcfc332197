"""Training an RBM, or a stack of them."""

from typing import Any

from rbmcli.api.checkpointing import TrainingJob, given_among
from rbmcli.api.rbm.training_data import read_training_data
from rbmcli.io.reading import ReadOptions, Source, Typing
from rbmcli.models.dbn.training import DbnTraining
from rbmcli.models.rbm.layered import LayeredModel
from rbmcli.models.rbm.training import RbmTraining
from rbmcli.models.training import Training
from rbmcli.options import gather
from rbmcli.options.common import SEED
from rbmcli.options.training import LABEL_WEIGHT, LEARNING, PLAN, VALID_SHARE
from rbmcli.training.data import TrainingData

_SETTINGS = (*PLAN, *LEARNING, VALID_SHARE, LABEL_WEIGHT, SEED)
_TRAININGS: dict[str, type[Training[TrainingData, Any]]] = {"rbm": RbmTraining, "dbn": DbnTraining}


def train(
    data: Source,
    valid: Source | None,
    valid_labels: Any,
    weights: Source | None,
    identity: float | None,
    **values: Any,
) -> LayeredModel[Any]:
    job, reading = gather(TrainingJob, values), gather(ReadOptions, values)

    def begin(previous: LayeredModel[Any] | None) -> Training[TrainingData, Any]:
        typing = gather(Typing, values)
        rows = read_training_data(data, reading, valid, weights, typing, valid_labels, identity)
        given, layers = given_among(_SETTINGS, values), values["hidden"] or []
        kind = previous.kind if previous else "dbn" if len(layers) > 1 else "rbm"
        if kind == "rbm" and len(layers) == 1:
            given = {**given, "hidden": layers[0]}
        return _TRAININGS[kind](rows, given, previous, job.command)

    return job.run(begin, LayeredModel, [data, weights, valid, reading.labels, valid_labels])
