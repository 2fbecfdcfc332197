"""Metropolis-Hastings steps on a network of spins: one accept step, for any proposal."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from rbmcli.backends.cpu.ising.proposals import Chain, Proposal, Workspace, propose
from rbmcli.backends.cpu.ising.spins import Couplings, compute_field, coupling, flip
from rbmcli.backends.cpu.jit import helper, inlined, kernel
from rbmcli.backends.cpu.random import subkey, uniform
from rbmcli.core.arrays import Array, Floats, Integers

# Without skips, a chain that accepts every flip alternates between even and odd states for ever.
SKIP = 1 / 16
# Running float32 fields drift, so they are summed afresh this often.
REBUILD_EVERY = 64


class State(NamedTuple):
    """Rows of whole panels. Sites move where `free` is 1. `counts` holds (proposed, accepted)."""

    spins: Floats
    fields: Floats
    free: Floats
    keys: Array
    betas: Floats
    counts: Integers


@kernel
def sweep(
    couplings: Couplings,
    proposal: Proposal,
    state: State,
    start: int,
    stop: int,
    step: int,
    sweeps: int,
) -> None:
    """Advance chains start to stop. A sweep is as many steps as the chain has free sites."""
    size = state.spins.shape[1]
    sites = np.empty(size, np.int64)
    work = Workspace(np.empty(size, np.int64), np.empty(size, f32), np.empty(size, f32))
    for row in range(start, stop):
        free = sites[: _list_free(state.free[row], sites)]
        chain = Chain(state.spins[row], state.fields[row], state.free[row], free, state.betas[row])
        for now in range(step, step + sweeps):
            if now % REBUILD_EVERY == 0:
                compute_field(couplings, chain.spins, chain.field)
            key = subkey(state.keys[row], now)
            proposed, accepted = _sweep_chain(couplings, proposal, chain, key, work)
            state.counts[row, 0] += proposed
            state.counts[row, 1] += accepted


@inlined
def _list_free(free: Floats, sites: Integers) -> int:
    count = 0
    for site in range(free.size):
        sites[count] = site
        count += free[site] > 0
    return count


@helper
def _sweep_chain(
    couplings: Couplings, proposal: Proposal, chain: Chain, sweep_key: np.uint64, work: Workspace
) -> tuple[int, int]:
    proposed = accepted = 0
    for n in range(chain.sites.size):
        key = subkey(sweep_key, n)
        if uniform(key, 0) > SKIP:
            count, log_q = propose(proposal, couplings, chain, subkey(key, 1), work)
            proposed += 1
            accepted += accept(couplings, chain, work.flips[:count], log_q, uniform(key, 2))
    return proposed, accepted


@inlined
def accept(
    couplings: Couplings, chain: Chain, flips: Integers, log_q: float, chance: np.float32
) -> bool:
    """Make the flips with probability min(1, p(new) Q(old|new) / (p(old) Q(new|old)))."""
    spins, rise = chain.spins, f32(0)
    for n in range(flips.size):
        site = flips[n]
        rise += f32(2) * spins[site] * chain.field[site]
        for other in flips[:n]:
            rise -= f32(4) * spins[site] * spins[other] * coupling(couplings, site, other)
    if chance > np.exp(f32(log_q - chain.beta * rise)):
        return False
    for site in flips:
        flip(couplings, site, spins, chain.field)
    return True
