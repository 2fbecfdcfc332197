"""python -m benchmarks.limits DATA: how near each kernel comes to the caches' bandwidth.

It counts the bytes of weights that an item of work must read, and runs on one thread. Each time is
the least of several, since other work on the machine only ever adds to it.
"""

import sys
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit
from threadpoolctl import threadpool_limits

from benchmarks.harness import shown
from benchmarks.models import (
    advance,
    coin_rows,
    digits,
    kunitz,
    new_run,
    published_model,
    restless_model,
)
from benchmarks.training import PLAIN_PCD
from rbmcli.api.hopfield.problems import read_problem
from rbmcli.backends.cpu.layout import aligned_zeros
from rbmcli.backends.cpu.simd import PANEL, load, splat, total
from rbmcli.core.workers import use_threads
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method
from rbmcli.models.memory.learning import learn_memory
from rbmcli.models.memory.network import Dynamics
from rbmcli.models.memory.recall import recall
from rbmcli.models.pairwise.annealing import Search, anneal
from rbmcli.models.rbm.sampling import rbm_sampler
from rbmcli.units.rbm import RBM

# Sizes well inside each cache of a typical processor.
CACHE_BYTES = {"L1": 2**14, "L2": 2**18, "L3": 2**22}
REPEATS = 30


class Kernel(NamedTuple):
    """`work` does `items` items, each of which reads `size` bytes that sit in `cache`."""

    name: str
    work: Callable[[], object]
    items: int
    size: float
    cache: str


def main(data: str) -> None:
    use_threads(1)
    threadpool_limits(1)
    limits = {cache: _bandwidth(size) for cache, size in CACHE_BYTES.items()}
    print("| Work | Time | Reads | Rate | Cache | Share of its rate |\n|---|---|---|---|---|---|")
    for name, work, items, size, cache in _kernels(Path(data)):
        time = _least_seconds(work) / items
        cells = (
            f"{name} | {shown(time)} | {size / 1e3:,.0f} kB | {size / time / 1e9:.0f} GB/s",
            f"{cache}, {limits[cache] / 1e9:.0f} GB/s | {size / time / limits[cache]:.0%}",
        )
        print(f"| {' | '.join(cells)} |", flush=True)


def _least_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=REPEATS))


@njit
def _read_through(values: np.ndarray, passes: int) -> float:
    sums = splat(0)
    for _ in range(passes):
        for at in range(0, values.size, PANEL):
            sums = sums + load(values, at)
    return total(sums)


def _bandwidth(size: int) -> float:
    values, passes = aligned_zeros(size // 4), 2**31 // size
    values[:] = 1  # Pages that were never written are all one page.
    return size * passes / _least_seconds(lambda: _read_through(values, passes))


def _kernels(data: Path) -> Iterator[Kernel]:
    rbm, rows = published_model(data), digits(data, "train")
    yield _sweeps("Gibbs sweep, cd25_500", rbm, rows, 1000, "L2")
    yield _sweeps("the same, one chain", rbm, rows, 1, "L3")
    yield _sweeps("half flipping", restless_model(784, 500), coin_rows(1000, 784), 1000, "L1")
    yield _sweeps("Kunitz", *kunitz(data), 1000, "L2")
    yield _update(rows)
    for name in ("G1", "G11", "G22"):
        yield _annealing(name, data)
    yield _recall()


def _sweeps(name: str, rbm: RBM, start: Rows, count: int, cache: str) -> Kernel:
    chains, sweeps = rbm_sampler(rbm, Method("gibbs"), 0, start).start(range(count)), 5000 // count
    state, flips = chains._state, np.zeros(2)
    chains.advance(50)
    for _ in range(sweeps):
        visible, hidden = state.visible.copy(), state.hidden.copy()
        chains.advance(1)
        flips += (visible != state.visible).sum(), (hidden != state.hidden).sum()
    to_visible = chains.screen.sums if chains.screen.sums.size else state.visible_field
    size = flips @ [state.hidden_field[0].nbytes, to_visible[0].nbytes] / (count * sweeps)
    return Kernel(name, lambda: chains.advance(sweeps), count * sweeps, size, cache)


def _update(rows: Rows) -> Kernel:
    """A visible unit that is on reads a row twice: for the fields, and for the gradient."""
    run, updates = new_run(rows, dict(PLAIN_PCD, hidden=500, epochs=100)), 25
    advance(run, 250)
    work = partial(advance, run, updates)
    model, state = run.learner._scheduler.buffers[:2]
    summed = 2 * state.visible.sum() * model.hidden_bias.nbytes
    summed += state.hidden.sum() * model.visible_bias.size * 2
    # Each weight is stepped, transposed, and read twice to be rounded.
    return Kernel("PCD-1 update, MNIST", work, updates, summed + 4 * model.to_hidden.nbytes, "L2")


def _annealing(name: str, data: Path) -> Kernel:
    """A spin is a byte, and is read once for each bond."""
    ising, search = (
        read_problem(data / "graphs" / f"{name}.txt", "gset").machine,
        Search(steps=1000, chains=64),
    )
    size = ising.weights.nnz + ising.units
    cache = "L1" if 64 * ising.units < 2**16 else "L2"
    return Kernel(
        f"Metropolis sweep, {name}", lambda: anneal(ising, search, 1), 64_000, size, cache
    )


def _recall() -> Kernel:
    rng = np.random.default_rng(0)
    patterns = rng.choice(np.int8([-1, 1]), (100, 1024))
    probes = np.tile(patterns, (10, 1))
    probes[rng.random(probes.shape) < 0.15] *= -1
    network = learn_memory(patterns, "hebb")
    flips = (recall(network, probes, Dynamics()).state != probes).sum(axis=1).mean()
    size = flips * network.couplings.matrix[0].nbytes
    return Kernel("Hebbian recall", lambda: recall(network, probes, Dynamics()), 1000, size, "L3")


if __name__ == "__main__":
    main(*sys.argv[1:])
