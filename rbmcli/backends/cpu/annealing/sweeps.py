"""Metropolis sweeps of 64 replicas at once, in whole numbers, keeping each one's best state.

Some replica flips at nearly every visit, so a field is summed afresh and never kept. With
ΔE = 2 s u, a spin flips if s u ≤ −½ T ln r: the bounds come from a pool drawn in advance.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64

from rbmcli.backends.cpu.adjacency import Adjacency
from rbmcli.backends.cpu.jit import helper, inlined, lean_kernels
from rbmcli.backends.cpu.random import below, subkey
from rbmcli.backends.cpu.simd import PANEL, at_most, broadcast, load, store, widened
from rbmcli.core.arrays import Floats, Integers

# Each sweep scales this many of the pool's numbers, and each site reads 64 of them.
WINDOW = 2048
# This many changes add up without overflow in twice their width.
_RUN = 256


class IntegerIsing(NamedTuple):
    """Sums may wrap around on the way, since every whole field fits."""

    doubled: Adjacency  # 2 w, never dense
    all_up: Integers  # each site's field when every spin is +1
    limit: float  # no field is larger
    unweighted: bool  # there are couplings, and all are equal


class ReplicaLanes(NamedTuple):
    down: Integers  # [site, replica]: −1 where the spin is −1, and 0 where it is +1
    level: Integers  # half the energy, counted from that of all spins up
    best_down: Integers
    best_level: Integers
    order: Integers
    bounds: Integers  # scratch, WINDOW + PANEL long
    improved: Integers  # scratch, PANEL long


class Cooling(NamedTuple):
    temperatures: Floats
    pool: Floats
    first: int  # the number of the first sweep, which keys its random numbers
    shuffled: bool


@inlined
def _field(ising: IntegerIsing, down: Integers, site: np.uint64) -> Any:
    starts, values, _, columns, _ = ising.doubled
    field, start, stop = broadcast(ising.all_up, site), starts[site], starts[site + u64(1)]
    if ising.unweighted:  # Counting the neighbours that are down takes half the instructions.
        count = field - field
        for n in range(start, stop):
            count = count - load(down, columns[u64(n)] * PANEL)
        return field - count * broadcast(values, 0)
    for n in range(start, stop):
        neighbour = load(down, columns[u64(n)] * PANEL)
        field = field - (neighbour & broadcast(values, n))
    return field


@inlined
def _visit(ising: IntegerIsing, down: Integers, site: np.uint64, bound: Any) -> Any:
    """Propose a flip in every replica, and return the changes of level."""
    field = _field(ising, down, site)
    sign = load(down, site * u64(PANEL))
    cost = (field ^ sign) - sign
    flips = at_most(cost, bound)
    store(down, site * u64(PANEL), sign ^ flips)
    return cost & flips


@inlined
def _sweep(ising: IntegerIsing, replicas: ReplicaLanes, key: np.uint64) -> None:
    order = replicas.order
    for start in range(0, order.size, _RUN):
        change = widened(0 * load(replicas.down, 0))
        for n in range(start, min(start + _RUN, order.size)):
            bound = load(replicas.bounds, below(subkey(key, n), WINDOW))
            change = change + _visit(ising, replicas.down, u64(order[u64(n)]), bound)
        store(replicas.level, 0, load(replicas.level, 0) + change)


@helper
def _scale_bounds(window: Floats, temperature: np.float32, limit: float, bounds: Integers) -> None:
    never, always = np.float32(-limit - 1), np.float32(limit)
    for n in range(bounds.size):
        bounds[n] = np.int32(min(max(window[n] * temperature, never), always))


@helper
def _shuffle(order: Integers, key: np.uint64) -> None:
    for n in range(1, order.size):
        other = below(subkey(key, n), n + 1)
        order[n], order[other] = order[other], order[n]


@inlined
def _keep_best(replicas: ReplicaLanes) -> None:
    count = 0
    for lane in range(PANEL):
        better = replicas.level[lane] < replicas.best_level[lane]
        replicas.improved[lane] = -1 if better else 0
        replicas.best_level[lane] = min(replicas.level[lane], replicas.best_level[lane])
        count += int(better)
    if count:
        improved = load(replicas.improved, 0)
        for offset in range(0, replicas.down.size, PANEL):
            best = load(replicas.best_down, offset)
            changes = (best ^ load(replicas.down, offset)) & improved
            store(replicas.best_down, offset, best ^ changes)


@lean_kernels("int8", "int16", "int32")
def run_sweeps(
    ising: IntegerIsing, replicas: ReplicaLanes, cooling: Cooling, stream: np.uint64
) -> None:
    for n in range(cooling.temperatures.size):
        key = subkey(stream, cooling.first + n)
        window = cooling.pool[below(subkey(key, 0), cooling.pool.size - replicas.bounds.size) :]
        _scale_bounds(window, cooling.temperatures[n], ising.limit, replicas.bounds)
        if cooling.shuffled:
            _shuffle(replicas.order, subkey(key, 1))
        _sweep(ising, replicas, subkey(key, 2))
        _keep_best(replicas)
