"""Block Gibbs chains of an RBM, on the compiled kernel."""

from collections.abc import Callable

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.limits import require_memory
from rbmcli.core.workers import share
from rbmcli.kernels import gibbs
from rbmcli.kernels.layout import aligned_zeros, padded, to_panels, to_words, whole_panels
from rbmcli.kernels.units import Visible
from rbmcli.mcmc.chains import Counts
from rbmcli.rbm.model import RBM


def pack(rbm: RBM, base_bias: Floats) -> gibbs.Packed:
    return gibbs.Packed(
        to_hidden=to_panels(rbm.weights, whole_panels(rbm.units)),
        to_visible=to_panels(rbm.weights.T, whole_panels(rbm.hidden_units)),
        visible_bias=padded(rbm.visible_bias),
        hidden_bias=padded(rbm.hidden_bias),
        layer=Visible(rbm.visible.table(), padded(rbm.visible.precisions), padded(base_bias)),
        visible_units=to_words(np.ones(rbm.units)),
        hidden_units=to_words(np.ones(rbm.hidden_units)),
    )


def new_state(model: gibbs.Packed, keys: Array) -> gibbs.State:
    """Chains at beta 1 with every unit off and free. Their fields are not yet computed."""
    count, units = len(keys), model.visible_bias.size + model.hidden_bias.size
    require_memory(8 * count * units, f"{count:,} chains", "Lower --chains, or use fewer units.")
    return gibbs.State(
        visible=aligned_zeros(count, model.visible_bias.size),
        hidden=aligned_zeros(count, model.hidden_bias.size),
        visible_field=aligned_zeros(count, model.visible_bias.size),
        hidden_field=aligned_zeros(count, model.hidden_bias.size),
        free=np.tile(model.visible_units, (count, 1)),
        keys=keys,
        betas=np.ones(count, np.float32),
    )


def sweep_work(model: gibbs.Packed) -> float:
    """Roughly the multiply-adds in a sweep of one chain, if a quarter of the units flip."""
    return model.to_hidden.size / 2 + 50 * (model.visible_bias.size + model.hidden_bias.size)


class GibbsChains:
    """Chains that start from the base model, or from `start`; units not `free` keep its values."""

    def __init__(
        self,
        model: gibbs.Packed,
        keys: Array,
        start: Floats | None = None,
        free: Array | None = None,
    ) -> None:
        self.model = model
        self.units = int(model.layer.blocks[-1, 2])
        self.state = new_state(model, keys)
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
        self.state.visible_field[:] = self.model.visible_bias
        self._share(gibbs.sweep, 1, self.step, 0, True)

    def score_rows_of(self, other: "GibbsChains") -> None:
        """Take other chains' rows, to find their log ratios and not to sweep them."""
        self.state.visible[:] = other.state.visible
        self._share(gibbs.sweep, 1, self.step, 0, True)

    def advance(self, sweeps: int) -> None:
        self._share(gibbs.sweep, sweeps, self.step, sweeps, False)
        self.step += sweeps

    def anneal(self, betas: Floats) -> Floats:
        """Sweep once at each beta, and return the log importance weight that each chain gains."""
        log_weights = np.zeros(len(self.betas))
        self._share(gibbs.anneal, len(betas), self.step, betas.astype(np.float32), log_weights)
        self.step += len(betas)
        return log_weights

    def log_ratios(self, betas: Floats) -> Floats:
        """The change in each chain's unnormalised log-probability if it moved to its new beta."""
        out = np.empty(len(self.betas))
        self._share(gibbs.log_ratios, 0.1, betas.astype(np.float32), out)
        return out

    def _share(self, kernel: Callable[..., None], sweeps: float, *arguments: object) -> None:
        def job(start: int, stop: int) -> None:
            kernel(self.model, self.state, start, stop, *arguments)

        share(job, len(self.betas), self.work * sweeps)
