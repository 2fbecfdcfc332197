"""Metropolis-Hastings steps on a network of spins: one accept step, for any proposal."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.kernels.jit import inlined, kernel
from rbmcli.kernels.proposals import Proposal, Workspace, propose
from rbmcli.kernels.random import subkey, uniform
from rbmcli.kernels.spins import Couplings, compute_field, coupling, flip

# Without skips, a chain that accepts every flip alternates between even and odd states for ever.
SKIP = 1 / 16
# Running float32 fields drift, so they are summed afresh this often.
REBUILD_EVERY = 64


class State(NamedTuple):
    """A row for each chain. Only `free` sites move. `counts` holds (proposed, accepted)."""

    spins: Floats
    fields: Floats
    free: Array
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
    size = couplings.thresholds.size
    sites = np.empty(size, np.int64)
    work = Workspace(np.empty(size, np.int64), np.empty(size, f32), np.empty(size, f32))
    for chain in range(start, stop):
        spins, field, beta = state.spins[chain], state.fields[chain], state.betas[chain]
        free = sites[: _list_free(state.free[chain], sites)]
        proposed = accepted = 0
        for now in range(step, step + sweeps):
            if now % REBUILD_EVERY == 0:
                compute_field(couplings, spins, field)
            sweep_key = subkey(state.keys[chain], now)
            for n in range(free.size):
                key = subkey(sweep_key, n)
                if uniform(key, 0) <= f32(SKIP):
                    continue
                count, log_q = propose(proposal, couplings, spins, field, free, beta, key, work)
                proposed += 1
                accepted += _accept(couplings, spins, field, work.flips[:count], beta, log_q, key)
        state.counts[chain, 0] += proposed
        state.counts[chain, 1] += accepted


@inlined
def _list_free(free: Array, sites: Integers) -> int:
    count = 0
    for site in range(free.size):
        sites[count] = site
        count += free[site]
    return count


@inlined
def _accept(
    couplings: Couplings,
    spins: Floats,
    field: Floats,
    flips: Integers,
    beta: np.float32,
    log_q: np.float32,
    key: np.uint64,
) -> bool:
    """Make the flips with probability min(1, p(new) Q(old|new) / (p(old) Q(new|old)))."""
    rise = f32(0)
    for n in range(flips.size):
        site = flips[n]
        rise += f32(2) * spins[site] * field[site]
        for other in flips[:n]:
            rise -= f32(4) * spins[site] * spins[other] * coupling(couplings, site, other)
    if uniform(key, 1) > np.exp(log_q - beta * rise):
        return False
    for site in flips:
        flip(couplings, site, spins, field)
    return True
