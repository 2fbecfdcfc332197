"""Every kind of model."""

from typing import Any

from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import printable
from rbmcli.models.base import CodedModel
from rbmcli.models.dbn.model import DbnModel
from rbmcli.models.memory.model import DenseModel
from rbmcli.models.pairwise.model import PairwiseModel
from rbmcli.models.rbm.model import RbmModel

MODELS: tuple[type[CodedModel[Any]], ...] = (RbmModel, DbnModel, DenseModel, PairwiseModel)


def model_class(kind: str, settings: dict[str, Any]) -> type[CodedModel[Any]]:
    for model in MODELS:
        if model.kind == kind and model.recognises(settings):
            return model
    raise RbmError(f"this rbmcli does not know its kind, {printable(kind)}. Upgrade rbmcli.")
