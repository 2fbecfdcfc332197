"""Training on binarised MNIST."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

from sklearn.neural_network import BernoulliRBM

from benchmarks.harness import Comparison
from benchmarks.mnist import digits
from rbmcli.core.rows import Rows
from rbmcli.rbm.model import RBM
from rbmcli.rbm.training.batches import Weighted
from rbmcli.rbm.training.loop import drive
from rbmcli.rbm.training.run import Run
from rbmcli.rbm.training.settings import Request, settle


def train(rows: Rows, request: Request) -> RBM:
    """As `rbm train --valid-share 0` does, between reading the rows and finding log Z."""
    data = Weighted.of(rows)
    run = Run(settle(request, 0, len(rows), data.layer), data, None)
    drive(run, lambda: None, math.inf, time.monotonic())
    return run.result()


def comparisons(data: Path) -> Iterator[Comparison]:
    rows = digits(data, "train")
    dense = rows.take(slice(None))
    request = Request(
        hidden=500,
        gibbs_steps=1,
        epochs=1,
        batch_size=100,
        chains=100,
        optimizer="sgd",
        learning_rate=0.02,
    )
    peer = BernoulliRBM(500, learning_rate=0.02, batch_size=100, n_iter=1, random_state=0)
    yield Comparison(
        "PCD-1, MNIST, 500 hidden, batch 100",
        "scikit-learn",
        "epoch",
        lambda: train(rows, request),
        lambda: peer.fit(dense),
        1,
        1,
    )
