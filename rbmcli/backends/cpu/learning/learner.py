"""The parameters being learnt, and the centered gradient step that moves them."""

from collections.abc import Callable, Sequence

import numpy as np

from rbmcli.backends.cpu.gibbs.chains import new_state, pack, sweep_work
from rbmcli.backends.cpu.gibbs.screen import NO_SCREEN, blank_screen
from rbmcli.backends.cpu.layout import aligned_zeros, from_panels, padded, to_panels
from rbmcli.backends.cpu.learning import gradient, phases
from rbmcli.backends.cpu.learning.labels import contrast_labels
from rbmcli.backends.cpu.learning.optimisers import Moments, Rule
from rbmcli.backends.cpu.learning.scheduler import Crew
from rbmcli.backends.cpu.learning.updates import FILLING_SWEEPS, Moves, Parts, Stage
from rbmcli.backends.cpu.simd import PANEL
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.group import group
from rbmcli.core.seeds import chain_keys
from rbmcli.core.workers import share
from rbmcli.units.rbm import RBM

OFFSET_RATE = 0.01
# Rounding the weights, at every update, costs as much as this many sweeps of a chain save.
_SWEEPS_WORTH_A_SCREEN = 64
_OBSERVING = (Stage.FILL_SCREEN, Stage.OBSERVE)
_STEPPING = (Stage.MEASURE_HIDDEN, Stage.STEP_WEIGHTS, Stage.STEP_BIASES)


class Learner:
    """Steps as if units were measured from their means, which makes learning indifferent to
    which value of a bit is called 1. The offsets are folded into the biases at every step.

    For each update, `load` a batch and perhaps set `model_rows`, then `observe` and `step`.
    Or `stream` makes many updates in one call, with the same result.
    `label_weight` scales an added gradient of log p(label | the rest).
    `sweeps` is how many the model's rows are expected to make in an update.
    """

    def __init__(
        self,
        start: RBM,
        data_mean: Floats,
        data_shares: Floats,
        model_rows: int,
        seed: int,
        label_weight: float = 0,
        *,
        sweeps: int = 1,
        centered: bool = True,
    ) -> None:
        assert start.base_bias is not None
        self.start = start
        self.model = model = pack(start, start.base_bias)
        visible, hidden = model.visible_bias.size, model.hidden_bias.size
        # Each process of the group takes its part of the batch, and of the model's rows.
        own = group().shard(range(len(data_shares)))
        self.own_chains = group().shard(range(model_rows))
        self._batch_size, self._chains = len(data_shares), model_rows
        self._own_data = slice(own.start, own.stop)
        split, rows = len(own), len(own) + len(self.own_chains)
        first_key = own.start + self.own_chains.start
        self.label_weight = float(label_weight)
        label_rows = 2 * split if label_weight else 0
        values = aligned_zeros(rows + label_rows, visible)
        state = new_state(model, chain_keys(seed, "training", range(first_key, first_key + rows)))
        self.state = state._replace(visible=values[:rows])
        self.data_rows, self.model_rows = np.split(values[:rows, : start.units], [split])
        shares = [
            data_shares[self._own_data],
            np.full(rows - split, -1 / model_rows),
            np.zeros(label_rows),
        ]
        self.phases = phases.Phases(
            visible=values,
            hidden=aligned_zeros(hidden // PANEL, len(values), PANEL),
            shares=np.concatenate(shares, dtype=np.float32),
            data_rows=split,
            hidden_units=start.hidden_units,
        )
        sums = [visible, visible, hidden, hidden, model.to_hidden.size * (group().size > 1)]
        self._sums = aligned_zeros(sum(sums))
        gaps = np.split(self._sums, np.cumsum(sums[:-1]))
        self.centering = gradient.Centering(
            visible_offset=padded(centered * data_mean),
            hidden_offset=padded(centered * start.hidden_means(data_mean[None])[0]),
            visible_gap=gaps[0],
            square_gap=gaps[1],
            hidden_gap=gaps[2],
            data_hidden=gaps[3],
            pairs=gaps[4].reshape(-1, visible, PANEL),
            visible_shift=aligned_zeros(visible),
            hidden_shifts=aligned_zeros(visible // PANEL, hidden),
            offset_rate=centered * OFFSET_RATE,
        )
        sizes = (model.to_hidden.size, visible, hidden, visible)
        self.optimiser = gradient.Optimiser(*(Moments(*aligned_zeros(2, size)) for size in sizes))
        screened = model_rows * sweeps >= _SWEEPS_WORTH_A_SCREEN
        screen = (blank_screen(model) if screened else NO_SCREEN).for_chains(rows)
        self._crew = Crew(
            Parts(model, self.state, screen, self.phases, self.centering, self.optimiser)
        )
        self._sweeps = np.zeros((), np.int64)
        self._model_rows_are_means = False

    def load(self, rows: Floats) -> None:
        """Missing cells start at their means, and are then drawn given the rest of their row."""
        self.data_rows[:] = rows[self._own_data]

    def observe(self, sweeps: int, *, fresh: bool) -> None:
        """Sweep `model_rows`, which are `fresh` if they were just set, and measure both phases."""
        model, state, moves = self.model, self.state, self._moves(sweeps, fresh)
        self._crew.run(_OBSERVING, moves)

        def contrast(start: int, stop: int) -> None:
            contrast_labels(model, state, self.phases, start, stop, moves.step, self.label_weight)

        if self.label_weight:
            labels = int(np.diff(model.layer.blocks[-1, 1:3])[0])
            share(contrast, len(self.data_rows), 100 * labels * self.phases.hidden.size / 4)
        self._sweeps += moves.stride

    def weigh_model_rows(self, shares: Floats, hidden: Floats | None) -> None:
        """Replace the model phase's shares. With `hidden` states, its rows are their means."""
        rows = slice(len(self.data_rows), len(self.state.visible))
        self.phases.shares[rows] = -shares
        if hidden is not None:
            self.phases.hidden[:, rows] = to_panels(hidden, len(hidden))
            self._model_rows_are_means = True

    def step(self, rule: Rule) -> None:
        stages: tuple[Stage, ...] = _STEPPING
        if self.centering.pairs.size:
            self._crew.run((Stage.MEASURE_HIDDEN, Stage.SUM_PAIRS))
            group().add_up(self._sums)
            stages = (Stage.STEP_WEIGHTS, Stage.STEP_BIASES)
        if self._model_rows_are_means:  # Their squares lack the variance of Gaussian units.
            self._crew.run(stages[:-1], rules=[rule])
            precision = np.maximum(self.model.layer.precision, gradient.LEAST_PRECISION)
            self.centering.square_gap[:] -= 1 / precision
            stages = stages[-1:]
        self._crew.run(stages, rules=[rule])

    @property
    def can_stream(self) -> bool:
        return not self.label_weight and not self.centering.pairs.size

    def stream(
        self,
        batches: Array,
        rules: Sequence[Rule],
        sweeps: int,
        *,
        restart: bool,
        meanwhile: Callable[[], object] = tuple,
    ) -> None:
        """An update for each float32 or uint8 batch.

        With `restart` the model's rows begin at each batch. One thread first calls `meanwhile`.
        """
        moves, batches = self._moves(sweeps, restart), np.ascontiguousarray(batches)
        self._crew.run(_OBSERVING + _STEPPING, moves, rules, batches, meanwhile)
        self._sweeps += moves.stride * len(rules)

    def _moves(self, sweeps: int, fresh: bool) -> Moves:
        return Moves(int(self._sweeps), max(sweeps, FILLING_SWEEPS), sweeps, fresh)

    def work(self, sweeps: int) -> float:
        return sweep_work(self.model) * (self._batch_size + (1 + sweeps) * self._chains)

    def rbm(self) -> RBM:
        visible, hidden = self.start.weights.shape
        return self.start.with_parameters(
            weights=from_panels(self.model.to_hidden, visible, hidden),
            visible_bias=self.model.visible_bias[:visible].copy(),
            hidden_bias=self.model.hidden_bias[:hidden].copy(),
            precisions=self.model.layer.precision[:visible],
        )

    def save(self) -> dict[str, Array]:
        rbm = self.rbm()
        arrays = {name: array.copy() for name, array in self._live_arrays().items()}
        return arrays | rbm.to_parts()[0]

    def restore(self, saved: dict[str, Array]) -> None:
        for name, array in self._live_arrays().items():
            fixed = slice(name.startswith("chain"), None)
            if saved[name].shape[fixed] != array.shape[fixed]:
                raise ValueError(f"{name} has shape {saved[name].shape}, not {array.shape}")
            # A group saves only its first member's chains, which then serve all.
            array[...] = np.resize(saved[name], array.shape)
        parameters = (saved[name] for name in ("weights", "visible_bias", "hidden_bias"))
        packed = pack(self.start.with_parameters(*parameters), saved["base_bias"])
        for name in ("to_hidden", "to_visible", "visible_bias", "hidden_bias"):
            getattr(self.model, name)[...] = getattr(packed, name)

    def _live_arrays(self) -> dict[str, Array]:
        """What carries over between updates, beside the parameters."""
        moments = {
            f"{parameter}_{order}_moment": array
            for parameter, pair in self.optimiser._asdict().items()
            for order, array in pair._asdict().items()
        }
        return moments | {
            "chains": self.model_rows,
            "chain_fields": self.state.hidden_field[len(self.data_rows) :],
            "hidden_offset": self.centering.hidden_offset,
            "precision": self.model.layer.precision,
            "sweeps": self._sweeps,
        }
