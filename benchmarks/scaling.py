"""How cost grows with units, chains and rows, beside plain float32 matrix products.

Half of the visible units are on, and in the sweeps half of all units flip. That is the worst case
for summing rows of weights.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.gibbs import beside
from benchmarks.harness import Comparison
from benchmarks.models import advance, coin_rows, new_run, restless_model
from benchmarks.peers import blas_trainer
from rbmcli.data.rows import Rows
from rbmcli.units.gaussian import Gaussian
from rbmcli.units.layer import Layer

# Each side does about this many multiply-adds a round, counted as a dense product would.
WORK = 5e9


def comparisons(data: Path) -> Iterator[Comparison]:
    for comparison in _all_sizes():
        yield replace(comparison, rounds=3)


def _all_sizes() -> Iterator[Comparison]:
    for units in (100, 300, 1000, 3000, 10_000):
        yield _sweeps(units, 200)
    for units, chains in (
        (100, 1),
        (1000, 1),
        (2000, 1),
        (3000, 1),
        (10_000, 1),
        (1000, 10),
        (1000, 10_000),
    ):
        yield _sweeps(units, chains)
    yield _sweeps(1000, 200, _gaussian(1000))
    for units in (100, 1000, 10_000):
        yield _updates(units, 100, 10_000)
    for batch, rows in ((10, 10_000), (1000, 10_000), (10_000, 10_000), (100, 300_000)):
        yield _updates(1000, batch, rows)
    yield _updates(1000, 100, 10_000, _gaussian(1000))


def _gaussian(units: int) -> Layer:
    return Layer((Gaussian(units, (1.0,) * units, (1.0,) * units),))


def _sweeps(units: int, chains: int, layer: Layer | None = None) -> Comparison:
    sweeps = max(round(WORK / (2 * (units + 200) ** 2 * (chains + 10))), 4 if chains > 1 else 16)
    name = f"Gibbs, {_shape(units, layer)}, {chains:,} chain{'s' * (chains > 1)}"
    model = restless_model(units, units, layer)
    return beside("BLAS", name, model, coin_rows(chains, units), chains, (sweeps, sweeps))


def _updates(units: int, batch: int, count: int, layer: Layer | None = None) -> Comparison:
    updates = max(round(WORK / ((units + 200) ** 2 * (batch + 50))), 1)
    rows = coin_rows(count, units)
    if layer:
        rows = Rows.from_array(np.random.default_rng(0).standard_normal((count, units), "f4"))
    plain = {"gibbs_steps": 1, "optimizer": "sgd", "learning_rate": 0.001}
    request = dict(plain, hidden=units, batch_size=batch, chains=batch, updates=10**6)
    ours = partial(advance, new_run(rows, request, layer), updates)
    peer = partial(blas_trainer(rows.take(slice(None)), request, binary=layer is None), updates)
    name = f"PCD-1, {_shape(units, layer)}, batch {batch:,} of {count:,} rows"
    return Comparison(name, "BLAS", "update", ours, peer, updates, updates)


def _shape(units: int, layer: Layer | None) -> str:
    return f"{units:,}{' Gaussian' if layer else ''} × {units:,}"
