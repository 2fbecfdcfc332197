"""What every kind of model is, and what it can be asked."""

import logging
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort, LogZ
from rbmcli.data.coding import Coding
from rbmcli.options.inference import MAX_STEPS, METHOD

log = logging.getLogger(__name__)


class Storable(Protocol):
    @property
    def units(self) -> int:
        """How many units a row of data has."""

    def to_parts(self) -> tuple[dict[str, Array], dict[str, Any]]:
        """The machine's arrays by name, and the rest of it as JSON values."""


Machine = TypeVar("Machine", bound=Storable, covariant=True)
Wanted = TypeVar("Wanted")


@dataclass(frozen=True)
class CodedModel(ABC, Generic[Machine]):
    """A machine, how the user's columns map to its units, how it was made, and the
    arrays that resuming its training needs.
    """

    machine: Machine
    coding: Coding
    history: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Array] = field(default_factory=dict)

    kind: ClassVar[str]  # as its file states it
    program: ClassVar[str]
    # For a refusal: "it is NOUN, and this needs NEEDED".
    noun: ClassVar[str]
    needed: ClassVar[str]
    # Whether its training may start anew, unasked, beside an unfinished run's checkpoint.
    restarts_freely: ClassVar[bool] = False

    @staticmethod
    def recognises(settings: dict[str, Any]) -> bool:
        """Whether a file of this `kind` is for this class, and not for another that shares it."""
        return True

    @staticmethod
    @abstractmethod
    def read_machine(arrays: dict[str, Array], settings: dict[str, Any]) -> Any:
        """The inverse of the machine's `to_parts`."""

    @abstractmethod
    def describe(self, in_full: bool) -> dict[str, Any]: ...

    def parameter(self, name: str) -> Any:
        """The array that its file has under this name, or None."""
        return getattr(self.machine, name, None)

    @property
    def has_diverged(self) -> bool:
        """Of a checkpoint: whether it is only the last good model of a run that cannot go on."""
        return False

    def require(self, wanted: type[Wanted], name: str = "The model") -> Wanted:
        """This model, if it is of that class. `name` is its file's."""
        if isinstance(self, wanted):
            return self
        assert issubclass(wanted, CodedModel)
        if wanted.program != self.program:
            raise RbmError(
                f"{name} is a model of kind {self.kind}. Use the `{self.program}` command."
            )
        raise RbmError(f"{name} is {self.noun}, and this needs {wanted.needed}")


def warn_of_doubt(log_z: LogZ, effort: Effort) -> None:
    longer = f"{MAX_STEPS} {10 * (log_z.steps or 0)}"
    if not log_z.reliable:
        log.warning(
            "log Z is not reliable: %s, so likelihoods may be too high. "
            f"Try %s, or {METHOD} exact if the network, or one layer, has under 30 units.",
            *(log_z.doubt, longer),
        )
    elif log_z.stderr > effort.precision:
        log.info("log Z has a standard error of %.2g nats; %s would lower it", log_z.stderr, longer)
