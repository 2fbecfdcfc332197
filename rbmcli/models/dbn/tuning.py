"""Up-down fine-tuning: the top RBM's run goes on, while the layers below it learn too."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.seeds import generator, stream_key
from rbmcli.core.workers import share_each
from rbmcli.data.rows import Batch
from rbmcli.mcmc.partition import quick_log_z
from rbmcli.models.dbn import updown
from rbmcli.models.dbn.inference import bound_terms
from rbmcli.models.dbn.network import DBN
from rbmcli.training.batches import Weighted
from rbmcli.training.curve import Curve, Point
from rbmcli.training.loop import Diverged, Run
from rbmcli.training.run import RbmRun
from rbmcli.training.schedule import Schedule
from rbmcli.training.validation import MOST_ROWS, TRACKING_SHARE, ceiling

# As shares of the rate that the top RBM began with.
TOP_RATE, LINK_RATE = 0.4, 0.1
_JUDGED_AT_ONCE = 100


class UpDown(Run):
    """The curve holds the held-out accuracy if those rows have labels, or else their bound.

    Its first point is the greedy stack, so that is kept if fine-tuning only does harm.
    """

    curve: Curve[DBN]

    def __init__(
        self,
        greedy: DBN,
        top: RbmRun,
        data: Weighted,
        held_out: Weighted | None,
        seconds: float | None,
    ) -> None:
        settings, rate = top.settings, top.settings.learning_rate
        self.greedy, self._top, self.closing_share = greedy, top, top.closing_share
        self.held_out = held_out and held_out.sample(MOST_ROWS, settings.seed)
        labels = (
            (greedy.split(rows)[1] for rows in self.held_out.rows.chunks()) if self.held_out else ()
        )
        metric = "accuracy" if any(np.isfinite(part).any() for part in labels) else "bound"
        last = settings.updates and top.update + settings.updates
        super().__init__(Schedule(top.update, last, seconds), metric)
        top.schedule = self.schedule
        top.settings = self.settings = replace(settings, learning_rate=TOP_RATE * rate)
        self.batches = top.batches.like(data, stream_key(settings.seed, "up-down"))
        self.links = tuple(link.copy() for link in greedy.links)
        self._closed: DBN | None = None

    def step(self, most: int = 1) -> None:
        rows, labels = self._filled(self.batches.take(self.update))
        rng = generator(self.settings.seed, "up-down", self.update)
        wake = updown.wake_states(self.links, rows, rng)
        rate = LINK_RATE / TOP_RATE * self._top.learning_rate
        rate *= self.schedule.decayed(self.settings.decay, self.update)
        self._top.learn(np.hstack([wake[-1], labels])[None])
        jobs = partial(self._wake_sleep_moves, wake, rng), partial(self._label_moves, rows, labels)
        work = len(rows) * self.links[0].generative_weights.size / 2
        for parameter, gradient, weight in chain(*share_each(lambda find: find(), jobs, work)):
            gradient *= float(rate * weight)
            parameter += gradient
        self.update += 1

    def measure(self) -> tuple[Point, DBN] | None:
        if not self.held_out:
            return None
        dbn, shares, top = self._current(), self.held_out.shares, self._top
        parts = [self._filled(chunk) for chunk in self.held_out.rows.chunks(_JUDGED_AT_ONCE)]
        labels = np.vstack([label for _, label in parts])
        if (known := np.isfinite(labels).any(axis=1)).any():
            guesses = np.vstack([updown.quick_posterior(dbn.links, dbn.top, r) for r, _ in parts])
            right = guesses.argmax(axis=1) == labels.argmax(axis=1)
            accuracy = float(np.average(right[known], weights=shares[known]))
            return Point(self.update, accuracy, 0.0, top.l1), dbn
        seed, rows = self.settings.seed, np.vstack([np.hstack(part) for part in parts])
        work = TRACKING_SHARE * (self.update - self.curve.last_update) * top.trainer.work
        log_z = quick_log_z(dbn.top, work, seed)
        bound = float(shares @ bound_terms(dbn, Batch(0, rows), seed, draws=1)) - log_z.value
        point = Point(self.update, bound, log_z.stderr, top.l1)
        top.require_possible(point, ceiling(self.held_out))
        return point, dbn

    def check(self) -> None:
        self._top.require_sane(self.curve)

    def recover(self, sign: str) -> bool:
        best = self.curve.best
        update, dbn = (best[0].update, best[1]) if best else (self.schedule.first, self.greedy)
        if not self._top.go_back(sign, update, dbn.top):
            return False
        self.update, self.links = self._top.update, tuple(link.copy() for link in dbn.links)
        self.curve.rewind(self.update)
        return True

    def close(self) -> None:
        is_tuned = not self.curve.best or self.curve.best[0].update > self.schedule.first
        if is_tuned and not self._closed:
            dbn = self.result()
            top = self._top.trainer.finished(dbn.top, self.update - self.schedule.first)
            self._closed = replace(dbn, top=top)

    def result(self) -> DBN:
        return self._closed or (self.curve.best[1] if self.curve.best else self._current())

    def save(self) -> tuple[dict[str, Array], dict[str, Any]]:
        arrays, values = self._top.save()
        return arrays | self._link_arrays(), {"top": values} | self.curve.to_json()

    def restore(self, arrays: dict[str, Array], values: dict[str, Any], result: DBN) -> None:
        self._top.restore(arrays, values["top"], self.greedy.top)
        self.update, self.schedule = self._top.update, self._top.schedule
        self.curve.restore(values, result)
        for name, array in self._link_arrays().items():
            array[...] = arrays[name]

    def _link_arrays(self) -> dict[str, Array]:
        numbered = enumerate(self.links, 1)
        return {
            f"link{n}/{name}": part for n, link in numbered for name, part in link.arrays.items()
        }

    def _current(self) -> DBN:
        if self.update == self.schedule.first:
            return self.greedy
        if not all(math.isfinite(p.sum()) for link in self.links for p in link.arrays.values()):
            raise Diverged("fine-tuning overflowed a lower layer")
        links = tuple(link.copy() for link in self.links)
        top = self._top.trainer.judged(stream_key(self.settings.seed, self.update))
        return DBN(links, top, self.greedy.label_units)

    def _filled(self, rows: Floats) -> tuple[Floats, Floats]:
        values, labels = self.greedy.split(rows)
        return self.greedy.links[0].filled(values).astype(np.float32), labels

    def _wake_sleep_moves(
        self, wake: Sequence[Floats], rng: np.random.Generator
    ) -> list[tuple[Floats, Floats, float]]:
        sleep = updown.sleep_states(self.links, self.greedy.split(self._top.learner.rows())[0], rng)
        moves = []
        for at, link in enumerate(self.links):
            up = updown.recognition_gradient(link, sleep[at], sleep[at + 1])
            down = updown.generative_gradient(link, wake[at], wake[at + 1])
            moves += [(*pair, 1.0) for pair in zip(link.arrays.values(), up + down, strict=True)]
        return moves

    def _label_moves(self, rows: Floats, labels: Floats) -> list[tuple[Floats, Floats, float]]:
        if not (weight := self.settings.label_weight):
            return []
        gradients = updown.label_gradients(self.links, self._top.trainer.rbm(), rows, labels)
        return [
            (*pair, weight)
            for link, gradient in zip(self.links, gradients, strict=True)
            for pair in zip(
                (link.recognition_weights, link.recognition_bias), gradient, strict=True
            )
        ]
