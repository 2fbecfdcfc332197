"""Metropolis-Hastings steps on a network of spins: one accept step, for any proposal."""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32

from rbmcli.backends.cpu.adjacency import Adjacency, add_row, adjacency, coupling
from rbmcli.backends.cpu.ising.proposals import (
    INFORMED,
    KINDS,
    Proposal,
    Walker,
    Workspace,
    propose,
)
from rbmcli.backends.cpu.jit import helper, inlined, kernel
from rbmcli.backends.cpu.layout import padded
from rbmcli.backends.cpu.random import subkey, uniform
from rbmcli.backends.protocol import Counts
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.workers import share

# Without skips, a chain that accepts every flip alternates between even and odd states for ever.
METROPOLIS_SKIP = 1 / 16
# Running float32 fields drift, so they are summed afresh this often.
REBUILD_EVERY = 64


class Walkers(NamedTuple):
    """A row of whole panels for each chain. `counts` holds (proposed, accepted)."""

    spins: Floats
    fields: Floats
    keys: Array
    counts: Integers
    mask: Floats
    thresholds: Floats


class MetropolisChains:
    """Starts from rows of bits. Only the first `shown` sites appear in `rows`.

    `network` is the weights, in any form that `adjacency` takes, and the thresholds.
    """

    def __init__(
        self,
        network: tuple[Any, Floats],
        bits: Floats,
        keys: Array,
        proposal: str,
        flips: int,
        shown: int,
    ) -> None:
        weights, thresholds = network
        self.couplings, self.shown = adjacency(weights, thresholds.size, np.float32), shown
        self.proposal = Proposal(KINDS[proposal], flips if proposal == "multiple" else 1)
        self.step = 0
        self.state = Walkers(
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
            sweep(self.couplings, self.proposal, self.state, start, stop, self.step, sweeps)

        share(job, len(self.state.keys), self.work * sweeps)
        self.step += sweeps

    def counts(self) -> Counts:
        proposed, accepted = self.state.counts.sum(axis=0)
        return {"proposed": proposed, "accepted": accepted}

    def rows(self) -> Floats:
        return (self.state.spins[:, : self.shown] > 0).astype(np.float32)


@kernel
def sweep(
    couplings: Adjacency,
    proposal: Proposal,
    state: Walkers,
    start: int,
    stop: int,
    step: int,
    sweeps: int,
) -> None:
    """Advance chains start to stop. A sweep is as many steps as there are sites."""
    size = state.spins.shape[1]
    work = Workspace(np.empty(size, np.int64), np.empty(size, f32), np.empty(size, f32))
    for row in range(start, stop):
        chain = Walker(state.spins[row], state.fields[row], state.mask, state.thresholds.size)
        for now in range(step, step + sweeps):
            if now % REBUILD_EVERY == 0:
                _rebuild_field(couplings, state.thresholds, chain)
            key = subkey(state.keys[row], now)
            proposed, accepted = _sweep_chain(couplings, proposal, chain, key, work)
            state.counts[row, 0] += proposed
            state.counts[row, 1] += accepted


@helper
def _rebuild_field(couplings: Adjacency, thresholds: Floats, chain: Walker) -> None:
    for site in range(chain.units):
        chain.field[site] = -thresholds[site]
    for site in range(chain.units):
        add_row(couplings, site, chain.spins[site], chain.field)


@helper
def _sweep_chain(
    couplings: Adjacency, proposal: Proposal, chain: Walker, sweep_key: np.uint64, work: Workspace
) -> tuple[int, int]:
    proposed = accepted = 0
    for n in range(chain.units):
        key = subkey(sweep_key, n)
        if uniform(key, 0) > METROPOLIS_SKIP:
            count, log_q = propose(proposal, couplings, chain, subkey(key, 1), work)
            proposed += 1
            accepted += accept(couplings, chain, work.flips[:count], log_q, uniform(key, 2))
    return proposed, accepted


@inlined
def accept(
    couplings: Adjacency, chain: Walker, flips: Integers, log_q: float, chance: np.float32
) -> bool:
    """Make the flips with probability min(1, p(new) Q(old|new) / (p(old) Q(new|old)))."""
    spins, rise = chain.spins, f32(0)
    for n in range(flips.size):
        site = flips[n]
        rise += f32(2) * spins[site] * chain.field[site]
        for other in flips[:n]:
            rise -= f32(4) * spins[site] * spins[other] * coupling(couplings, site, other)
    if chance > np.exp(f32(log_q - rise)):
        return False
    for site in flips:
        spins[site] = -spins[site]
        add_row(couplings, site, f32(2) * spins[site], chain.field)
    return True
