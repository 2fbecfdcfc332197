"""Posterior means of rows with missing cells, from Gibbs chains with the known cells clamped."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rbmcli.backends import hold
from rbmcli.backends.protocol import ChainState
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.seeds import chain_keys
from rbmcli.core.workers import steps_per_call
from rbmcli.units.incomplete import completed
from rbmcli.units.rbm import RBM

_CHAINS_AT_ONCE = 1024


_SWEEPS_A_DRAW = 4


@dataclass(frozen=True)
class Averaging:
    """A row with gaps gets `chains` chains of `steps` sweeps, the first fifth being a warm-up."""

    seed: int = 0
    chains: int = 4
    steps: int = 100

    @property
    def draw_sweeps(self) -> range:
        return range(self.steps, self.steps // 5, -_SWEEPS_A_DRAW)[::-1]


class GapSampler:
    """A row's chains depend on the seed and on its number, and not on the rows beside it."""

    def __init__(self, rbm: RBM, averaging: Averaging) -> None:
        self.rbm, self.averaging = rbm, averaging
        self._backend = hold(rbm)

    def visible_means(self, rows: Floats, numbers: Integers) -> Floats:
        """The rows, with posterior means in their missing cells."""
        means = self._average(
            rows, numbers, lambda state: self.rbm.visible.mean(state.visible_field)
        )
        return np.where(np.isnan(rows), means, rows)

    def hidden_means(self, rows: Floats, numbers: Integers) -> Floats:
        return self._average(rows, numbers, lambda state: self.rbm.hidden.mean(state.hidden_field))

    def _average(
        self, rows: Floats, numbers: Integers, measure: Callable[[ChainState], Floats]
    ) -> Floats:
        size = max(_CHAINS_AT_ONCE // self.averaging.chains, 1)
        groups = (slice(first, first + size) for first in range(0, len(rows), size))
        return np.concatenate([self._run(rows[at], numbers[at], measure) for at in groups])

    def _run(
        self, rows: Floats, numbers: Integers, measure: Callable[[ChainState], Floats]
    ) -> Floats:
        """Averaging conditional means, and not states, leaves less noise."""
        count, sweeps = self.averaging.chains, self.averaging.draw_sweeps
        start, free = completed(self.rbm, rows)[0], np.isnan(rows)
        chains = self._backend.chains(
            self._keys(numbers), start.repeat(count, 0), free.repeat(count, 0), with_fields=True
        )
        total: Floats = np.zeros(())
        for sweep in sweeps:
            while chains.step < sweep:
                chains.advance(min(sweep - chains.step, steps_per_call(chains.work)))
            total = total + measure(chains.state())
        return np.asarray(total.reshape(len(rows), count, -1).mean(axis=1) / len(sweeps))

    def _keys(self, numbers: Integers) -> Array:
        seed, chains = self.averaging.seed, range(self.averaging.chains)
        return np.concatenate([chain_keys(seed, f"gaps in row {n}", chains) for n in numbers])
