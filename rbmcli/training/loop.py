"""The loop that drives a run: progress, the clock, checkpoints, interrupts and divergence."""

import time
from collections.abc import Callable

import numpy as np

from rbmcli.core.group import group
from rbmcli.core.interrupts import Interrupts
from rbmcli.core.progress import Task, task
from rbmcli.training.run import Run
from rbmcli.training.trainers.base import Diverged

# No model that is learning has a weight like this: it is odds of e^100.
LARGEST_WEIGHT = 100
_CHECK_EVERY = 50


class Clock:
    """Turns the time since `started` into a share of the schedule, keeping some for the end."""

    def __init__(self, run: Run, started: float) -> None:
        self.schedule, self.reserve = run.schedule, 0.1
        self._share, self._then = run.schedule.share_of_time, time.monotonic()
        self._deadline = started + (run.schedule.seconds or 0) * (1 - self._share)

    def tick(self) -> None:
        if self.schedule.seconds:
            now = time.monotonic()
            left = self._deadline - self.reserve - self._then
            used = (now - self._then) / left if now - self._then < left else 1
            self._share, self._then = 1 - (1 - self._share) * (1 - used), now
            self.schedule.share_of_time = group().broadcast(self._share)


def drive(
    run: Run, checkpoint: Callable[[], None], checkpoint_seconds: float, started: float
) -> None:
    """Run to the end of the schedule. `checkpoint` is called on a timer, and when interrupted."""
    clock, saved = Clock(run, started), time.monotonic()
    with Interrupts() as interrupts, task("training", 100, "%") as bar:
        try:
            shown = 0.0
            while True:
                _pass_marks(run, clock, interrupts, bar)
                if run.progress >= 1:
                    return
                if time.monotonic() - saved > checkpoint_seconds:
                    _require_sane(run)
                    checkpoint()
                    saved = time.monotonic()
                until_check = _CHECK_EVERY - run.update % _CHECK_EVERY
                with interrupts.held():
                    run.step(run.schedule.until_mark(run.update, until_check))
                clock.tick()
                if run.update % _CHECK_EVERY == 0:
                    _require_sane(run)
                bar.update(100 * (run.progress - shown))
                shown = run.progress
        except KeyboardInterrupt:
            with interrupts.held():
                _require_sane(run)
                checkpoint()
            raise


def _pass_marks(run: Run, clock: Clock, interrupts: Interrupts, bar: Task) -> None:
    reached = run.schedule.marks_reached(run.update)
    if reached <= run.schedule.marks_passed:
        return
    _require_sane(run)
    began = time.monotonic()
    measured = run.measure() if run.held_out else None
    # A probability above 1 means that the chains have lost the model, and would win as the best.
    if measured and measured[0].log_likelihood > 1 and not run.data.layer.precisions.any():
        raise _diverged(run, f"by update {run.update} the chains could no longer measure log Z")
    if reached > 1:  # The first marks may include compiling.
        clock.reserve = 0.1 + 1.5 * (time.monotonic() - began)
    with interrupts.held():
        run.schedule.marks_passed = reached
        if measured:
            run.record(*measured)
            bar.set_postfix_str(f"held-out log-likelihood {measured[0].log_likelihood:.2f}")
    if run.curve:
        _require_learnt(run)


def _require_sane(run: Run) -> None:
    model = run.learner.model
    finite = np.isfinite(model.visible_bias).all() and np.isfinite(model.hidden_bias).all()
    # The weights of Gaussian units grow with their precision.
    limit = LARGEST_WEIGHT * max(model.layer.precision.max(), 1)
    if not (finite and max(model.to_hidden.max(), -model.to_hidden.min()) < limit):
        raise _diverged(run, f"by update {run.update} a weight had passed {limit:.0f}")


def _require_learnt(run: Run) -> None:
    independent, last = run.curve[0].log_likelihood, run.curve[-1].log_likelihood
    scale = abs(independent) + 4
    never_learnt = run.progress >= 1 and run.best and run.best[0].update == 0
    if last < independent - (scale / 4 if never_learnt else 10 * scale):
        raise _diverged(run, "it fits held-out rows far worse than independent units do")


def _diverged(run: Run, sign: str) -> Diverged:
    lower = float(f"{run.settings.learning_rate / 10:.2g}")
    return Diverged(f"Training diverged: {sign}. Try --learning-rate {lower:g} or lower.")
