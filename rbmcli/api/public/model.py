"""The model that users hold."""

from dataclasses import replace
from typing import Any

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.io.writers.cells import label_cells
from rbmcli.models.base import CodedModel


class Model:
    """What `train`, `store`, `fit`, `read_problem` and `load` return. It never changes.

    Its arrays are those of the model file. One that its kind lacks raises AttributeError.
    """

    __slots__ = ("_contents",)

    def __init__(self, _contents: CodedModel[Any], /) -> None:
        self._contents = _contents

    def __reduce__(self) -> tuple[Any, ...]:
        """A fresh copy of the machine lacks what it has cached, which may not pickle."""
        return Model, (replace(self._contents, machine=replace(self._contents.machine)),)

    def __repr__(self) -> str:
        return f"<rbmcli.Model: {self.kind} for {self._contents.coding.describe()}>"

    @property
    def kind(self) -> str:
        """One of "rbm", "dbn" and "hopfield"."""
        return self._contents.kind

    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names of the modelled columns but the label, if the data had any."""
        return self._contents.coding.names

    @property
    def classes(self) -> Array | None:
        """The labels, in the order of `classify`'s probabilities, if there are any."""
        label = self._contents.coding.label
        return label_cells(label.categories) if label else None

    @property
    def weights(self) -> Floats | Any:
        """Visible × hidden units, or N × N. A sparse network gives a SciPy CSR copy."""
        return self._parameter("weights")

    @property
    def visible_bias(self) -> Floats:
        return self._parameter("visible_bias")

    @property
    def hidden_bias(self) -> Floats:
        return self._parameter("hidden_bias")

    @property
    def thresholds(self) -> Floats:
        return self._parameter("thresholds")

    def _parameter(self, name: str) -> Floats:
        if (found := self._contents.parameter(name)) is None:
            raise AttributeError(f"This {self.kind} model has no {name}.")
        array: Floats = found.copy()
        if isinstance(array, np.ndarray):
            array.flags.writeable = False
        return array


def contents(model: Model) -> CodedModel[Any]:
    if not isinstance(model, Model):
        raise RbmError(
            f"model must be an rbmcli.Model, not {type(model).__name__}. "
            "The model comes first, and rbmcli.load reads one from a file."
        )
    return model._contents
