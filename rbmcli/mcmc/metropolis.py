"""Metropolis-Hastings chains on any network of spins."""

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.workers import share
from rbmcli.kernels import metropolis
from rbmcli.kernels.proposals import SINGLE, Proposal
from rbmcli.kernels.spins import Couplings


class MetropolisChains:
    """Starts from rows of bits. Only the first `shown` sites appear in `rows`."""

    def __init__(
        self,
        couplings: Couplings,
        bits: Floats,
        keys: Array,
        *,
        shown: int,
        free: Array | None = None,
    ) -> None:
        self.couplings, self.shown = couplings, shown
        self.proposal = Proposal(SINGLE)
        self.step = 0
        self.state = metropolis.State(
            spins=np.array(2 * bits - 1, np.float32, order="C"),
            fields=np.zeros(bits.shape, np.float32),
            free=np.ones(bits.shape, bool) if free is None else np.array(free, bool, order="C"),
            keys=keys,
            betas=np.ones(len(bits), np.float32),
            counts=np.zeros((len(bits), 2), np.int64),
        )

    @property
    def work(self) -> float:
        sites = self.couplings.thresholds.size
        return float(len(self.state.keys) * (200 * sites + self.couplings.values.size / 4))

    def advance(self, sweeps: int) -> None:
        def job(start: int, stop: int) -> None:
            metropolis.sweep(
                self.couplings, self.proposal, self.state, start, stop, self.step, sweeps
            )

        share(job, len(self.state.keys), self.work * sweeps)
        self.step += sweeps

    def rows(self) -> Floats:
        return (self.state.spins[:, : self.shown] > 0).astype(np.float32)
