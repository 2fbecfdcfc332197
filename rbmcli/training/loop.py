"""The loop that drives every run: progress, the clock, checkpoints, interrupts and divergence."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rbmcli.core.errors import RbmError
from rbmcli.core.group import group
from rbmcli.core.interrupts import Interrupts
from rbmcli.core.progress import Task, task
from rbmcli.options.training import LEARNING_RATE
from rbmcli.training.curve import Curve, Point
from rbmcli.training.schedule import Schedule

log = logging.getLogger(__name__)

_CHECK_EVERY = 50
# Under a time limit, marks wait rather than take more than this share of it.
_MOST_MEASURING = 0.25


class Diverged(RbmError):
    """The run cannot go on as it is, though its best model so far is sound."""

    def __init__(self, sign: str, remedy: str = f"Try a lower {LEARNING_RATE}.") -> None:
        super().__init__(f"Training diverged: {sign}. {remedy}")
        self.sign = sign


class Run:
    """All that changes as something is learnt. Only `step` must be given."""

    name = "training"
    # Whether it usually ends well before its schedule does.
    ends_early = False
    # The share of a time limit that is kept for `close`.
    closing_share = 0.0

    def __init__(self, schedule: Schedule, metric: str = "log_likelihood") -> None:
        self.schedule, self.update = schedule, schedule.first
        self.curve: Curve[Any] = Curve(metric)

    @property
    def progress(self) -> float:
        return self.schedule.progress(self.update)

    def advance(self, loop: "Loop") -> None:
        """A run whose steps belong to a library asks `loop.goes_on()` from its callback instead."""
        while loop.goes_on():
            until_check = _CHECK_EVERY - self.update % _CHECK_EVERY
            with loop.interrupts.held():
                self.step(self.schedule.until_mark(self.update, until_check))

    def step(self, most: int = 1) -> None:
        """Make one update, or up to `most` if that is quicker. The result is the same."""
        raise NotImplementedError

    def measure(self) -> tuple[Point, Any] | None:
        """The next point of the curve, and the model there. This changes nothing."""
        return None

    def check(self) -> None:
        """Raise `Diverged` if the run has."""

    def recover(self, sign: str) -> bool:
        """Go back to the last good model, with a lower rate. False if that cannot be done."""
        return False

    def close(self) -> None:
        """Finish the result, once the schedule has ended. Doing it again changes nothing."""


@dataclass(frozen=True)
class Saving:
    """`checkpoint` is called every so many seconds, and when a run is interrupted."""

    checkpoint: Callable[[], None] = lambda: None
    seconds: float = 60


def drive(run: Run, saving: Saving, started: float) -> None:
    """Run to the end of the schedule. Its time limit counts from `started`."""
    total, unit = (None, "steps") if run.ends_early else (100, "%")
    with task(run.name, total, unit) as bar:
        loop = Loop(run, saving, started, bar)
        with saved_if_interrupted(loop.save) as loop.interrupts:
            _advance(run, loop)
            run.close()


def _advance(run: Run, loop: "Loop") -> None:
    while True:
        try:
            return run.advance(loop)
        except Diverged as error:
            with loop.interrupts.held():
                if not run.recover(error.sign):
                    raise


@contextmanager
def saved_if_interrupted(save: Callable[[], None]) -> Iterator[Interrupts]:
    with Interrupts() as interrupts:
        try:
            yield interrupts
        except KeyboardInterrupt:
            with interrupts.held():
                save()
            raise


@contextmanager
def last_checks() -> Iterator[None]:
    """An interrupt ends only these, since the model is there to be saved."""
    try:
        with Interrupts():
            yield
    except KeyboardInterrupt:
        log.warning("Training was over, so the model is kept without its last checks.")


class Loop:
    """What happens between a run's steps."""

    interrupts: Interrupts

    def __init__(self, run: Run, saving: Saving, started: float, bar: Task) -> None:
        self._run, self._saving, self._bar = run, saving, bar
        self._clock, self._saved = _Clock(run, started), time.monotonic()
        self._update, self._shown = run.update, 0.0
        self._next_measure = 0.0

    def goes_on(self) -> bool:
        run = self._run
        if run.update != self._update:
            self._update = run.update
            self._clock.tick()
            if run.update % _CHECK_EVERY == 0:
                run.check()
            done = run.update if run.ends_early else 100 * run.progress
            self._bar.update(done - self._shown)
            self._shown = done
        self._pass_marks()
        if run.progress < 1 and time.monotonic() - self._saved > self._saving.seconds:
            self.save()
        return run.progress < 1

    def save(self) -> None:
        self._run.check()
        self._saving.checkpoint()
        self._saved = time.monotonic()

    def _pass_marks(self) -> None:
        run = self._run
        reached = run.schedule.marks_reached(run.update)
        if reached <= run.schedule.marks_passed:
            return
        run.check()
        began = time.monotonic()
        is_timed = run.schedule.seconds and run.progress < 1
        if is_timed and group().broadcast(began < self._next_measure):
            return
        measured = run.measure()
        if run.update > run.schedule.first:  # The first mark may include compiling.
            took = time.monotonic() - began
            self._next_measure = began + took / _MOST_MEASURING
            self._clock.reserve = 0.1 + 1.5 * took
        with self.interrupts.held():
            run.schedule.marks_passed = reached
            if measured:
                run.curve.record(*measured)
                metric = run.curve.metric.replace("_", "-")
                self._bar.set_postfix_str(f"held-out {metric} {measured[0].score:.2f}")
        run.check()


class _Clock:
    """Turns the time since `started` into a share of the schedule, keeping some for the end."""

    def __init__(self, run: Run, started: float) -> None:
        self.schedule = schedule = run.schedule
        self.reserve = 0.1
        self._share, self._then = schedule.share_of_time, time.monotonic()
        self._deadline = started + (schedule.seconds or 0) * (1 - self._share) * (
            1 - run.closing_share
        )

    def tick(self) -> None:
        if self.schedule.seconds:
            now = time.monotonic()
            left = self._deadline - self.reserve - self._then
            used = (now - self._then) / left if now - self._then < left else 1
            self._share, self._then = 1 - (1 - self._share) * (1 - used), now
            self.schedule.share_of_time = group().broadcast(self._share)
