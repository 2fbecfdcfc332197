"""Choosing what to train."""

from typing import Any

from rbmcli.models.dbn.training import DbnTraining
from rbmcli.models.rbm.layered import LayeredModel
from rbmcli.models.rbm.training import RbmTraining
from rbmcli.models.training import Training
from rbmcli.training.data import TrainingData
from rbmcli.training.settings import Given

_TRAININGS: dict[str, type[Training[TrainingData, Any]]] = {"rbm": RbmTraining, "dbn": DbnTraining}


def training(
    data: TrainingData,
    given: Given,
    previous: LayeredModel[Any] | None = None,
    command: str | None = None,
) -> Training[TrainingData, Any]:
    """`hidden` is given as a list, with a size for each layer."""
    kind = previous.kind if previous else "dbn" if len(given.get("hidden", ())) > 1 else "rbm"
    if kind == "rbm" and len(given.get("hidden", ())) == 1:
        given = {**given, "hidden": given["hidden"][0]}
    return _TRAININGS[kind](data, given, previous, command)
