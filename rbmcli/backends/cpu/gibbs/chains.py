"""Block Gibbs chains of an RBM, on the compiled kernel."""

from functools import partial

import numpy as np

from rbmcli.backends.cpu.gibbs import sweeps as gibbs
from rbmcli.backends.cpu.gibbs.packed import GROUP, Packed, State, Visible, scratch_for
from rbmcli.backends.cpu.gibbs.screen import NO_SCREEN, Screen
from rbmcli.backends.cpu.gibbs.wide import propagate_panels, redraw_layer
from rbmcli.backends.cpu.layout import aligned_zeros, padded, to_panels, to_words, whole_panels
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.limits import require_memory
from rbmcli.core.workers import share, thread_count
from rbmcli.mcmc.chains import Counts
from rbmcli.units.rbm import RBM

# With this many weights, half a sweep of one chain can be worth waking a thread for.
WIDE = 2**22
_NO_BETAS, _NO_WEIGHTS = np.empty(0, np.float32), np.empty(0)


def pack(rbm: RBM, base_bias: Floats) -> Packed:
    return Packed(
        to_hidden=to_panels(rbm.weights, whole_panels(rbm.units)),
        to_visible=to_panels(rbm.weights.T, whole_panels(rbm.hidden_units)),
        visible_bias=padded(rbm.visible_bias),
        hidden_bias=padded(rbm.hidden_bias),
        layer=Visible(rbm.visible.table(), padded(rbm.visible.precisions), padded(base_bias)),
        visible_units=to_words(np.ones(rbm.units)),
        hidden_units=to_words(np.ones(rbm.hidden_units)),
    )


def new_state(model: Packed, keys: Array) -> State:
    """Chains at beta 1 with every unit off and free. Their fields are not yet computed."""
    count, units = len(keys), model.visible_bias.size + model.hidden_bias.size
    require_memory(8 * count * units, f"{count:,} chains", "Lower --chains, or use fewer units.")
    return State(
        visible=aligned_zeros(count, model.visible_bias.size),
        hidden=aligned_zeros(count, model.hidden_bias.size),
        visible_field=aligned_zeros(count, model.visible_bias.size),
        hidden_field=aligned_zeros(count, model.hidden_bias.size),
        free=np.tile(model.visible_units, (count, 1)),
        keys=keys,
        betas=np.ones(count, np.float32),
    )


def sweep_work(model: Packed) -> float:
    """Roughly the multiply-adds in a sweep of one chain, if a quarter of the units flip."""
    return model.to_hidden.size / 2 + 50 * (model.visible_bias.size + model.hidden_bias.size)


class GibbsChains:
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
    ) -> None:
        self.model = model
        self.units = int(model.layer.blocks[-1, 2])
        self.state = new_state(model, keys)
        self.screen = screen.for_chains(len(keys))
        self.step = 0
        if free is not None:
            self.state.free[:] = to_words(free)
        self.set_rows(np.zeros(self.units) if start is None else start)
        if start is None:
            # At beta 0 the units are independent, so one sweep is an exact draw.
            self.betas[:] = 0
            self.advance(1)
            self.betas[:] = 1

    @property
    def betas(self) -> Floats:
        return self.state.betas

    @property
    def work(self) -> float:
        return len(self.betas) * sweep_work(self.model)

    def rows(self) -> Floats:
        return self.state.visible[:, : self.units].copy()

    def counts(self) -> Counts:
        return {}

    def set_rows(self, rows: Floats) -> None:
        self.state.visible[:, : self.units] = rows
        # A sweep begins by drawing the hidden units, so their old values only save it work.
        self.state.hidden[:] = 0
        if self.screen.sums.size:
            self.screen.sums[:] = self.screen.start
        else:
            self.state.visible_field[:] = self.model.visible_bias
        self._sweep(0)

    def score_rows_of(self, other: "GibbsChains") -> None:
        """Take other chains' rows, to find their log ratios and not to sweep them."""
        self.state.visible[:] = other.state.visible
        self._sweep(0)

    def advance(self, sweeps: int) -> None:
        few = len(self.betas) < min(thread_count(), GROUP)
        if few and self.model.to_hidden.size >= WIDE and not self.screen.sums.size:
            self._sweep_by_panels(sweeps)
        elif sweeps:
            self._sweep(sweeps)

    def anneal(self, betas: Floats) -> Floats:
        """Sweep once at each beta, and return the log importance weight that each chain gains."""
        log_weights = np.zeros(len(self.betas))
        self._sweep(len(betas), betas.astype(np.float32), log_weights)
        return log_weights

    def log_ratios(self, betas: Floats) -> Floats:
        """The change in each chain's unnormalised log-probability if it moved to its new beta."""
        out, targets = np.empty(len(self.betas)), betas.astype(np.float32)

        def job(start: int, stop: int) -> None:
            gibbs.log_ratios(self.model, self.state, start, stop, targets, out)

        share(job, len(self.betas), self.work / 10)
        return out

    def _sweep_by_panels(self, sweeps: int) -> None:
        """The same sweeps, with the threads sharing out the weights in place of the chains."""
        model, state = self.model, self.state
        scratch = scratch_for(model, len(self.betas))
        halves = (
            (True, model.to_visible, state.visible_field),
            (False, model.to_hidden, state.hidden_field),
        )
        for step in range(self.step, self.step + sweeps):
            rebuild = step % gibbs.REBUILD_EVERY == 0
            for hidden, weights, fields in halves:
                changes = redraw_layer(model, state, hidden, step, rebuild, scratch)
                job = partial(propagate_panels, scratch.changes, weights, fields)
                share(job, len(weights), changes * fields.shape[1])
        self.step += sweeps

    def _sweep(
        self, sweeps: int, betas: Floats = _NO_BETAS, log_weights: Floats = _NO_WEIGHTS
    ) -> None:
        """With no sweeps, it sums the hidden fields afresh."""
        course = gibbs.Course(self.step, sweeps, betas, log_weights)
        sweep = gibbs.sweep_screened if self.screen.sums.size else gibbs.sweep

        def job(start: int, stop: int) -> None:
            scratch = scratch_for(self.model, stop - start)
            sweep(self.model, self.state, self.screen, start, stop, course, scratch)

        share(job, len(self.betas), self.work * max(sweeps, 1))
        self.step += sweeps
