"""What the training of every kind of model offers."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

from rbmcli.core.errors import RbmError
from rbmcli.models.base import CodedModel
from rbmcli.options.output import FORCE
from rbmcli.training.loop import Diverged, Saving
from rbmcli.training.resuming import reading_run
from rbmcli.training.settings import Given

Data = TypeVar("Data")
Trained = TypeVar("Trained", bound=CodedModel[Any])


class Training(ABC, Generic[Data, Trained]):
    """`previous` is a model whose run this one continues. `command` is for the history."""

    def __init__(
        self, data: Data, given: Given, previous: Trained | None = None, command: str | None = None
    ) -> None:
        self.data, self.command, self._previous = data, command, previous
        if previous is None:
            self._begin(given)
            return
        if not previous.training:
            raise RbmError(
                f"That model is {previous.noun} that holds no training run, so it cannot be "
                f"resumed. Start anew with {FORCE}."
            )
        with reading_run():
            self.command = previous.history["command"]
            self._resume(given, previous)

    def finish(
        self,
        keep: Callable[[Trained], None] | None = None,
        checkpoint_seconds: float = 60,
        started: float | None = None,
    ) -> Trained:
        """Train to the end, passing checkpoints to `keep`. A time limit counts from `started`."""
        self._keep, self._started = keep, started or time.monotonic()
        try:
            return self._train(Saving(self._checkpoint, checkpoint_seconds))
        except Diverged:
            if keep and (good := self._last_good()):
                keep(replace(good, training={}))
            raise

    def _checkpoint(self) -> None:
        if self._keep:
            self._keep(self._unfinished())

    def _last_good(self) -> Trained | None:
        """What a run that has diverged leaves in place of its checkpoint."""
        return None

    @abstractmethod
    def _begin(self, given: Given) -> None: ...

    @abstractmethod
    def _resume(self, given: Given, previous: Trained) -> None: ...

    @abstractmethod
    def _train(self, saving: Saving) -> Trained: ...

    @abstractmethod
    def _unfinished(self) -> Trained:
        """The best model so far, with all that `_resume` needs."""
