"""The models and rows that several benchmarks use."""

import math
import time
from pathlib import Path

import numpy as np

from rbmcli.data.rows import Rows
from rbmcli.io.exchange.rbm import read_foreign_rbm
from rbmcli.io.reading import Typing, read_dataset
from rbmcli.training.batches import Weighted
from rbmcli.training.defaults import settle
from rbmcli.training.loop import Saving, drive
from rbmcli.training.run import RbmRun
from rbmcli.training.settings import Given
from rbmcli.units.layer import Layer
from rbmcli.units.rbm import RBM


def published_model(data: Path) -> RBM:
    return read_foreign_rbm(str(data / "mnist" / "cd25_500.h5"))


def digits(data: Path, split: str) -> Rows:
    return read_dataset(f"{data}/mnist/binarized.h5:{split}").rows


def new_run(rows: Rows, request: Given, layer: Layer | None = None) -> RbmRun:
    data = Weighted.of(rows, layer=layer)
    variance = 0 if "learning_rate" in request else data.largest_variance()
    return RbmRun(settle(request, 0, len(rows), data.layer, variance=variance), data, None)


def advance(run: RbmRun, updates: int) -> None:
    last = run.update + updates
    while run.update < last:
        run.step(last - run.update)


def train(rows: Rows, request: Given, layer: Layer | None = None) -> RBM:
    """As `rbm train --valid-share 0` does, between reading the rows and finding log Z."""
    run = new_run(rows, request, layer)
    drive(run, Saving(), time.monotonic())
    return run.result()


def kunitz(data: Path) -> tuple[RBM, Rows]:
    """A model of 100 hidden units, and its sequences."""
    family = read_dataset(data / "protein" / "Kunitz_domain_MSA.fasta", typing=Typing())
    layer = Layer.for_coding(family.coding)
    return train(family.rows, {"hidden": 100, "updates": 3000}, layer), family.rows


def restless_model(visible: int, hidden: int, layer: Layer | None = None) -> RBM:
    """Small random weights, so that half of the units flip in each sweep: the worst case."""
    weights = np.random.default_rng(0).standard_normal((visible, hidden), np.float32)
    weights *= 0.25 / math.sqrt(max(visible, hidden))
    biases = -weights.sum(axis=1) / 2, -weights.sum(axis=0) / 2
    layers = layer or Layer.binary(visible), Layer.binary(hidden)
    return RBM(*map(Layer.with_bias, layers, biases), weights, base_bias=biases[0])


def coin_rows(count: int, units: int) -> Rows:
    return Rows.from_array(np.random.default_rng(0).integers(2, size=(count, units), dtype="u1"))
