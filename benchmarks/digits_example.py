"""The task of scikit-learn's example "RBM features for digit classification"."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.ndimage import shift
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import BernoulliRBM as PeerRBM
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import minmax_scale

from benchmarks.harness import Comparison
from rbmcli.sklearn import BernoulliRBM

SETTINGS = {"n_components": 100, "learning_rate": 0.06, "n_iter": 10, "random_state": 0}
SHIFTS = ((0, 0), (-1, 0), (0, -1), (0, 1), (1, 0))


def shifted_digits() -> list[np.ndarray]:
    """Training rows, test rows, and the labels of each."""
    digits = load_digits()
    images = digits.images.astype(np.float32)
    rows = np.concatenate([shift(images, (0, *by), order=0) for by in SHIFTS]).reshape(-1, 64)
    labels = np.tile(digits.target, len(SHIFTS))
    return train_test_split(minmax_scale(rows), labels, test_size=0.2, random_state=0)


def accuracy(rbm: BernoulliRBM | PeerRBM, split: list[np.ndarray]) -> float:
    """At the example's own seed. Other seeds move either library's by up to a point."""
    train, test, train_labels, test_labels = split
    pipeline = make_pipeline(rbm, LogisticRegression(solver="newton-cg", C=6000))
    return pipeline.fit(train, train_labels).score(test, test_labels)


def comparisons(_data: Path) -> Iterator[Comparison]:
    split = shifted_digits()
    ours, peer = BernoulliRBM(**SETTINGS), PeerRBM(**SETTINGS)
    ours_accuracy, peer_accuracy = accuracy(ours, split), accuracy(peer, split)
    accuracies = f"accuracy {ours_accuracy:.1%} against {peer_accuracy:.1%}"
    if ours_accuracy < peer_accuracy:
        sys.exit(f"The digits example is less accurate than with scikit-learn: {accuracies}.")
    yield Comparison(
        f"scikit-learn's digits example ({accuracies})",
        "scikit-learn",
        "fit",
        lambda: ours.fit(split[0]),
        lambda: peer.fit(split[0]),
        1,
        1,
    )
