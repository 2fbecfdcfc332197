"""Posterior means of rows with missing cells, from Gibbs chains with the known cells clamped."""

from collections.abc import Callable

import numpy as np

from rbmcli.backends.cpu.gibbs.chains import GibbsChains, pack
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.seeds import chain_keys
from rbmcli.core.workers import steps_per_call
from rbmcli.models.rbm.inference.labels import Averaging
from rbmcli.units.binary import sigmoid
from rbmcli.units.incomplete import completed
from rbmcli.units.rbm import RBM

_CHAINS_AT_ONCE = 1024


class GapSampler:
    """A row's chains depend on the seed and on its number, and not on the rows beside it."""

    def __init__(self, rbm: RBM, averaging: Averaging) -> None:
        self.rbm, self.averaging = rbm, averaging
        self._model = pack(rbm, np.zeros(rbm.units))

    def visible_means(self, rows: Floats, numbers: Integers) -> Floats:
        """The rows, with posterior means in their missing cells."""
        layer = self.rbm.visible
        means = self._average(
            rows, numbers, lambda chains: layer.mean(chains.state.visible_field[:, : layer.size])
        )
        return np.where(np.isnan(rows), means, rows)

    def hidden_means(self, rows: Floats, numbers: Integers) -> Floats:
        count = self.rbm.hidden_units
        return self._average(
            rows, numbers, lambda chains: sigmoid(chains.state.hidden_field[:, :count])
        )

    def _average(
        self, rows: Floats, numbers: Integers, measure: Callable[[GibbsChains], Floats]
    ) -> Floats:
        size = max(_CHAINS_AT_ONCE // self.averaging.chains, 1)
        groups = (slice(first, first + size) for first in range(0, len(rows), size))
        return np.concatenate([self._run(rows[at], numbers[at], measure) for at in groups])

    def _run(
        self, rows: Floats, numbers: Integers, measure: Callable[[GibbsChains], Floats]
    ) -> Floats:
        """Averaging conditional means, and not states, leaves less noise."""
        count, sweeps = self.averaging.chains, self.averaging.draw_sweeps
        start, free = completed(self.rbm, rows)[0], np.isnan(rows)
        chains = GibbsChains(
            self._model, self._keys(numbers), start.repeat(count, 0), free.repeat(count, 0)
        )
        total: Floats = np.zeros(())
        for sweep in sweeps:
            while chains.step < sweep:
                chains.advance(min(sweep - chains.step, steps_per_call(chains.work)))
            total = total + measure(chains)
        return np.asarray(total.reshape(len(rows), count, -1).mean(axis=1) / len(sweeps))

    def _keys(self, numbers: Integers) -> Array:
        seed, chains = self.averaging.seed, range(self.averaging.chains)
        return np.concatenate([chain_keys(seed, f"gaps in row {n}", chains) for n in numbers])
