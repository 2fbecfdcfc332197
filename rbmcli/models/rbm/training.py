"""Training an RBM: starting a run or resuming one, and the model that it leaves."""

import logging
from dataclasses import replace

from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import resolve_seed
from rbmcli.mcmc.partition import cheap_log_z
from rbmcli.models.rbm.model import RbmModel
from rbmcli.models.training import Training
from rbmcli.options.training import (
    EPOCHS,
    TIME_LIMIT,
    UPDATES,
    VALID,
)
from rbmcli.training.data import TrainingData
from rbmcli.training.loop import Saving, drive, last_checks
from rbmcli.training.outcome import warn_if_early, warn_of_lost_clusters
from rbmcli.training.planning import planned
from rbmcli.training.resuming import refuse_changes, require_same_data
from rbmcli.training.run import RbmRun
from rbmcli.training.schedule import Schedule
from rbmcli.training.settings import Given, Settings
from rbmcli.training.strata import clusters_of
from rbmcli.units.rbm import RBM

log = logging.getLogger(__name__)

_FEW_UPDATES = 10
# What a resumed run may be given anew.
_CHANGEABLE = {"epochs", "updates", "time_limit", "learning_rate", "decay"}


class RbmTraining(Training[TrainingData, RbmModel]):
    """A finished model keeps its run too, so that it can be extended."""

    def _begin(self, given: Given) -> None:
        seed = resolve_seed(given.get("seed"))
        rows, held_out = self.data.split(given.get("valid_share"), seed)
        labelled, variance = bool(self.data.coding.label), rows.largest_variance()
        settings, mixture = planned(given, seed, rows, labelled, variance)
        self._start(RbmRun(settings, rows, held_out, mixture))
        _log_plan(self.run)

    def _resume(self, given: Given, previous: RbmModel) -> None:
        history, hidden_type = previous.history, previous.machine.hidden.blocks[0].name
        stored = replace(Settings.from_json(history["settings"]), hidden_type=hidden_type)
        if "batch_size" in given:
            given = {**given, "batch_size": min(given["batch_size"], history["rows"])}
        choices = {
            "auto": ("pcd", "stratified"),
            "stratified": () if previous.machine.mixture else ("pcd",),
        }
        if stored.method in choices.get(given.get("method", ""), ()):
            given = {**given, "method": stored.method}  # The run has made that choice.
        refuse_changes(given, vars(stored), _CHANGEABLE)
        rows, held_out = self.data.split(stored.valid_share, stored.seed)
        require_same_data(rows.digest(), history["digests"][0])
        settings = replace(
            stored.with_length(given, len(rows)),
            learning_rate=given.get("learning_rate", stored.learning_rate),
            decay=given.get("decay", stored.decay),
        )
        mixture = previous.machine.mixture or clusters_of(rows, stored.seed)  # Older runs lack it.
        self._start(run := RbmRun(settings, rows, held_out, mixture))
        require_same_data(self._digests, history["digests"])
        run.restore(previous.training, history, previous.machine)
        if settings.learning_rate != stored.learning_rate:
            run.rate_cuts = 0
        if settings != stored or ("time_limit" in given and run.progress >= 1):
            if settings.updates and settings.updates <= run.update:
                raise RbmError(
                    f"The run has already made {run.update} updates. To extend it, give {EPOCHS} "
                    f"or {UPDATES} as a larger total, or give {TIME_LIMIT}."
                )
            run.schedule = Schedule(
                run.update, settings.updates, settings.time_limit, marks_passed=0
            )
        _log_plan(run)

    def _start(self, run: RbmRun) -> None:
        self.run = run
        self._digests = [run.data.digest(), run.held_out.digest() if run.held_out else None]

    def _train(self, saving: Saving) -> RbmModel:
        run = self.run
        drive(run, saving, self._started)
        rbm = run.result()
        with last_checks():
            _log_outcome(run)
            warn_of_lost_clusters(rbm, run.settings)
            if not (rbm.log_z or run.schedule.seconds):
                rbm = replace(rbm, log_z=cheap_log_z(rbm))
        return self._model(rbm)

    def _last_good(self) -> RbmModel | None:
        return self._unfinished() if self.run.curve.best else None

    def _unfinished(self) -> RbmModel:
        return self._model(self.run.result())

    def _model(self, rbm: RBM) -> RbmModel:
        arrays, values = self.run.save()
        history = {
            "command": self.command,
            "seed": self.run.settings.seed,
            "rows": len(self.run.data),
            "digests": self._digests,
            "settings": self.run.settings.to_json(),
        }
        return RbmModel(rbm, self.data.coding, history | values, arrays)


def _log_plan(run: RbmRun) -> None:
    settings, held_out = run.settings, len(run.held_out or ())
    log.info(
        "%s %d rows (%d held out): %d hidden units, %s, %s at rate %g",
        f"resuming at update {run.update} on" if run.update else "training on",
        *(len(run.data), held_out, settings.hidden, settings.method),
        *(settings.optimizer, run.learning_rate),
    )
    if not held_out and settings.valid_share is None:
        log.info(f"too few rows to hold any out, so nothing checks overfitting; see {VALID}")


def _log_outcome(run: RbmRun) -> None:
    epochs = run.update * run.settings.batch_size / len(run.data)
    log.info("made %d updates (%g epochs)", run.update, round(epochs, 2))
    if run.schedule.share_of_time >= 1 and run.update - run.schedule.first < _FEW_UPDATES:
        log.warning(f"Reading and compiling used up {TIME_LIMIT}. Raise it, or run again.")
    if run.curve.best and (point := run.curve.best[0]).update:
        log.info(
            "kept update %d, with a held-out log-likelihood of about %.2f nats a row",
            *(point.update, point.score),
        )
    warn_if_early(run)
