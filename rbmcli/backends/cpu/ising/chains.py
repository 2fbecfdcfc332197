"""Metropolis-Hastings chains on any network of spins."""

from typing import Any, Protocol

import numpy as np

from rbmcli.backends.cpu.adjacency import adjacency
from rbmcli.backends.cpu.ising import metropolis
from rbmcli.backends.cpu.ising.proposals import INFORMED, KINDS, Proposal
from rbmcli.backends.cpu.layout import padded
from rbmcli.backends.protocol import Counts
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.workers import share


class ProposalChoice(Protocol):
    @property
    def proposal(self) -> str: ...

    @property
    def flips(self) -> int: ...


class MetropolisChains:
    """Starts from rows of bits. Only the first `shown` sites appear in `rows`.

    `network` is the weights, in any form that `adjacency` takes, and the thresholds.
    """

    def __init__(
        self,
        network: tuple[Any, Floats],
        method: ProposalChoice,
        bits: Floats,
        keys: Array,
        *,
        shown: int,
    ) -> None:
        weights, thresholds = network
        self.couplings, self.shown = adjacency(weights, thresholds.size, np.float32), shown
        flips = method.flips if method.proposal == "multiple" else 1
        self.proposal = Proposal(KINDS[method.proposal], flips)
        self.step = 0
        self.state = metropolis.Walkers(
            spins=padded(2 * bits - 1),
            fields=padded(np.zeros(bits.shape)),
            keys=keys,
            counts=np.zeros((len(bits), 2), np.int64),
            mask=padded(np.ones(thresholds.size)),
            thresholds=thresholds.astype(np.float32),
        )

    @property
    def work(self) -> float:
        sites = self.state.thresholds.size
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
