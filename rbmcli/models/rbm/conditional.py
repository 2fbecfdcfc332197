"""An RBM with some columns held fixed is a smaller RBM, which every sampler can draw from."""

from dataclasses import dataclass, replace

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.mcmc.chains import Chains, Counts, Sampler
from rbmcli.units.base import Units
from rbmcli.units.gaussian import Gaussian
from rbmcli.units.layer import Layer
from rbmcli.units.rbm import RBM


def conditional(rbm: RBM, given: Floats) -> RBM:
    """The model of the units that are NaN in the row `given`, given the others."""
    free = np.isnan(given)
    if not free.any():
        raise RbmError("--given fixes every column, which leaves nothing to draw.")
    blocks = (_part(block, free[at]) for block, at in rbm.visible.spans() if free[at].any())
    return RBM(
        rbm.weights[free],
        rbm.visible_bias[free],
        rbm.hidden_field(np.nan_to_num(given)[None])[0],
        Layer(tuple(blocks)),
        None if rbm.base_bias is None else rbm.base_bias[free],
        ladder=tuple(conditional(rung, given) for rung in rbm.ladder),
    )


def with_given(sampler: Sampler, given: Floats) -> Sampler:
    """A sampler of whole rows, from one of the conditional model."""
    return replace(sampler, start=lambda numbers: _WholeRows(sampler.start(numbers), given))


def _part(block: Units, chosen: Array) -> Units:
    size = int(chosen.sum())
    if isinstance(block, Gaussian):
        scale, precision = np.array([block.scale, block.precision])[:, chosen].tolist()
        return Gaussian(size, tuple(scale), tuple(precision))
    return replace(block, size=size)


@dataclass(frozen=True)
class _WholeRows:
    chains: Chains
    given: Floats

    @property
    def work(self) -> float:
        return self.chains.work

    def advance(self, sweeps: int) -> None:
        self.chains.advance(sweeps)

    def rows(self) -> Floats:
        drawn = self.chains.rows()
        rows = np.tile(self.given.astype(np.float32), (len(drawn), 1))
        rows[:, np.isnan(self.given)] = drawn
        return rows

    def counts(self) -> Counts:
        return self.chains.counts()
