"""Block Gibbs chains of an RBM, on the compiled kernel."""

from functools import partial
from typing import Self

import numpy as np

from rbmcli.backends.cpu.gibbs import sweeps as kernels
from rbmcli.backends.cpu.gibbs.packed import GROUP, Packed, scratch_for
from rbmcli.backends.cpu.gibbs.packing import new_state, sweep_work, with_bases
from rbmcli.backends.cpu.gibbs.screen import NO_SCREEN, Screen
from rbmcli.backends.cpu.layout import to_words
from rbmcli.backends.protocol import Bases, ChainState, Counts
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.workers import share, thread_count

# With this many weights, half a sweep of one chain can be worth waking a thread for.
WIDE = 2**22
_NO_BETAS, _NO_WEIGHTS = np.empty(0, np.float32), np.empty(0)


class CpuChains:
    """Chains that start from the base model, or from `start`; units not `free` keep its values.

    With the model's `screen` they sweep faster, but keep no visible fields.
    """

    def __init__(
        self,
        model: Packed,
        keys: Array,
        start: Floats | None = None,
        free: Array | None = None,
        screen: Screen = NO_SCREEN,
        bases: Bases | None = None,
    ) -> None:
        self.model = model
        self.units = int(model.layer.blocks[-1, 2])
        self.hidden_units = int(np.bitwise_count(model.hidden_units).sum())
        self._state = new_state(model, keys)
        if bases:
            self._state = with_bases(self._state, bases, self.units)
        self.screen = screen.for_chains(len(keys))
        self.step = 0
        if free is not None:
            self._state.free[:] = to_words(free)
        self.set_rows(np.zeros(self.units) if start is None else start)
        if start is None:
            # At beta 0 the units are independent, so one sweep is an exact draw.
            self.betas[:] = 0
            self.advance(1)
            self.betas[:] = 1

    @property
    def betas(self) -> Floats:
        return self._state.betas

    @property
    def base_numbers(self) -> Integers:
        return self._state.base_numbers

    @property
    def work(self) -> float:
        return len(self.betas) * sweep_work(self.model)

    def rows(self) -> Floats:
        return self._state.visible[:, : self.units].copy()

    def all_units(self) -> Floats:
        return np.hstack(self.state()[:2])

    def counts(self) -> Counts:
        return {}

    def set_rows(self, rows: Floats) -> None:
        self._state.visible[:, : self.units] = rows
        # A sweep begins by drawing the hidden units, so their old values only save it work.
        self._state.hidden[:] = 0
        if self.screen.sums.size:
            self.screen.sums[:] = self.screen.start
        else:
            self._state.visible_field[:] = self.model.visible_bias
        self._sweep(0)

    def adopt(self, other: Self, chosen: Array) -> None:
        self._state.visible[chosen] = other._state.visible[chosen]
        self._state.hidden_field[chosen] = other._state.hidden_field[chosen]

    def state(self) -> ChainState:
        sizes = (self.units, self.hidden_units) * 2
        return ChainState(*(part[:, :n] for part, n in zip(self._state, sizes, strict=False)))

    def restore(self, state: ChainState) -> None:
        for own, saved in zip(self.state(), state, strict=True):
            own[:] = saved

    def advance(self, sweeps: int) -> None:
        few = len(self.betas) < min(thread_count(), GROUP)
        if few and self.model.to_hidden.size >= WIDE and not self.screen.sums.size:
            self._sweep_by_panels(sweeps)
        elif sweeps:
            self._sweep(sweeps)

    def anneal(self, betas: Floats) -> Floats:
        log_weights = np.zeros(len(self.betas))
        self._sweep(len(betas), betas.astype(np.float32), log_weights)
        return log_weights

    def log_ratios(self, betas: Floats) -> Floats:
        out, targets = np.empty(len(self.betas)), betas.astype(np.float32)

        def job(start: int, stop: int) -> None:
            kernels.log_ratios(self.model, self._state, start, stop, targets, out)

        share(job, len(self.betas), self.work / 10)
        return out

    def _sweep_by_panels(self, sweeps: int) -> None:
        """The same sweeps, with the threads sharing out the weights in place of the chains."""
        model, state = self.model, self._state
        scratch = scratch_for(model, len(self.betas))
        halves = (
            (True, model.to_visible, state.visible_field),
            (False, model.to_hidden, state.hidden_field),
        )
        for step in range(self.step, self.step + sweeps):
            rebuild = step % kernels.REBUILD_EVERY == 0
            for hidden, weights, fields in halves:
                changes = kernels.redraw_layer(model, state, hidden, step, rebuild, scratch)
                job = partial(kernels.propagate_panels, scratch.changes, weights, fields)
                share(job, len(weights), changes * fields.shape[1])
        self.step += sweeps

    def _sweep(
        self, sweeps: int, betas: Floats = _NO_BETAS, log_weights: Floats = _NO_WEIGHTS
    ) -> None:
        """With no sweeps, it sums the hidden fields afresh."""
        sweep = kernels.sweep_screened if self.screen.sums.size else kernels.sweep

        def job(start: int, stop: int) -> None:
            span = kernels.SweepRange(start, stop, self.step, sweeps, betas, log_weights)
            sweep(self.model, self._state, self.screen, span, scratch_for(self.model, stop - start))

        share(job, len(self.betas), self.work * max(sweeps, 1))
        self.step += sweeps
