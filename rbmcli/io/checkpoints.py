"""A training run's claim on its output: the lock, and the checkpoint beside it."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, Self

from rbmcli.core.errors import RbmError
from rbmcli.core.group import group
from rbmcli.io.files import check_output, is_stream, locked, remove_leftovers
from rbmcli.io.models import load_model, save_model
from rbmcli.models.base import CodedModel
from rbmcli.models.training import Trained

log = logging.getLogger(__name__)


class Checkpoints(Generic[Trained]):
    """`previous` is the model to resume from, if that was asked for and there is one."""

    def __init__(self, output: str) -> None:
        self.output = output
        # Nothing can be written beside a name such as /dev/stdout, which may stand for a file.
        named = os.path.realpath(output) if output.startswith(("/dev/", "/proc/")) else output
        self.path = (
            None if is_stream(output) or not group().is_root else Path(f"{named}.checkpoint")
        )
        self.previous: Trained | None = None
        self._kept = False

    @classmethod
    @contextmanager
    def claim(
        cls, output: str, inputs: list[str], kind: type[Trained], *, force: bool, resume: bool
    ) -> Iterator[Self]:
        files = cls(output)
        check_output(output, inputs=inputs, force=force or resume)
        if resume and is_stream(output):
            raise RbmError("--resume needs a file as -o, since a pipe has no checkpoints.")
        with locked(output):
            if files.path:
                remove_leftovers(output)
                remove_leftovers(str(files.path))
            files.previous = group().on_root(lambda: files._look_back(kind, force, resume))
            try:
                yield files
            except (RbmError, KeyboardInterrupt):
                if files._kept:
                    log.warning("Training stopped. The last good model is in %s.", files.path)
                raise

    def keep(self, model: CodedModel[Any]) -> None:
        if self.path:
            save_model(str(self.path), model)
            self._kept = True

    def finish(self, model: CodedModel[Any]) -> None:
        save_model(self.output, model)
        if self.path:
            self.path.unlink(missing_ok=True)

    def _look_back(self, kind: type[Trained], force: bool, resume: bool) -> Trained | None:
        checkpoint = self.path
        if checkpoint and checkpoint.exists() and kind.restarts_freely and not resume:
            self._start_anew(checkpoint, kind)
        if checkpoint is None or force or (kind.restarts_freely and not resume):
            return None
        previous = load_model(str(checkpoint), kind) if checkpoint.exists() else None
        if previous and previous.has_diverged:  # It must not stand in the way of a new try.
            previous = None
        if previous and not resume:
            remedy = "Continue it with --resume, or start" if previous.training else "Start"
            raise RbmError(f"{checkpoint} holds an unfinished run. {remedy} anew with --force.")
        if resume and not previous and Path(self.output).exists():
            previous = load_model(self.output, kind)
        if resume and not previous:
            log.info("there is no %s to resume yet, so this run starts anew", self.output)
        return previous

    def _start_anew(self, checkpoint: Path, kind: type[Trained]) -> None:
        try:
            load_model(str(checkpoint), kind)
            log.warning("Starting anew, though --resume could continue %s.", checkpoint)
        except RbmError:
            log.warning("%s is another run's, so this one keeps no checkpoints.", checkpoint)
            self.path = None
