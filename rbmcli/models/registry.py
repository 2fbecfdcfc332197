"""Every kind of model. Classes are named and not imported, so that a command loads only its own."""

from importlib import import_module
from typing import Any

from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import printable
from rbmcli.models.base import CodedModel

# By the kind that a file states. The first class that recognises the file reads it.
MODELS = {
    "rbm": ["rbm.model.RbmModel"],
    "dbn": ["dbn.model.DbnModel"],
    "hopfield": ["memory.model.DenseModel", "pairwise.model.PairwiseModel"],
}
# For each program: the base of its models, and of those that define a distribution.
_PROGRAMS = {
    "rbm": ("rbm.layered.LayeredModel", "rbm.layered.LayeredModel"),
    "hopfield": ("memory.model.HopfieldModel", "pairwise.model.PairwiseModel"),
}


def model_class(kind: str, settings: dict[str, Any]) -> type[CodedModel[Any]]:
    for model in map(_named, MODELS.get(kind, ())):
        if model.recognises(settings):
            return model
    raise RbmError(f"this rbmcli does not know its kind, {printable(kind)}. Upgrade rbmcli.")


def models_of(program: str, *, distributions: bool = False) -> type[Any]:
    return _named(_PROGRAMS[program][distributions])


def _named(name: str) -> type[Any]:
    module, _, attribute = name.rpartition(".")
    found: type[Any] = getattr(import_module(f"rbmcli.models.{module}"), attribute)
    return found
