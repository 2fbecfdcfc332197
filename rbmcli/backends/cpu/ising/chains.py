"""Metropolis-Hastings chains on any network of spins."""

import numpy as np

from rbmcli.backends.cpu.ising import metropolis
from rbmcli.backends.cpu.ising.proposals import INFORMED, KINDS, Proposal
from rbmcli.backends.cpu.ising.spins import Couplings
from rbmcli.backends.cpu.layout import padded
from rbmcli.backends.protocol import Counts
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.workers import share
from rbmcli.mcmc.chains import Method


class MetropolisChains:
    """Starts from rows of bits. Only the first `shown` sites appear in `rows`."""

    def __init__(
        self,
        couplings: Couplings,
        method: Method,
        bits: Floats,
        keys: Array,
        *,
        shown: int,
        free: Array | None = None,
    ) -> None:
        self.couplings, self.shown = couplings, shown
        flips = method.flips if method.proposal == "multiple" else 1
        self.proposal = Proposal(KINDS[method.proposal], flips)
        self.step = 0
        self.state = metropolis.State(
            spins=padded(2 * bits - 1),
            fields=padded(np.zeros(bits.shape)),
            free=padded(np.broadcast_to(True if free is None else free, bits.shape)),
            keys=keys,
            betas=np.ones(len(bits), np.float32),
            counts=np.zeros((len(bits), 2), np.int64),
        )

    @property
    def work(self) -> float:
        sites = self.couplings.thresholds.size
        step = 200 + (40 * sites if self.proposal.kind == INFORMED else 0)
        rows = self.couplings.values.size * self.proposal.most_flips / 4
        return float(len(self.state.keys) * (step * sites + rows))

    def advance(self, sweeps: int) -> None:
        def job(start: int, stop: int) -> None:
            metropolis.sweep(
                self.couplings, self.proposal, self.state, start, stop, self.step, sweeps
            )

        share(job, len(self.state.keys), self.work * sweeps)
        self.step += sweeps

    def counts(self) -> Counts:
        proposed, accepted = self.state.counts.sum(axis=0)
        return {"proposed": proposed, "accepted": accepted}

    def rows(self) -> Floats:
        return (self.state.spins[:, : self.shown] > 0).astype(np.float32)
