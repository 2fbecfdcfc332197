"""Saving and loading models of any kind, with their coding and history."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np

from rbmcli import __version__
from rbmcli.core.arrays import Array, nested, section
from rbmcli.core.errors import RbmError
from rbmcli.core.stored import require_type
from rbmcli.data.coding import Coding
from rbmcli.io.files import display_name
from rbmcli.io.model_file import ModelFile, read_model_file, write_model_file


class Storable(Protocol):
    kind: ClassVar[str]

    @property
    def units(self) -> int:
        """How many units a row of data has."""

    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]:
        """The model's arrays by name, and the rest of it as JSON values."""

    @classmethod
    def from_parts(cls, arrays: dict[str, Array], settings: dict[str, Any]) -> Self: ...


Machine = TypeVar("Machine", bound=Storable)


@dataclass(frozen=True)
class Model(Generic[Machine]):
    """A machine, how the user's columns map to its units, how it was made, and the
    arrays that resuming its training needs.
    """

    machine: Machine
    coding: Coding
    history: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Array] = field(default_factory=dict)


def save_model(target: str, model: Model[Any]) -> None:
    arrays, settings = model.machine.to_parts()
    arrays |= nested("training", model.training)
    metadata = {
        "model": settings,
        "coding": model.coding.to_json(),
        "history": model.history,
        "written_by": f"rbmcli {__version__}",
    }
    write_model_file(target, ModelFile(model.machine.kind, arrays, metadata))


def load_model(source: str, machine_type: type[Machine], *others: type[Any]) -> Model[Machine]:
    """The file may also hold one of the `others`."""
    contents = read_model_file(source)
    name = display_name(source)
    found = {kind.kind: kind for kind in (machine_type, *others)}.get(contents.kind)
    if found is None:
        if (contents.kind, machine_type.kind) == ("dbn", "rbm"):
            raise RbmError(
                f"{name} is a deep belief network, and this command needs a single RBM. "
                "Train one with a single number as --hidden."
            )
        command = "hopfield" if contents.kind == "hopfield" else "rbm"
        raise RbmError(f"{name} is a model of kind {contents.kind}. Use the `{command}` command.")
    try:
        _check_finite(contents.arrays)
        machine = found.from_parts(contents.arrays, contents.metadata["model"])
        coding = Coding.from_json(contents.metadata["coding"])
        if coding.units != machine.units:
            raise RbmError(f"it has {machine.units} units, but columns for {coding.units}.")
        require_type(dict, "history", contents.metadata["history"])
        return Model(
            machine, coding, contents.metadata["history"], section("training", contents.arrays)
        )
    except KeyError as error:
        raise RbmError(f"{name} is not a valid model: it lacks {error}.") from error
    except (TypeError, ValueError, IndexError, AttributeError, OverflowError) as error:
        raise RbmError(f"{name} is not a valid model: a part is malformed ({error}).") from error
    except RbmError as error:
        raise RbmError(f"{name} is not a valid model: {error}") from error


def _check_finite(arrays: dict[str, Array]) -> None:
    for name, array in arrays.items():
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise RbmError(f"/{name} holds values that are not finite.")
