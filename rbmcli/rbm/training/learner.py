"""The parameters being learnt, and the centered gradient step that moves them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.group import group
from rbmcli.core.workers import share
from rbmcli.kernels import gradient, phases
from rbmcli.kernels.labels import contrast_labels
from rbmcli.kernels.layout import aligned_zeros, from_panels, padded, to_panels, to_words
from rbmcli.kernels.optimisers import Moments, Rule
from rbmcli.kernels.simd import PANEL
from rbmcli.mcmc.chains import chain_keys
from rbmcli.rbm.gibbs import new_state, pack, sweep_work
from rbmcli.rbm.model import RBM

FILLING_SWEEPS = 5


class Learner:
    """Steps as if units were measured from their means, which makes learning indifferent to
    which value of a bit is called 1. The offsets are folded into the biases at every step.

    For each update, `load` a batch and perhaps set `model_rows`, then `observe` and `step`.
    `label_weight` scales an added gradient of log p(label | the rest).
    """

    def __init__(
        self,
        start: RBM,
        data_mean: Floats,
        data_shares: Floats,
        model_rows: int,
        seed: int,
        label_weight: float = 0,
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
            visible_offset=padded(data_mean),
            hidden_offset=padded(start.hidden_means(data_mean[None])[0]),
            visible_gap=gaps[0],
            square_gap=gaps[1],
            hidden_gap=gaps[2],
            data_hidden=gaps[3],
            pairs=gaps[4],
            visible_shift=aligned_zeros(visible),
            hidden_shifts=aligned_zeros(visible // PANEL, hidden),
        )
        sizes = (model.to_hidden.size, visible, hidden, visible)
        self.optimiser = gradient.Optimiser(*(Moments(*aligned_zeros(2, size)) for size in sizes))
        self._sweeps = np.zeros((), np.int64)
        self._filling, self._model_rows_are_means = 0, False
        # Dealt out alternately, since neighbouring panels tend to be equally dense.
        panels = np.arange(visible // PANEL, dtype=np.int32)
        self._panels = np.concatenate([panels[::2], panels[1::2]])

    def load(self, rows: Floats, whole: bool = False) -> None:
        """Missing cells start at their means, and are then drawn given the rest of their row."""
        rows = rows[self._own_data]
        self.data_rows[:], self._filling = rows, 0
        if not whole and (missing := np.isnan(rows)).any():
            np.copyto(self.data_rows, self.centering.visible_offset[: rows.shape[1]], where=missing)
            self.state.free[: len(rows)], self._filling = to_words(missing), FILLING_SWEEPS

    def observe(self, sweeps: int, *, fresh: bool) -> None:
        """Sweep `model_rows`, which are `fresh` if they were just set, and measure both phases."""
        model, state, step = self.model, self.state, int(self._sweeps)
        moves, parts = phases.Moves(step, sweeps, fresh, self._filling), len(self.data_rows)

        def job(start: int, stop: int) -> None:
            phases.observe(model, state, self.phases, moves, (start, stop, parts))
            if self.label_weight:
                contrast_labels(model, state, self.phases, start, stop, step, self.label_weight)

        share(job, parts, self.work(sweeps) / 4)
        self._sweeps += max(sweeps, FILLING_SWEEPS)

    def weigh_model_rows(self, shares: Floats, hidden: Floats | None) -> None:
        """Replace the model phase's shares. With `hidden` states, its rows are their means."""
        rows = slice(len(self.data_rows), len(self.state.visible))
        self.phases.shares[rows] = -shares
        if hidden is not None:
            self.phases.hidden[:, rows] = to_panels(hidden, len(hidden))
            self._model_rows_are_means = True

    def step(self, rule: Rule) -> None:
        model, centering, optimiser = self.model, self.centering, self.optimiser
        gradient.measure_hidden(self.phases, centering)
        if centering.pairs.size:
            self._on_panels(partial(gradient.sum_pairs, self.phases, centering))
            group().add_up(self._sums)
        self._on_panels(
            partial(gradient.step_weights, model, self.phases, centering, optimiser.weights, rule)
        )
        if self._model_rows_are_means:  # Their squares lack the variance of Gaussian units.
            centering.square_gap[:] -= 1 / np.maximum(
                model.layer.precision, gradient.LEAST_PRECISION
            )
        gradient.step_biases(model, centering, optimiser, rule)

    def _on_panels(self, kernel: Callable[[Integers], None]) -> None:
        work = self.model.to_hidden.size * (10 + len(self.phases.shares) / 8)
        share(lambda start, stop: kernel(self._panels[start:stop]), len(self._panels), work)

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
