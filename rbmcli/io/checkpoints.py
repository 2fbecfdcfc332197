"""A training run's claim on its output: the lock, and the checkpoint beside it."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from rbmcli.core.errors import RbmError
from rbmcli.io.files import check_output, is_stream, os_errors, remove_leftovers
from rbmcli.io.models import Model, load_model, save_model
from rbmcli.rbm.dbn.model import DBN
from rbmcli.rbm.model import RBM

log = logging.getLogger(__name__)


class Checkpoints:
    """`previous` is the model to resume from, if that was asked for and there is one."""

    def __init__(self, output: str) -> None:
        self.output = output
        self.path = None if is_stream(output) else Path(f"{output}.checkpoint")
        self.previous: Model[RBM] | None = None
        self._kept = False

    @classmethod
    @contextmanager
    def claim(cls, output: str, inputs: list[str], *, force: bool, resume: bool) -> Iterator[Self]:
        files = cls(output)
        check_output(output, inputs=inputs, force=force or resume)
        if files.path is None:
            if resume:
                raise RbmError("--resume needs a file as -o, since a pipe has no checkpoints.")
            yield files
            return
        with _locked(output):
            files._look_back(files.path, force, resume)
            try:
                yield files
            except (RbmError, KeyboardInterrupt):
                if files._kept:
                    log.warning("Training stopped. The last good model is in %s.", files.path)
                raise

    def keep(self, model: Model[Any]) -> None:
        if self.path:
            save_model(str(self.path), model)
            self._kept = True

    def finish(self, model: Model[Any]) -> None:
        save_model(self.output, model)
        if self.path:
            self.path.unlink(missing_ok=True)

    def _look_back(self, checkpoint: Path, force: bool, resume: bool) -> None:
        if resume:
            self.previous = _unfinished(checkpoint)
            if not self.previous and Path(self.output).exists():
                self.previous = _load_run(self.output)
            if not self.previous:
                log.info("there is no %s to resume yet, so this run starts anew", self.output)
        elif not force and _unfinished(checkpoint):
            raise RbmError(
                f"{checkpoint} holds an unfinished run. Continue it with --resume, or start anew "
                "with --force."
            )


def _load_run(source: str) -> Model[RBM]:
    model = load_model(source, RBM, DBN)
    if model.machine.kind == DBN.kind:
        raise RbmError(
            f"{source} holds a deep belief network, which can be used but not resumed. "
            "Start anew with --force."
        )
    return model


def _unfinished(checkpoint: Path) -> Model[RBM] | None:
    """What a diverged run leaves is only a model, and must not stand in the way of a new try."""
    model = _load_run(str(checkpoint)) if checkpoint.exists() else None
    return model if model and model.training else None


@contextmanager
def _locked(output: str) -> Iterator[None]:
    """The system frees the lock when its holder dies, so a crash leaves nothing to undo."""
    path = Path(f"{os.path.realpath(output)}.lock")
    lock = FileLock(path, timeout=0)
    with os_errors("lock", output):
        try:
            lock.acquire()
        except Timeout:
            raise RbmError(
                f"Another run is writing {output}. Wait, or choose another -o."
            ) from None
    try:
        remove_leftovers(output)
        remove_leftovers(f"{output}.checkpoint")
        yield
    finally:
        path.unlink(missing_ok=True)
        lock.release()
