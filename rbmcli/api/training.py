"""Training an RBM: starting a run or resuming one, and the model that it leaves."""

import logging
import time
from collections.abc import Callable
from dataclasses import asdict, replace

from rbmcli.api.training_data import TrainingData
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import resolve_seed
from rbmcli.models.rbm.model import RbmModel
from rbmcli.models.rbm.partition import cheap_log_z
from rbmcli.training.loop import drive
from rbmcli.training.run import Run
from rbmcli.training.schedule import Schedule
from rbmcli.training.settings import Request, Settings, settle, with_length
from rbmcli.training.trainers.base import Diverged
from rbmcli.units.rbm import RBM

log = logging.getLogger(__name__)

_FEW_UPDATES = 10
# What a resumed run may be given anew.
_CHANGEABLE = {"epochs", "updates", "time_limit", "learning_rate", "decay"}


class Training:
    """`previous` is a model, finished or not, whose run this one continues."""

    def __init__(
        self,
        data: TrainingData,
        request: Request,
        previous: RbmModel | None = None,
        command: str | None = None,
    ) -> None:
        self.coding, self.command = data.data.coding, command
        if previous:
            try:
                self.run = _resumed(data, request, previous)
                self.command = previous.history["command"]
            except (LookupError, TypeError, ValueError) as error:
                raise RbmError(
                    f"The run to resume is malformed ({error}). Start anew with --force."
                ) from error
        else:
            seed = resolve_seed(request.seed)
            rows, held_out = data.split(request.valid_share, seed)
            labelled, variance = bool(self.coding.label), rows.largest_variance()
            settings = settle(request, seed, len(rows), rows.layer, labelled, variance)
            self.run = Run(settings, rows, held_out)
        self._digests = _digests(self.run)
        _log_plan(self.run)

    def finish(
        self,
        keep: Callable[[RbmModel], None] | None = None,
        checkpoint_seconds: float = 60,
        started: float | None = None,
    ) -> RbmModel:
        """Train to the end, passing checkpoints to `keep`. A time limit counts from `started`."""
        run = self.run

        def checkpoint() -> None:
            if keep:
                keep(self._model(run.result()))

        try:
            drive(run, checkpoint, checkpoint_seconds, started or time.monotonic())
        except Diverged:
            if keep and run.best:
                keep(replace(self._model(run.result()), training={}))
            raise
        rbm = run.result()
        if not (rbm.log_z or run.schedule.seconds):
            rbm = replace(rbm, log_z=cheap_log_z(rbm))
        _log_outcome(run)
        return self._model(rbm)

    def _model(self, rbm: RBM) -> RbmModel:
        arrays, values = self.run.save()
        history = {
            "command": self.command,
            "seed": self.run.settings.seed,
            "rows": len(self.run.data),
            "digests": self._digests,
            "settings": asdict(self.run.settings),
        }
        return RbmModel(rbm, self.coding, history | values, arrays)


def _digests(run: Run) -> list[str | None]:
    return [run.data.digest(), run.held_out.digest() if run.held_out else None]


def _resumed(data: TrainingData, request: Request, previous: RbmModel) -> Run:
    if not previous.training:
        raise RbmError("That model holds no training run to resume. Start anew with --force.")
    stored = Settings(**previous.history["settings"])
    _refuse_changes(request, stored, previous.history["rows"])
    other_data = RbmError(
        "The run to resume was trained on other data. Give the same DATA, --valid, --weights and "
        "--identity, or start anew with --force."
    )
    rows, held_out = data.split(stored.valid_share, stored.seed)
    if rows.digest() != previous.history["digests"][0]:
        raise other_data
    settings = replace(
        with_length(stored, request, len(rows)),
        learning_rate=request.learning_rate or stored.learning_rate,
        decay=request.decay or stored.decay,
    )
    run = Run(settings, rows, held_out)
    if _digests(run) != previous.history["digests"]:
        raise other_data
    run.restore(previous.training, previous.history, previous.machine)
    if settings != stored or (request.time_limit and run.progress >= 1):
        if settings.updates and settings.updates <= run.update:
            raise RbmError(
                f"The run has already made {run.update} updates. To extend it, give --epochs or "
                "--updates as a larger total, or give --time-limit."
            )
        run.schedule = Schedule(run.update, settings.updates, settings.time_limit, marks_passed=0)
    return run


def _refuse_changes(request: Request, stored: Settings, rows: int) -> None:
    if request.batch_size:
        request = replace(request, batch_size=min(request.batch_size, rows))
    for name, value in asdict(request).items():
        if value is not None and name not in _CHANGEABLE and value != getattr(stored, name):
            option = "--" + name.replace("_", "-")
            raise RbmError(
                f"The run to resume did not have {option} {value}. Leave it out, or use --force "
                "to start anew."
            )


def _log_plan(run: Run) -> None:
    settings, held_out = run.settings, len(run.held_out or ())
    log.info(
        "%s %d rows (%d held out): %d hidden units, %s, %s at rate %g",
        f"resuming at update {run.update} on" if run.update else "training on",
        *(len(run.data), held_out, settings.hidden, settings.method),
        *(settings.optimizer, settings.learning_rate),
    )
    if not held_out and settings.valid_share is None:
        log.info("too few rows to hold any out, so nothing checks overfitting; see --valid")


def _log_outcome(run: Run) -> None:
    epochs = run.update * run.settings.batch_size / len(run.data)
    log.info("made %d updates (%g epochs)", run.update, round(epochs, 2))
    if run.schedule.share_of_time >= 1 and run.update - run.schedule.first < _FEW_UPDATES:
        log.warning("Reading and compiling used up --time-limit. Raise it, or run again.")
    if run.best and run.best[0].update == 0:
        log.warning("No model beat independent units on the held-out rows, so those are kept.")
    elif run.best:
        point = run.best[0]
        log.info(
            "kept update %d, with a held-out log-likelihood of about %.2f nats a row",
            *(point.update, point.log_likelihood),
        )
