"""The parameters being learnt, and the centered gradient step that moves them."""

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.workers import share
from rbmcli.kernels import gradient, phases
from rbmcli.kernels.layout import aligned_zeros, from_panels, padded
from rbmcli.kernels.simd import PANEL
from rbmcli.mcmc.chains import chain_keys
from rbmcli.rbm.gibbs import new_state, pack, sweep_work
from rbmcli.rbm.model import RBM

# The hidden offsets follow the data's hidden means at this rate an update.
OFFSET_RATE = 0.01


class Learner:
    """Steps as if units were measured from their means, which makes learning indifferent to
    which value of a bit is called 1. The offsets are folded into the biases at every step.
    """

    def __init__(
        self, start: RBM, data_mean: Floats, data_rows: int, model_rows: int, seed: int
    ) -> None:
        assert start.base_bias is not None
        self._start = start
        self.model = pack(start, start.base_bias)
        visible, hidden = self.model.visible_bias.size, self.model.hidden_bias.size
        rows = data_rows + model_rows
        self.state = new_state(self.model, chain_keys(seed, "training", range(rows)))
        self.data_rows = self.state.visible[:data_rows, : start.units]
        self.model_rows = self.state.visible[data_rows:, : start.units]
        self.sweeps = 0
        self.phases = phases.Phases(
            visible=self.state.visible,
            data_rows=data_rows,
            hidden_units=start.hidden_units,
            hidden=aligned_zeros(hidden // PANEL, rows, PANEL),
            shares=np.repeat([1 / data_rows, -1 / model_rows], [data_rows, model_rows]).astype(
                "f4"
            ),
        )
        self.centering = gradient.Centering(
            visible_offset=padded(data_mean),
            hidden_offset=padded(start.hidden_means(data_mean[None])[0]),
            visible_gap=aligned_zeros(visible),
            hidden_gap=aligned_zeros(hidden),
            visible_shift=aligned_zeros(visible),
            hidden_shifts=aligned_zeros(visible // PANEL, hidden),
        )
        self._data_hidden = aligned_zeros(hidden)
        self._rows = np.arange(rows, dtype=np.int32)
        # Dealt out alternately, since neighbouring panels tend to be equally dense.
        panels = np.arange(visible // PANEL, dtype=np.int32)
        self._panels = np.concatenate([panels[::2], panels[1::2]])

    def observe(self, sweeps: int, *, fresh: bool) -> None:
        """Sweep `model_rows`, which are `fresh` if they were just set, and measure both phases."""
        moves, parts = phases.Moves(self.sweeps, sweeps, fresh), len(self._rows)

        def job(start: int, stop: int) -> None:
            phases.observe(self.model, self.state, self.phases, moves, (start, stop, parts))

        share(job, parts, sweep_work(self.model) * (parts + sweeps * len(self.model_rows)))
        self.sweeps += sweeps

    def step(self, rule: gradient.Rule) -> None:
        model, centering = self.model, self.centering
        self._measure_hidden()

        def job(start: int, stop: int) -> None:
            gradient.step_weights(model, self.phases, centering, rule, self._panels[start:stop])

        share(job, len(self._panels), model.to_hidden.size * (10 + len(self._rows) / 8))
        model.visible_bias[:] += rule.rate * centering.visible_gap - centering.visible_shift
        model.hidden_bias[:] += rule.rate * centering.hidden_gap - centering.hidden_shifts.sum(0)

    def rbm(self) -> RBM:
        visible, hidden = self._start.weights.shape
        return self._start.with_parameters(
            weights=from_panels(self.model.to_hidden, visible, hidden),
            visible_bias=self.model.visible_bias[:visible].copy(),
            hidden_bias=self.model.hidden_bias[:hidden].copy(),
        )

    def _measure_hidden(self) -> None:
        gap, offset = self.centering.hidden_gap, self.centering.hidden_offset
        phases.sum_hidden(self.phases, self._rows, gap)
        phases.sum_hidden(self.phases, self._rows[: len(self.data_rows)], self._data_hidden)
        offset += OFFSET_RATE * (self._data_hidden - offset)
