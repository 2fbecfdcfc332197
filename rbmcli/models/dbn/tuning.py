"""Up-down fine-tuning: the top RBM's run goes on, while the layers below it learn too."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.seeds import generator, stream_key
from rbmcli.core.workers import share
from rbmcli.data.rows import Batch
from rbmcli.models.dbn import updown
from rbmcli.models.dbn.inference import bound_terms
from rbmcli.models.dbn.network import DBN
from rbmcli.training.batches import Batches, Weighted
from rbmcli.training.run import TRACKING_SHARE, Run
from rbmcli.training.schedule import Schedule
from rbmcli.training.trainers.base import Diverged
from rbmcli.training.validation import MOST_ROWS, Point, quick_log_z
from rbmcli.units.rbm import RBM

# As shares of the rate that the top RBM began with.
TOP_RATE, LINK_RATE = 0.4, 0.1
_JUDGED_AT_ONCE = 100


class UpDown(Run):
    """The curve holds the held-out accuracy if those rows have labels, or else their bound.

    Its first point is the greedy stack, so that is kept if fine-tuning only does harm.
    """

    def __init__(
        self,
        greedy: DBN,
        top: Run,
        data: Weighted,
        held_out: Weighted | None,
        seconds: float | None,
    ) -> None:
        settings, rate = top.settings, top.settings.learning_rate
        super().__init__(replace(settings, learning_rate=TOP_RATE * rate), top.data, None)
        self.learner, self.trainer = top.learner, top.trainer
        self.update, self.l1 = top.update, top.l1
        last = settings.updates and top.update + settings.updates
        self.schedule = Schedule(top.update, last, seconds)
        self.batches = Batches(data, settings.batch_size, stream_key(settings.seed, "up-down"))
        self.held_out = held_out and held_out.sample(MOST_ROWS, settings.seed)
        self.links = tuple(link.copy() for link in greedy.links)
        self._greedy = self._kept = greedy
        self._link_rate = LINK_RATE * rate

    def step(self, most: int = 1) -> None:
        rows, labels = self._filled(self.batches.take(self.update))
        rng = generator(self.settings.seed, "up-down", self.update)
        wake = updown.wake_states(self.links, rows, rng)
        rate = self._link_rate * self.schedule.decayed(self.settings.decay, self.update)
        self.learn(np.hstack([wake[-1], labels]))
        moves: list[list[tuple[Floats, Floats, float]]] = [[], []]
        jobs = partial(self._wake_sleep_moves, wake, rng), partial(self._label_moves, rows, labels)

        def job(start: int, stop: int) -> None:
            moves[start:stop] = [find() for find in jobs[start:stop]]

        share(job, len(jobs), len(rows) * self.links[0].generative_weights.size)
        for parameter, gradient, weight in moves[0] + moves[1]:
            gradient *= float(rate * weight)
            parameter += gradient

    def measure(self) -> tuple[Point, RBM]:
        assert self.held_out
        dbn, shares = self._current(), self.held_out.shares
        parts = [self._filled(chunk) for chunk in self.held_out.rows.chunks(_JUDGED_AT_ONCE)]
        labels = np.vstack([label for _, label in parts])
        if (known := np.isfinite(labels).any(axis=1)).any():
            guesses = np.vstack([updown.quick_posterior(dbn.links, dbn.top, r) for r, _ in parts])
            right = guesses.argmax(axis=1) == labels.argmax(axis=1)
            accuracy = float(np.average(right[known], weights=shares[known]))
            return Point(self.update, accuracy, 0.0, self.l1), dbn.top
        seed, rows = self.settings.seed, np.vstack([np.hstack(part) for part in parts])
        since = self.update - (self.curve[-1].update if self.curve else 0)
        log_z = quick_log_z(dbn.top, TRACKING_SHARE * since * self.trainer.work, seed)
        bound = float(shares @ bound_terms(dbn, Batch(0, rows), seed, draws=1)) - log_z.value
        return Point(self.update, bound, log_z.stderr, self.l1), dbn.top

    def record(self, point: Point, rbm: RBM) -> None:
        super().record(point, rbm)
        if self.best and self.best[0] is point:
            self._kept = self._current()

    def stack(self) -> DBN:
        return self._kept if self.held_out else self._current()

    def _current(self) -> DBN:
        if self.update == self.schedule.first:
            return self._greedy
        if not all(math.isfinite(p.sum()) for link in self.links for p in link.parameters):
            raise Diverged("Fine-tuning diverged. Try a lower --learning-rate.")
        links = tuple(link.copy() for link in self.links)
        return DBN(links, self.trainer.rbm(), self._greedy.label_units)

    def _filled(self, rows: Floats) -> tuple[Floats, Floats]:
        values, labels = self._greedy.split(rows)
        return self._greedy.links[0].filled(values).astype(np.float32), labels

    def _wake_sleep_moves(
        self, wake: Sequence[Floats], rng: np.random.Generator
    ) -> list[tuple[Floats, Floats, float]]:
        sleep = updown.sleep_states(self.links, self._greedy.split(self.learner.model_rows)[0], rng)
        moves = []
        for at, link in enumerate(self.links):
            up = updown.recognition_gradient(link, sleep[at], sleep[at + 1])
            down = updown.generative_gradient(link, wake[at], wake[at + 1])
            moves += [(*pair, 1.0) for pair in zip(link.parameters, up + down, strict=True)]
        return moves

    def _label_moves(self, rows: Floats, labels: Floats) -> list[tuple[Floats, Floats, float]]:
        if not (weight := self.settings.label_weight):
            return []
        gradients = updown.label_gradients(self.links, self.learner.rbm(), rows, labels)
        return [
            (*pair, weight)
            for link, gradient in zip(self.links, gradients, strict=True)
            for pair in zip(link.parameters[:2], gradient, strict=True)
        ]
