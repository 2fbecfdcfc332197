"""Metropolis sweeps of 64 replicas at once, in whole numbers, keeping each one's best state.

Some replica flips at nearly every visit, so a field is summed afresh and never kept. With
ΔE = 2 s u, a spin flips if s u ≤ −½ T ln r: the bounds come from a pool drawn in advance.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64

from rbmcli.backends.cpu.annealing.lanes import (
    LANES,
    add_to,
    at_most,
    load,
    spread,
    store,
    wide_zeros,
    widened,
)
from rbmcli.backends.cpu.jit import helper, inlined, kernel
from rbmcli.backends.cpu.random import below, subkey
from rbmcli.core.arrays import Floats, Integers

# Each sweep scales this many of the pool's numbers, and each site reads 64 of them.
WINDOW = 2048
# This many changes add up without overflow in twice their width.
_RUN = 256


class Graph(NamedTuple):
    """Couplings by rows. Sums may wrap around on the way, since every whole field fits."""

    starts: Integers
    neighbours: Integers
    doubled: Integers  # 2 w
    all_up: Integers  # each site's field when every spin is +1
    limit: float  # no field is larger
    unweighted: bool  # there are couplings, and all are equal


class Replicas(NamedTuple):
    down: Integers  # [site, replica]: −1 where the spin is −1, and 0 where it is +1
    level: Integers  # half the energy, counted from that of all spins up
    best_down: Integers
    best_level: Integers
    order: Integers
    bounds: Integers  # scratch, WINDOW + LANES long
    improved: Integers  # scratch, LANES long


class Sweeps(NamedTuple):
    temperatures: Floats
    pool: Floats
    first: int  # the number of the first sweep, which keys its random numbers
    shuffled: bool


@inlined
def _field(graph: Graph, down: Integers, site: np.uint64) -> Any:
    field, start, stop = spread(graph.all_up, site), graph.starts[site], graph.starts[site + u64(1)]
    if graph.unweighted:  # Counting the neighbours that are down takes half the instructions.
        count = field - field
        for n in range(start, stop):
            count = count - load(down, graph.neighbours[u64(n)] * LANES)
        return field - count * spread(graph.doubled, 0)
    for n in range(start, stop):
        neighbour = load(down, graph.neighbours[u64(n)] * LANES)
        field = field - (neighbour & spread(graph.doubled, n))
    return field


@inlined
def _visit(graph: Graph, down: Integers, site: np.uint64, bound: Any) -> Any:
    """Propose a flip in every replica, and return the changes of level."""
    field = _field(graph, down, site)
    sign = load(down, site * u64(LANES))
    cost = (field ^ sign) - sign
    flips = at_most(cost, bound)
    store(down, site * u64(LANES), sign ^ flips)
    return cost & flips


@inlined
def _sweep(graph: Graph, replicas: Replicas, key: np.uint64) -> None:
    order = replicas.order
    for start in range(0, order.size, _RUN):
        change = wide_zeros(replicas.down)
        for n in range(start, min(start + _RUN, order.size)):
            bound = load(replicas.bounds, below(subkey(key, n), WINDOW))
            change = change + widened(_visit(graph, replicas.down, u64(order[u64(n)]), bound))
        add_to(replicas.level, change)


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
def _keep_best(replicas: Replicas) -> None:
    count = 0
    for lane in range(LANES):
        better = replicas.level[lane] < replicas.best_level[lane]
        replicas.improved[lane] = -1 if better else 0
        replicas.best_level[lane] = min(replicas.level[lane], replicas.best_level[lane])
        count += int(better)
    if count:
        improved = load(replicas.improved, 0)
        for offset in range(0, replicas.down.size, LANES):
            best = load(replicas.best_down, offset)
            changes = (best ^ load(replicas.down, offset)) & improved
            store(replicas.best_down, offset, best ^ changes)


@inlined
def _run(graph: Graph, replicas: Replicas, sweeps: Sweeps, stream: np.uint64) -> None:
    for n in range(sweeps.temperatures.size):
        key = subkey(stream, sweeps.first + n)
        window = sweeps.pool[below(subkey(key, 0), sweeps.pool.size - replicas.bounds.size) :]
        _scale_bounds(window, sweeps.temperatures[n], graph.limit, replicas.bounds)
        if sweeps.shuffled:
            _shuffle(replicas.order, subkey(key, 1))
        _sweep(graph, replicas, subkey(key, 2))
        _keep_best(replicas)


@kernel
def _run8(graph: Graph, replicas: Replicas, sweeps: Sweeps, stream: np.uint64) -> None:
    _run(graph, replicas, sweeps, stream)


@kernel
def _run16(graph: Graph, replicas: Replicas, sweeps: Sweeps, stream: np.uint64) -> None:
    _run(graph, replicas, sweeps, stream)


@kernel
def _run32(graph: Graph, replicas: Replicas, sweeps: Sweeps, stream: np.uint64) -> None:
    _run(graph, replicas, sweeps, stream)


def run_sweeps(graph: Graph, replicas: Replicas, sweeps: Sweeps, stream: int) -> None:
    """Each width has a kernel of its own, since a cached function must have one signature."""
    run = {1: _run8, 2: _run16, 4: _run32}[graph.all_up.itemsize]
    run(graph, replicas, sweeps, u64(stream))
