"""A training run: everything that changes as it goes, as one value that can be saved."""

import math
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from rbmcli.backends.cpu.learning.learner import Learner
from rbmcli.backends.cpu.learning.optimisers import ADAM_MEMORY, Rule
from rbmcli.backends.cpu.simd import PANEL
from rbmcli.core.arrays import Array, nested, section
from rbmcli.core.errors import RbmError
from rbmcli.core.group import group
from rbmcli.core.limits import require_memory, require_weights
from rbmcli.core.seeds import generator, stream_key
from rbmcli.core.workers import steps_per_call
from rbmcli.training import validation
from rbmcli.training.batches import Batches, Weighted
from rbmcli.training.schedule import Schedule
from rbmcli.training.settings import Settings, least_l2
from rbmcli.training.trainers.base import ContrastiveDivergence, Exact, Persistent, Trainer
from rbmcli.training.trainers.tempered import TEMPERATURES, ParallelTempering, TrajectoryTempering
from rbmcli.training.validation import Point
from rbmcli.units.incomplete import completed
from rbmcli.units.layer import Layer
from rbmcli.units.rbm import RBM

TRAINERS: dict[str, type[Trainer]] = {
    "cd": ContrastiveDivergence,
    "pcd": Persistent,
    "pt": ParallelTempering,
    "ptt": TrajectoryTempering,
    "exact": Exact,
}
# Tracking the held-out likelihood takes about this share of the work.
TRACKING_SHARE = 0.04
# Hidden units start mostly off, which suits features and makes sweeps cheaper.
HIDDEN_START = -1.5


def initial_rbm(layer: Layer, mean: Array, rows: int, settings: Settings) -> RBM:
    """Independent units with the data's means, and small weights that break the symmetry."""
    base = layer.field_for(mean, rows)
    weights = generator(settings.seed, "weights").normal(size=(len(mean), settings.hidden))
    weights *= min(0.28 / math.sqrt(len(mean)), 0.1)
    # From an even start the clusters part smoothly, which a ladder of checkpoints needs.
    field = 0.0 if settings.method == "ptt" else HIDDEN_START
    activity = 1 / (1 + math.exp(-field))
    hidden_bias = field - np.einsum("v,vh->h", mean, weights)
    return RBM(weights, base - activity * weights.sum(axis=1), hidden_bias, layer, base)


def _require_shardable(settings: Settings) -> None:
    ranks = group().size
    if ranks > 1 and settings.method not in ("cd", "pcd"):
        raise RbmError("--mpi trains by cd or pcd only. Change --method, or run one process.")
    if ranks > min(settings.batch_size, settings.chains):
        raise RbmError(f"{ranks} ranks need a --batch-size and --chains of at least {ranks}.")


def _require_room(settings: Settings, units: int) -> None:
    require_weights(units, settings.hidden, 32, "Lower --hidden.")
    copies = {"pcd": 1, "pt": TEMPERATURES, "ptt": 3}.get(settings.method, 0)
    rows = (settings.batch_size + copies * settings.chains) // group().size
    visible, hidden = (-(-size // PANEL) * PANEL for size in (units, settings.hidden))
    require_memory(
        4 * rows * (visible + 2 * hidden) + 16 * visible * hidden,
        f"Training {settings.hidden:,} hidden units on {rows:,} rows and chains at once",
        "Lower --chains, --batch-size or --hidden.",
    )


class Run:
    def __init__(self, settings: Settings, data: Weighted, held_out: Weighted | None) -> None:
        _require_shardable(settings)
        _require_room(settings, data.layer.size)
        self.settings, self.data = settings, data
        self.held_out = held_out and held_out.sample(validation.MOST_ROWS, settings.seed)
        self._seen = held_out and data.sample(validation.MOST_ROWS, settings.seed)
        self.batches = Batches(data, settings.batch_size, settings.seed)
        kind, mean = TRAINERS[settings.method], data.mean()
        start = initial_rbm(data.layer, mean, len(data), settings)
        model_rows, shares = kind.model_rows(settings, start), self.batches.shares
        self.learner = Learner(
            start,
            mean,
            shares,
            model_rows,
            settings.seed,
            settings.label_weight,
            sweeps=settings.gibbs_steps * kind.streams,
        )
        self.trainer = kind(self.learner, settings)
        self.schedule = Schedule(0, settings.updates, settings.time_limit)
        self.update = 0
        self._tunes_l1 = settings.l1 is None and settings.l2 is None
        self.l1 = settings.l1 or 0.0
        self.l2 = least_l2(settings, len(data)) if self._tunes_l1 else settings.l2 or 0.0
        self.curve: list[Point] = []
        self.best: tuple[Point, RBM] | None = None

    @property
    def progress(self) -> float:
        return self.schedule.progress(self.update)

    def step(self, most: int = 1) -> None:
        """Make one update, or up to `most` if that is quicker. The result is the same."""
        learner, trainer, update = self.learner, self.trainer, self.update
        if not (update and trainer.streams and learner.can_stream and self.batches.are_small):
            self.learn(self.batches.take(update))
            return
        batches = self.batches.take_ahead(update)[: min(most, steps_per_call(trainer.work))]
        end = update + len(batches)
        learner.stream(
            batches,
            [self._rule(number) for number in range(update, end)],
            self.settings.gibbs_steps,
            restart=trainer.restarts,
            meanwhile=lambda: self.batches.take_ahead(end),
        )
        self.update = end

    def learn(self, rows: Array) -> None:
        """One update from these rows."""
        self.learner.load(rows)
        self.trainer.observe(self.update)
        self.learner.step(self._rule(self.update))
        self.update += 1

    def measure(self) -> tuple[Point, RBM]:
        """The next point of the curve, and the model there. This changes nothing: `record` does."""
        assert self.held_out
        rbm, seed = self.trainer.rbm(), stream_key(self.settings.seed, self.update)
        updates = self.update - (self.curve[-1].update if self.curve else 0)
        work = TRACKING_SHARE * updates * self.trainer.work
        log_z = self.trainer.log_z() or validation.quick_log_z(rbm, work, seed)
        free_energy, _ = validation.mean_and_error(
            self.held_out, lambda rows: completed(rbm, rows)[1]
        )
        l1 = self._tuned_l1(rbm) if self._tunes_l1 else self.l1
        point = Point(self.update, -free_energy - log_z.value, log_z.stderr, l1)
        return point, replace(rbm, log_z=log_z if log_z.method == "exact" else None)

    def record(self, point: Point, rbm: RBM) -> None:
        """A later model is less noisy, so it wins unless the best so far is clearly better."""
        self.curve.append(point)
        self.l1 = point.l1
        has_learnt = point.log_likelihood >= self.curve[0].log_likelihood
        if has_learnt and not (self.best and self.best[0].is_clearly_above(point)):
            self.best = point, rbm

    def result(self) -> RBM:
        return self.best[1] if self.best else self.trainer.rbm()

    def save(self) -> tuple[dict[str, Array], dict[str, Any]]:
        """All but the best model, which the caller keeps as `result`."""
        arrays = nested("learner", self.learner.save()) | nested("trainer", self.trainer.save())
        return arrays, {
            "updates": self.update,
            "schedule": asdict(self.schedule),
            "curve": [asdict(point) for point in self.curve],
            "best_update": self.best[0].update if self.best else None,
        }

    def restore(self, arrays: dict[str, Array], values: dict[str, Any], result: RBM) -> None:
        self.learner.restore(section("learner", arrays))
        self.trainer.restore(section("trainer", arrays))
        self.update, self.schedule = values["updates"], Schedule(**values["schedule"])
        self.curve = [Point(**point) for point in values["curve"]]
        for point in self.curve:
            self.l1 = point.l1
            if point.update == values["best_update"]:
                self.best = point, result

    def _rule(self, update: int) -> Rule:
        settings, made = self.settings, update + 1
        rate = settings.learning_rate * self.schedule.decayed(settings.decay, update)
        rate = rate * self.trainer.pace / (1 - settings.momentum**made)
        adam = settings.optimizer == "adam"
        if adam:
            rate *= math.sqrt(1 - ADAM_MEMORY**made)
        cost = settings.sparsity_cost if settings.sparsity else 0.0
        # Under L1, zero weights are a local optimum, so it waits until they have grown.
        l1 = self.l1 if self._tunes_l1 else self.l1 * self.schedule.ramp(made)
        return Rule(rate, settings.momentum, adam, l1, self.l2, settings.sparsity or 0, cost)

    def _tuned_l1(self, rbm: RBM) -> float:
        assert self.held_out
        assert self._seen
        centering = self.learner.centering
        offsets = centering.visible_offset[: rbm.units], centering.hidden_offset[: rbm.hidden_units]
        excess = validation.overfitting(rbm, self._seen, self.held_out, offsets)
        # Going half way damps the swings of this feedback.
        return (self.l1 + excess / (float(abs(rbm.weights).sum()) + 1e-9)) / 2
