"""Saving and loading models of any kind, with their coding and history."""

from typing import Any

import numpy as np

from rbmcli.core.arrays import Array, nested, section
from rbmcli.core.errors import RbmError
from rbmcli.core.stored import require_type
from rbmcli.core.version import __version__
from rbmcli.data.coding import Coding
from rbmcli.io.files import display_name
from rbmcli.io.model_file import ModelFile, read_model_file, write_model_file
from rbmcli.models.base import CodedModel, Wanted
from rbmcli.models.registry import model_class


def save_model(target: str, model: CodedModel[Any]) -> None:
    arrays, settings = model.machine.to_parts()
    arrays |= nested("training", model.training)
    metadata = {
        "model": settings,
        "coding": model.coding.to_json(),
        "history": model.history,
        "written_by": f"rbmcli {__version__}",
    }
    write_model_file(target, ModelFile(model.kind, arrays, metadata))


def load_model(source: str, wanted: type[Wanted]) -> Wanted:
    """A model of that class. `CodedModel` allows any."""
    contents, name = read_model_file(source), display_name(source)
    try:
        model = _checked_model(contents)
    except KeyError as error:
        raise RbmError(f"{name} is not a valid model: it lacks {error}.") from error
    except (TypeError, ValueError, IndexError, AttributeError, OverflowError) as error:
        raise RbmError(f"{name} is not a valid model: a part is malformed ({error}).") from error
    except RbmError as error:
        raise RbmError(f"{name} is not a valid model: {error}") from error
    return model.require(wanted, name)


def _checked_model(contents: ModelFile) -> CodedModel[Any]:
    arrays, metadata = contents.arrays, contents.metadata
    _check_finite(arrays)
    kind = model_class(contents.kind, metadata["model"])
    machine = kind.read_machine(arrays, metadata["model"])
    coding = Coding.from_json(metadata["coding"])
    if coding.units != machine.units:
        raise RbmError(f"it has {machine.units} units, but columns for {coding.units}.")
    require_type(dict, "history", metadata["history"])
    return kind(machine, coding, metadata["history"], section("training", arrays))


def _check_finite(arrays: dict[str, Array]) -> None:
    for name, array in arrays.items():
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise RbmError(f"/{name} holds values that are not finite.")
