"""Parallel tempering, on a ladder of betas that is tuned from swap rates."""

import math
from collections.abc import Callable

import numpy as np

from rbmcli.backends.protocol import TemperedChains
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.progress import task
from rbmcli.core.seeds import chain_keys, stream_key
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method, Sampler, first_rows
from rbmcli.mcmc.exchange import Exchange, swap_columns

Start = Callable[[Array, Floats | None], TemperedChains]

TARGET_SWAP_RATE = 0.5
MOST_RUNGS = 256
_PILOT_CHAINS = 8
_PILOT_SWEEPS = (10, 10, 20, 40, 80, 160)


class Temperatures:
    """Ladders whose replicas stay in place and trade their betas."""

    def __init__(self, replicas: TemperedChains, betas: Floats) -> None:
        self.replicas, self.betas = replicas, betas
        self.rungs = len(betas)
        self.holders = np.arange(len(replicas.betas)).reshape(-1, self.rungs)
        replicas.betas[self.holders] = betas

    @property
    def work(self) -> float:
        return 1.5 * self.replicas.work + 1e6

    def sweep(self) -> None:
        self.replicas.advance(1)

    def swap_log_odds(self, lower: Integers) -> Floats:
        below, above = self.holders[:, lower], self.holders[:, lower + 1]
        swapped = self.replicas.betas.copy()
        swapped[below], swapped[above] = self.betas[lower + 1], self.betas[lower]
        ratios = self.replicas.log_ratios(swapped)
        return np.asarray(ratios[below] + ratios[above])

    def swap(self, lower: Integers, accepted: Array) -> None:
        swap_columns(self.holders, lower, accepted)
        self.replicas.betas[self.holders] = self.betas

    def rows(self, rung: int) -> Floats:
        return self.replicas.rows()[self.holders[:, rung]]


def tempered(
    start: Start, betas: Floats, seed: int, numbers: range, rows: Floats | None = None
) -> Exchange[Temperatures]:
    """Ladders with the given numbers. `rows` has a starting row for each replica."""
    replicas = range(numbers.start * len(betas), numbers.stop * len(betas))
    ladders = Temperatures(start(chain_keys(seed, "replicas", replicas), rows), betas)
    return Exchange(ladders, chain_keys(seed, "swaps", numbers))


def path_sampler(start: Start, method: Method, seed: int, first: Rows | None) -> Sampler:
    """Parallel tempering if the method is that, and otherwise plain Gibbs chains."""
    if method.name != "pt":
        return Sampler(lambda n: start(chain_keys(seed, "gibbs", n), first_rows(first, n)))
    betas = tune_ladder(start, seed)

    def start_ladders(numbers: range) -> Exchange[Temperatures]:
        rows = first_rows(first, numbers)
        rows = None if rows is None else rows.repeat(len(betas), axis=0)
        return tempered(start, betas, seed, numbers, rows)

    return Sampler(start_ladders, len(betas), {"betas": betas})


def tune_ladder(start: Start, seed: int) -> Floats:
    """Betas from 0 to 1 between which about half of all swaps succeed, found by pilot runs."""
    betas: Floats = np.linspace(0, 1, 6)
    rows = None
    with task("tuning the ladder", sum(_PILOT_SWEEPS), "sweeps") as progress:
        for pilot, sweeps in enumerate(_PILOT_SWEEPS):
            exchange = tempered(
                start, betas, stream_key(seed, "pilot", pilot), range(_PILOT_CHAINS), rows
            )
            exchange.advance(sweeps)
            counts = exchange.counts()
            new = evened_ladder(betas, counts["swaps"] / counts["offered"])
            nearest = abs(new[:, None] - betas).argmin(axis=1)
            by_rung = np.stack([exchange.ladders.rows(rung) for rung in nearest], axis=1)
            betas, rows = new, np.concatenate(by_rung)
            progress.update(sweeps)
    return betas


def evened_ladder(betas: Floats, swap_rates: Floats, rungs: int | None = None) -> Floats:
    """Rejection rates add up along a ladder, so cut their total into equal parts."""
    barrier = np.cumsum([0, *(1 - swap_rates + 1e-3)])
    rungs = rungs or min(math.ceil(barrier[-1] / (1 - TARGET_SWAP_RATE)) + 1, MOST_RUNGS)
    return np.interp(np.linspace(0, barrier[-1], max(rungs, 3)), barrier, betas)
