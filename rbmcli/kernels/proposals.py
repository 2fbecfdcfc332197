"""Proposals for the Metropolis-Hastings step.

Each writes the sites to flip into `work.flips`, and returns their number and
log Q(old|new) − log Q(new|old).
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from rbmcli.core.arrays import Floats, Integers
from rbmcli.kernels.jit import inlined
from rbmcli.kernels.random import below, subkey
from rbmcli.kernels.spins import Couplings

SINGLE = 0


class Proposal(NamedTuple):
    kind: int


class Workspace(NamedTuple):
    flips: Integers
    field: Floats
    weights: Floats


@inlined
def propose(
    proposal: Proposal,
    couplings: Couplings,
    spins: Floats,
    field: Floats,
    free: Integers,
    beta: np.float32,
    key: np.uint64,
    work: Workspace,
) -> tuple[int, np.float32]:
    work.flips[0] = free[below(subkey(key, 0), free.size)]
    return 1, f32(0)
