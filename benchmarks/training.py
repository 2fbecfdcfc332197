"""Training on binarised MNIST."""

from collections.abc import Iterator
from pathlib import Path

from sklearn.neural_network import BernoulliRBM

from benchmarks.harness import Comparison
from benchmarks.mnist import digits
from rbmcli.rbm.training.settings import Settings
from rbmcli.rbm.training.trainer import train


def comparisons(data: Path) -> Iterator[Comparison]:
    rows = digits(data, "train")
    dense = rows.take(slice(None))
    settings = Settings(seed=0, hidden=500, gibbs_steps=1, epochs=1, learning_rate=0.02)
    peer = BernoulliRBM(500, learning_rate=0.02, batch_size=100, n_iter=1, random_state=0)
    yield Comparison(
        "PCD-1, MNIST, 500 hidden, batch 100",
        "scikit-learn",
        "epoch",
        lambda: train(rows, settings),
        lambda: peer.fit(dense),
        1,
        1,
    )
