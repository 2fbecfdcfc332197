"""Training on binarised MNIST."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sklearn.neural_network import BernoulliRBM

from benchmarks.harness import Comparison, seconds
from benchmarks.models import digits, train
from rbmcli.core.log_z import Effort
from rbmcli.data.rows import Rows
from rbmcli.mcmc.partition import find_log_z
from rbmcli.units.rbm import RBM

GOAL = -105
# Each runs for the fewest whole epochs that pass the goal on the validation rows.
RECIPES = {
    "defaults": {},
    "`--gibbs-steps 1 --learning-rate 0.4`": {"gibbs_steps": 1, "learning_rate": 0.4},
}
PLAIN_PCD = {
    "gibbs_steps": 1,
    "batch_size": 100,
    "chains": 100,
    "optimizer": "sgd",
    "learning_rate": 0.02,
}


def comparisons(data: Path) -> Iterator[Comparison]:
    rows = digits(data, "train")
    ours = partial(train, rows, dict(PLAIN_PCD, hidden=500, epochs=1))
    peer = partial(_peer(epochs=1).fit, rows.take(slice(None)))
    yield Comparison("PCD-1, MNIST, 500 hidden, batch 100", "scikit-learn", "epoch", ours, peer)
    yield from _race(rows, digits(data, "valid"), digits(data, "test"))


def _peer(epochs: int) -> BernoulliRBM:
    return BernoulliRBM(500, learning_rate=0.02, batch_size=100, n_iter=epochs, random_state=0)


def _race(rows: Rows, valid: Rows, test: Rows) -> Iterator[Comparison]:
    """The peer takes a minute, so it runs once for all our recipes."""
    peer, dense = _peer(epochs=20), rows.take(slice(None))
    taken = seconds(partial(peer.fit, dense))
    theirs = RBM.binary(peer.components_.T, peer.intercept_visible_, peer.intercept_hidden_)
    peer_name = f"scikit-learn (20 epochs: {_log_likelihood(theirs, test):.1f})"
    for label, recipe in RECIPES.items():
        for epochs in range(1, peer.n_iter + 1):
            request = dict(recipe, hidden=500, epochs=epochs)
            if _log_likelihood(ours := train(rows, request), valid) >= GOAL:
                break
        else:
            raise RuntimeError(f"Training with {label} never reached {GOAL} nats.")
        outcome = f"{epochs} epochs: {_log_likelihood(ours, test):.1f}"
        name = f"Time to {GOAL} nats, {label} ({outcome})"
        yield Comparison(name, peer_name, "fit", partial(train, rows, request), taken, rounds=3)


def _log_likelihood(rbm: RBM, rows: Rows) -> float:
    free_energy = sum(rbm.free_energy(chunk).sum() for chunk in rows.chunks()) / len(rows)
    return float(-free_energy - find_log_z(rbm, Effort(max_steps=10_000)).value)
