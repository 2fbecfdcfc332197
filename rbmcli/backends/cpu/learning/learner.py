"""Lays out what an update reads and writes, and has the kernels make it."""

from collections.abc import Callable, Sequence

import numpy as np

from rbmcli.backends.cpu.gibbs.packed import Packed
from rbmcli.backends.cpu.gibbs.packing import new_state, pack, unpack
from rbmcli.backends.cpu.gibbs.screen import NO_SCREEN, blank_screen
from rbmcli.backends.cpu.layout import aligned_zeros, from_panels, padded, to_panels
from rbmcli.backends.cpu.learning.gradient import Centering, Optimiser
from rbmcli.backends.cpu.learning.labels import contrast_labels
from rbmcli.backends.cpu.learning.optimisers import Moments
from rbmcli.backends.cpu.learning.phases import Phases
from rbmcli.backends.cpu.learning.scheduler import Scheduler
from rbmcli.backends.cpu.learning.updates import Buffers, Stage, SweepPlan
from rbmcli.backends.cpu.simd import PANEL
from rbmcli.backends.protocol import Minibatch, NegativePhase
from rbmcli.backends.step_rule import FILLING_SWEEPS, LEAST_PRECISION, OFFSET_RATE, StepRule
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.group import group
from rbmcli.core.workers import share
from rbmcli.units.rbm import RBM

# Rounding the weights, at every update, costs as much as this many sweeps of a chain save.
_SWEEPS_WORTH_A_SCREEN = 64
_OBSERVING = (Stage.FILL_SCREEN, Stage.OBSERVE)
_STEPPING = (Stage.MEASURE_HIDDEN, Stage.STEP_WEIGHTS, Stage.STEP_BIASES)


class CpuLearner:
    """Its rows are the data's, then the chains', then two for each label that is contrasted."""

    def __init__(self, model: Packed, start: RBM, minibatch: Minibatch) -> None:
        self._model, self._start, self._label_weight = model, start, float(minibatch.label_weight)
        visible, hidden = model.visible_bias.size, model.hidden_bias.size
        own, state = minibatch.own_rows, new_state(model, minibatch.own_keys())
        self._own_rows, split, rows = slice(own.start, own.stop), len(own), len(state.keys)
        shares = [
            minibatch.shares[self._own_rows],
            np.full(rows - split, -1 / minibatch.chains),
            np.zeros(2 * split if self._label_weight else 0),
        ]
        values = aligned_zeros(sum(map(len, shares)), visible)
        self._state = state._replace(visible=values[:rows])
        self._data_rows, self._chain_rows = np.split(values[:rows, : start.units], [split])
        self._phases = Phases(
            visible=values,
            hidden=aligned_zeros(hidden // PANEL, len(values), PANEL),
            shares=np.concatenate(shares, dtype=np.float32),
            data_rows=split,
            hidden_units=start.hidden_units,
        )
        sums = [visible, visible, hidden, hidden, model.to_hidden.size * (group().size > 1)]
        self._sums = aligned_zeros(sum(sums))
        gaps, mean = np.split(self._sums, np.cumsum(sums[:-1])), minibatch.data_mean
        self._centering = Centering(
            visible_offset=padded(minibatch.centered * mean),
            hidden_offset=padded(minibatch.centered * start.hidden_means(mean[None])[0]),
            visible_gap=gaps[0],
            square_gap=gaps[1],
            hidden_gap=gaps[2],
            data_hidden=gaps[3],
            pairs=gaps[4].reshape(-1, visible, PANEL),
            visible_shift=aligned_zeros(visible),
            hidden_shifts=aligned_zeros(visible // PANEL, hidden),
            offset_rate=minibatch.centered * OFFSET_RATE,
        )
        sizes = (model.to_hidden.size, visible, hidden, visible)
        self._optimiser = Optimiser(*(Moments(*aligned_zeros(2, size)) for size in sizes))
        screened = minibatch.chains * minibatch.sweeps >= _SWEEPS_WORTH_A_SCREEN
        screen = (blank_screen(model) if screened else NO_SCREEN).for_chains(rows)
        self._scheduler = Scheduler(
            Buffers(model, self._state, screen, self._phases, self._centering, self._optimiser)
        )
        self._sweeps = np.zeros((), np.int64)

    def learn(
        self,
        batches: Array,
        rules: Sequence[StepRule],
        negative: NegativePhase,
        meanwhile: Callable[[], object] = tuple,
    ) -> None:
        """All in one kernel call, unless Python has something to do between the stages."""
        is_staged = self._label_weight or self._centering.pairs.size
        while rules and (is_staged or negative.start is not None or negative.shares is not None):
            self._observe(batches[0], negative)
            self._step(rules[0], rows_are_means=negative.hidden is not None)
            batches, rules, negative = batches[1:], rules[1:], negative.continued
        if rules:
            plan, batches = self._sweep_plan(negative, len(rules)), np.ascontiguousarray(batches)
            self._scheduler.run(_OBSERVING + _STEPPING, plan, rules, batches, meanwhile)

    def rows(self) -> Floats:
        return self._chain_rows.copy()

    def offsets(self) -> tuple[Floats, Floats]:
        visible, hidden = self._start.weights.shape
        return self._centering.visible_offset[:visible], self._centering.hidden_offset[:hidden]

    def save(self) -> dict[str, Array]:
        shape = self._start.weights.shape
        plain = {name: from_panels(panels, *shape) for name, panels in self._matrices().items()}
        return plain | {name: array.copy() for name, array in self._unpadded().items()}

    def restore(self, saved: dict[str, Array]) -> None:
        for name, array in self._unpadded().items():
            array[...] = saved[name]
        for name, panels in self._matrices().items():
            panels[...] = to_panels(saved[name], panels.shape[1])
        self._model.to_visible[...] = pack(unpack(self._model, self._start)).to_visible

    def _matrices(self) -> dict[str, Floats]:
        panels, (first, second) = self._model.to_hidden, self._optimiser.weights
        return {
            "weights": panels,
            "weights_first_moment": first.reshape(panels.shape),
            "weights_second_moment": second.reshape(panels.shape),
        }

    def _unpadded(self) -> dict[str, Array]:
        """Views of all else that carries over between updates."""
        model, (visible, hidden) = self._model, self._start.weights.shape
        views = {
            "chains": self._chain_rows,
            "chain_fields": self._state.hidden_field[len(self._data_rows) :, :hidden],
            "hidden_offset": self._centering.hidden_offset[:hidden],
            "sweeps": self._sweeps,
        }
        for name, values in (
            ("visible_bias", model.visible_bias[:visible]),
            ("hidden_bias", model.hidden_bias[:hidden]),
            ("precision", model.layer.precision[:visible]),
        ):
            views[name] = values
            for order, moment in getattr(self._optimiser, name)._asdict().items():
                views[f"{name}_{order}_moment"] = moment[: values.size]
        return views

    def _sweep_plan(self, negative: NegativePhase, updates: int) -> SweepPlan:
        """It uses up the sweeps' numbers."""
        first, stride = int(self._sweeps), max(negative.sweeps, FILLING_SWEEPS)
        self._sweeps += stride * updates
        fresh = negative.at_batch or negative.start is not None
        return SweepPlan(first, stride, negative.sweeps, fresh)

    def _observe(self, batch: Array, negative: NegativePhase) -> None:
        """Sweep the chains, and measure both phases."""
        model, state, phases, plan = (
            self._model,
            self._state,
            self._phases,
            self._sweep_plan(negative, 1),
        )
        self._data_rows[:] = batch[self._own_rows]
        if plan.fresh:
            self._chain_rows[:] = self._data_rows if negative.at_batch else negative.start
        self._scheduler.run(_OBSERVING, plan)

        def contrast(start: int, stop: int) -> None:
            contrast_labels(model, state, phases, start, stop, plan.step, self._label_weight)

        if self._label_weight:
            labels = self._start.visible.blocks[-1].size
            share(contrast, len(self._data_rows), 100 * labels * phases.hidden.size / 4)
        chains = slice(len(self._data_rows), len(state.visible))
        if negative.shares is not None:
            phases.shares[chains] = -negative.shares
        if negative.hidden is not None:
            phases.hidden[:, chains] = to_panels(negative.hidden, len(negative.hidden))

    def _step(self, rule: StepRule, rows_are_means: bool) -> None:
        stages: tuple[Stage, ...] = _STEPPING
        if self._centering.pairs.size:
            self._scheduler.run((Stage.MEASURE_HIDDEN, Stage.SUM_PAIRS))
            group().add_up(self._sums)
            stages = (Stage.STEP_WEIGHTS, Stage.STEP_BIASES)
        if rows_are_means:  # Their squares lack the variance of Gaussian units.
            self._scheduler.run(stages[:-1], rules=[rule])
            precision = np.maximum(self._model.layer.precision, LEAST_PRECISION)
            self._centering.square_gap[:] -= 1 / precision
            stages = stages[-1:]
        self._scheduler.run(stages, rules=[rule])
