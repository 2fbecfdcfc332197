"""An RBM's training run: everything that changes as it goes, as one value that can be saved."""

import logging
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from rbmcli.backends import hold
from rbmcli.backends.protocol import Minibatch
from rbmcli.backends.step_rule import ADAM_MEMORY, StepRule
from rbmcli.core.arrays import Array, nested, section
from rbmcli.core.errors import RbmError
from rbmcli.core.group import group
from rbmcli.core.limits import require_memory, require_weights
from rbmcli.core.seeds import generator, stream_key
from rbmcli.core.workers import steps_per_call
from rbmcli.mcmc.partition import quick_log_z
from rbmcli.options.common import MPI
from rbmcli.options.training import BATCH_SIZE, CHAINS, HIDDEN, LEARNING_RATE, METHOD
from rbmcli.training import validation
from rbmcli.training.batches import Batches, Weighted
from rbmcli.training.curve import Curve, Point
from rbmcli.training.loop import Diverged, Run
from rbmcli.training.resuming import like, unpadded
from rbmcli.training.schedule import Schedule
from rbmcli.training.settings import Settings
from rbmcli.training.strata import StratifiedBatches, components_of
from rbmcli.training.trainers import TRAINERS, plain_methods
from rbmcli.units.incomplete import completed
from rbmcli.units.layer import UNIT_TYPES, Layer
from rbmcli.units.mixture import Mixture
from rbmcli.units.rbm import RBM

log = logging.getLogger(__name__)

# No model that is learning has a weight like this: it is odds of e^100.
LARGEST_WEIGHT = 100
RATE_CUT, MOST_RATE_CUTS = 10, 5
# A penalty wipes out the faint structure within clusters, so a stratified run lets these nats pass.
_EARLY_EXCESS, _LATE_EXCESS, _LATE = 0.5, 3.0, 0.45


class RbmRun(Run):
    curve: Curve[RBM]

    def __init__(
        self,
        settings: Settings,
        data: Weighted,
        held_out: Weighted | None,
        mixture: Mixture | None = None,
    ) -> None:
        super().__init__(Schedule(0, settings.updates, settings.time_limit))
        _require_shardable(settings)
        _require_room(settings, data.layer.size)
        self.settings, self.data = settings, data
        self.held_out = held_out and held_out.sample(validation.MOST_ROWS, settings.seed)
        self._seen = held_out and data.sample(validation.MOST_ROWS, settings.seed)
        self._ceiling = validation.ceiling(self.held_out)
        kind, mean = TRAINERS[settings.method], data.mean()
        self.batches = Batches(data, settings.batch_size, settings.seed)
        if mixture and kind.is_stratified and settings.batch_size < len(data):
            strata = mixture, components_of(data, mixture)
            self.batches = StratifiedBatches(data, settings.batch_size, settings.seed, *strata)
        start = _initial_rbm(data.layer, mean, len(data), settings)
        start = kind.prepared(replace(start, mixture=mixture))
        chains, sweeps = kind.chain_count(settings, start), settings.gibbs_steps * kind.is_plain
        self._minibatch = Minibatch(
            mean, self.batches.shares, chains, settings.seed, sweeps, settings.label_weight
        )
        self._hold(start)
        self.closing_share, self.rate_cuts = kind.balancing_share, 0
        # Where to go back to if there is no best model, and the result once it is finished.
        self._origin = 0, start
        self._closed: RBM | None = None
        self._tunes_l1 = settings.l1 is None and settings.l2 is None
        least_l2 = min(max(0.5 / len(data), 1e-4), 1e-3) * kind.defaults.decays_weights
        self.l2 = least_l2 if self._tunes_l1 else settings.l2 or 0.0

    def _hold(self, rbm: RBM) -> None:
        backend, kind = hold(rbm), TRAINERS[self.settings.method]
        self.learner = backend.learner(self._minibatch)
        self.trainer = kind(backend, self.learner, self._minibatch, self.settings)

    @property
    def learning_rate(self) -> float:
        """Before its decay."""
        return self.settings.learning_rate / math.pow(RATE_CUT, self.rate_cuts)

    @property
    def l1(self) -> float:
        return self.curve.points[-1].l1 if self.curve.points else self.settings.l1 or 0.0

    def step(self, most: int = 1) -> None:
        if not (self.update and self.trainer.is_plain and self.batches.are_small):
            self.learn(self.batches.take(self.update)[None])
            return
        until_due = self.trainer.period - self.update % self.trainer.period
        most = min(most, until_due, steps_per_call(self.trainer.work))
        batches = self.batches.take_ahead(self.update)[:most]
        end = self.update + len(batches)
        self.learn(batches, meanwhile=lambda: self.batches.take_ahead(end))

    def learn(self, batches: Array, meanwhile: Callable[[], object] = tuple) -> None:
        negative = self.trainer.negative_phase(self.update)
        rules = [self._rule(self.update + n) for n in range(len(batches))]
        self.learner.learn(batches, rules, negative, meanwhile)
        self.update, self._closed = self.update + len(batches), None

    def measure(self) -> tuple[Point, RBM] | None:
        if not self.held_out:
            return None
        seed = stream_key(self.settings.seed, self.update)
        rbm = self.trainer.judged(seed)
        work = (
            validation.TRACKING_SHARE * (self.update - self.curve.last_update) * self.trainer.work
        )
        log_z = self.trainer.log_z() or quick_log_z(rbm, work, seed)
        free_energy, _ = validation.mean_and_error(
            self.held_out, lambda rows: completed(rbm, rows)[1]
        )
        l1 = self._tuned_l1(rbm) if self._tunes_l1 else self.l1
        point = Point(self.update, -free_energy - log_z.value, log_z.stderr, l1)
        self.require_possible(point, self._ceiling)
        return point, replace(rbm, log_z=log_z if log_z.method == "exact" else None)

    def require_possible(self, point: Point, ceiling: float) -> None:
        """An impossible score means that the chains have lost the model, which would be kept."""
        if point.score > ceiling + 1:
            raise self._diverged(
                f"by update {self.update} the chains could no longer measure log Z"
            )

    def check(self) -> None:
        self.require_sane(self.curve)

    def require_sane(self, curve: Curve[Any]) -> None:
        weights, visible_bias, hidden_bias, precisions = self.trainer.backend.rbm().parameters
        finite = np.isfinite(visible_bias).all() and np.isfinite(hidden_bias).all()
        # The weights of Gaussian units grow with their precision.
        limit = LARGEST_WEIGHT * max(precisions.max(), 1)
        if not (finite and max(weights.max(), -weights.min()) < limit):
            raise self._diverged(f"by update {self.update} a weight had passed {limit:.0f}")
        if curve.has_collapsed(is_over=self.progress >= 1 and curve.last_update == self.update):
            raise self._diverged("it fits held-out rows far worse than independent units do")

    def _diverged(self, sign: str) -> Diverged:
        lower = float(f"{self.learning_rate / RATE_CUT:.2g}")
        return Diverged(sign, f"Try {LEARNING_RATE} {lower:g} or lower.")

    def recover(self, sign: str) -> bool:
        best = self.curve.best
        has_gone_back = self.go_back(sign, *((best[0].update, best[1]) if best else self._origin))
        if has_gone_back:
            self.curve.rewind(self.update)
        return has_gone_back

    def go_back(self, sign: str, update: int, rbm: RBM) -> bool:
        if self.rate_cuts == MOST_RATE_CUTS or self.schedule.share_of_time >= 1:
            return False
        self.update, self.rate_cuts = self.schedule.rewind(update), self.rate_cuts + 1
        self._hold(rbm)
        self.trainer.go_on_from(rbm, self.update)
        log.warning(
            "Training diverged: %s. It goes on from update %d, at rate %g.",
            *(sign, update, self.learning_rate),
        )
        return True

    def close(self) -> None:
        updates = self.update - self.schedule.first
        self._closed = self._closed or self.trainer.finished(self.result(), updates)

    def result(self) -> RBM:
        return self._closed or (self.curve.best[1] if self.curve.best else self.trainer.rbm())

    def save(self) -> tuple[dict[str, Array], dict[str, Any]]:
        """All but the best model, which the caller keeps as `result`."""
        arrays = nested("learner", self.learner.save()) | nested("trainer", self.trainer.save())
        values = {"updates": self.update, "schedule": self.schedule.to_json()}
        values |= {"rate_cuts": self.rate_cuts, "closed": self._closed is not None}
        return arrays, values | self.curve.to_json()

    def restore(self, arrays: dict[str, Array], values: dict[str, Any], result: RBM) -> None:
        learner, trainer = (
            unpadded(section(part, arrays), *result.weights.shape)
            for part in ("learner", "trainer")
        )
        self.learner.restore(like(learner, self.learner.save()))
        self.trainer.restore(trainer)
        self.update, self.schedule = values["updates"], Schedule.from_json(values["schedule"])
        self.curve.restore(values, result)
        self.rate_cuts, self._origin = values.get("rate_cuts", 0), (self.update, result)
        self._closed = result if values.get("closed") else None

    def _rule(self, update: int) -> StepRule:
        settings, made = self.settings, update + 1
        rate = self.learning_rate * self.schedule.decayed(settings.decay, update)
        rate = rate * self.trainer.pace / (1 - settings.momentum**made)
        adam = settings.optimizer == "adam"
        if adam:
            rate *= math.sqrt(1 - ADAM_MEMORY**made)
        cost = settings.sparsity_cost if settings.sparsity else 0.0
        # Under L1, zero weights are a local optimum, so it waits until they have grown.
        l1 = self.l1 if self._tunes_l1 else self.l1 * self.schedule.ramp(made)
        return StepRule(rate, settings.momentum, adam, l1, self.l2, settings.sparsity or 0, cost)

    def _tuned_l1(self, rbm: RBM) -> float:
        assert self.held_out
        assert self._seen
        excess = validation.overfitting(rbm, self._seen, self.held_out, self.learner.offsets())
        if self.trainer.is_stratified:
            excess = max(excess - (_LATE_EXCESS if self.progress >= _LATE else _EARLY_EXCESS), 0)
        # Going half way damps the swings of this feedback.
        return (self.l1 + excess / (float(abs(rbm.weights).sum()) + 1e-9)) / 2


def _initial_rbm(layer: Layer, mean: Array, rows: int, settings: Settings) -> RBM:
    """Independent units with the data's means, and small weights that break the symmetry."""
    base = layer.field_for(mean, rows)
    weights = generator(settings.seed, "weights").normal(size=(len(mean), settings.hidden))
    weights *= min(0.28 / math.sqrt(len(mean)), 0.1)
    hidden = Layer([UNIT_TYPES[settings.hidden_type].standard(settings.hidden)])
    field = np.full(settings.hidden, TRAINERS[settings.method].defaults.hidden_field)
    return RBM(
        layer.with_bias(base - np.einsum("vh,h->v", weights, hidden.mean(field))),
        hidden.with_bias(field - np.einsum("v,vh->h", mean, weights)),
        weights,
        base,
    )


def _require_shardable(settings: Settings) -> None:
    ranks = group().size
    if ranks > 1 and not TRAINERS[settings.method].is_plain:
        plain = plain_methods()
        raise RbmError(f"{MPI} trains by {plain} only. Change {METHOD}, or run one process.")
    if ranks > min(settings.batch_size, settings.chains):
        raise RbmError(f"{ranks} ranks need a {BATCH_SIZE} and {CHAINS} of at least {ranks}.")


def _require_room(settings: Settings, units: int) -> None:
    require_weights(units, settings.hidden, 32, f"Lower {HIDDEN}.")
    chains = TRAINERS[settings.method].replicas * settings.chains
    rows = (settings.batch_size + chains) // group().size
    require_memory(
        4 * rows * (units + 2 * settings.hidden) + 16 * units * settings.hidden,
        f"Training {settings.hidden:,} hidden units on {rows:,} rows and chains at once",
        f"Lower {CHAINS}, {BATCH_SIZE} or {HIDDEN}.",
    )
