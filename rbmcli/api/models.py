"""Models in and out. A command names files, and a function holds the models themselves."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from rbmcli.core.errors import RbmError
from rbmcli.io.files import check_output, locked
from rbmcli.io.models import load_model, save_model
from rbmcli.models.base import CodedModel, Wanted
from rbmcli.models.registry import models_of

if TYPE_CHECKING:
    from rbmcli.models.pairwise.model import PairwiseModel
    from rbmcli.models.rbm.layered import LayeredModel

Distribution: TypeAlias = "LayeredModel[Any] | PairwiseModel"
AnyModel: TypeAlias = CodedModel[Any]
ModelSource: TypeAlias = str | AnyModel


def open_model(model: ModelSource, wanted: type[Wanted]) -> Wanted:
    if isinstance(model, str):
        return load_model(model, wanted)
    try:
        return model.require(wanted)
    except RbmError as error:  # Whoever holds a model needs the remedy as a keyword.
        raise RbmError(str(error).replace("--rule projection", 'rule="projection"')) from None


def open_distribution(model: ModelSource, program: str) -> Distribution:
    opened: Distribution = open_model(model, models_of(program, distributions=True))
    return opened


def describe(model: str, program: str, in_full: bool) -> dict[str, Any]:
    loaded: AnyModel = load_model(model, models_of(program))
    return loaded.describe(in_full)


def write_model(
    make: Callable[[], AnyModel], inputs: Iterable[str], output: str, force: bool, command: str
) -> None:
    """The output is checked and locked before the model is made."""
    check_output(output, inputs=inputs, force=force)
    with locked(output):
        save_model(output, replace(make(), history={"command": command}))
