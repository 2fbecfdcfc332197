"""Proposals for the Metropolis-Hastings step.

Each writes the sites to flip into `work.flips`, and returns their number and
log Q(old|new) − log Q(new|old).
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from rbmcli.backends.cpu.adjacency import Adjacency, add_row
from rbmcli.backends.cpu.gibbs.changes import copy
from rbmcli.backends.cpu.jit import helper, inlined
from rbmcli.backends.cpu.maths import sigmoid
from rbmcli.backends.cpu.random import below, subkey, uniform
from rbmcli.backends.cpu.simd import PANEL, load, splat, store, total
from rbmcli.core.arrays import Floats, Integers

SINGLE, MULTIPLE, INFORMED = range(3)
KINDS = {"single": SINGLE, "multiple": MULTIPLE, "informed": INFORMED}


class Proposal(NamedTuple):
    kind: int
    most_flips: int


class Walker(NamedTuple):
    """One chain, in whole panels. `mask` is 1 for its `units`, and 0 in the padding."""

    spins: Floats
    field: Floats
    mask: Floats
    units: int


class Workspace(NamedTuple):
    flips: Integers
    field: Floats
    weights: Floats


@inlined
def propose(
    proposal: Proposal, couplings: Adjacency, chain: Walker, key: np.uint64, work: Workspace
) -> tuple[int, float]:
    if proposal.kind == INFORMED:
        return 1, _informed(couplings, chain, key, work)
    count = 1
    if proposal.kind == MULTIPLE:
        # Every count from 1 up occurs, since flips in pairs alone could never change the parity.
        count += below(subkey(key, 0), min(proposal.most_flips, chain.units))
    _choose_sites(chain.units, count, subkey(key, 1), work.flips)
    return count, 0.0


@inlined
def _choose_sites(units: int, count: int, key: np.uint64, out: Integers) -> None:
    """Floyd's algorithm: `count` different sites, each set of them equally likely."""
    for n in range(count):
        last = units - count + n
        out[n] = below(subkey(key, n), last + 1)
        for earlier in range(n):
            if out[earlier] == out[n]:
                out[n] = last


@helper
def _informed(couplings: Adjacency, chain: Walker, key: np.uint64, work: Workspace) -> float:
    """One site, chosen in proportion to sigmoid(−the rise in energy if it flipped)."""
    forward_total = _weigh(chain, chain.field, work.weights)
    remaining = forward_total * uniform(key, 0)
    site = 0
    for site in range(chain.units):
        remaining -= work.weights[site]
        if remaining <= 0:
            break
    work.flips[0] = site
    forward = work.weights[site] / forward_total
    copy(chain.field, work.field)
    add_row(couplings, site, f32(-2) * chain.spins[site], work.field)
    work.field[site] = -work.field[site]  # Stands for the flip of the spin itself.
    reverse_total = _weigh(chain, work.field, work.weights)
    return float(np.log(work.weights[site] / reverse_total / forward))


@helper
def _weigh(chain: Walker, field: Floats, weights: Floats) -> float:
    sums = splat(0)
    for at in range(0, field.size, PANEL):
        panel = sigmoid(-2 * load(chain.spins, at) * load(field, at)) * load(chain.mask, at)
        store(weights, at, panel)
        sums = sums + panel
    return np.float64(total(sums))
