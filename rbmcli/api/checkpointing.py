"""Running any kind of training to its end, with checkpoints if it has an output."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rbmcli.io.checkpoints import Checkpoints
from rbmcli.models.training import Trained, Training
from rbmcli.options import Option
from rbmcli.options.training import CHECKPOINT_EVERY
from rbmcli.training.settings import Given


@dataclass(frozen=True)
class TrainingJob:
    """A time limit counts from `started`. `command` is for the model's history."""

    started: float
    output: str | None = None
    force: bool = False
    resume: bool = False
    checkpoint_every: float = CHECKPOINT_EVERY.default
    command: str | None = None

    def run(
        self,
        begin: Callable[[Trained | None], Training[Any, Trained]],
        kind: type[Trained],
        inputs: Iterable[Any],
    ) -> Trained:
        """`begin` reads the data once the output is claimed, and is given any model to resume."""
        if self.output is None:
            return begin(None).finish(started=self.started)
        names = list(filter(None, inputs))
        claim = Checkpoints.claim(self.output, names, kind, force=self.force, resume=self.resume)
        with claim as files:
            model = begin(files.previous).finish(files.keep, self.checkpoint_every, self.started)
            files.finish(model)
        return model


def given_among(options: Iterable[Option], values: Mapping[str, Any]) -> Given:
    keywords = {option.keyword for option in options}
    return {key: value for key, value in values.items() if key in keywords and value is not None}
