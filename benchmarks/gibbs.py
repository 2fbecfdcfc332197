"""Block Gibbs sweeps."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.neural_network import BernoulliRBM

from benchmarks.harness import Comparison
from benchmarks.mnist import digits, published_model
from rbmcli.core.rows import Rows
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.drawing import Drawing, Plan
from rbmcli.rbm.model import RBM
from rbmcli.rbm.sampling import rbm_sampler


def comparisons(data: Path) -> Iterator[Comparison]:
    rbm, rows = published_model(data), digits(data, "train")
    yield _against_sklearn("Gibbs, cd25_500, 1,000 chains", rbm, rows, chains=1000, sweeps=20)


def _against_sklearn(name: str, rbm: RBM, start: Rows, chains: int, sweeps: int) -> Comparison:
    peer = BernoulliRBM(rbm.hidden_units, random_state=0)
    peer.components_ = np.ascontiguousarray(rbm.weights.T)
    peer.intercept_visible_, peer.intercept_hidden_ = rbm.visible_bias, rbm.hidden_bias
    plan = Plan(chains, steps=10 * sweeps, chains=chains, thin=1)
    sampler = rbm_sampler(rbm, Method("gibbs"), 0, start)

    def run_peer() -> None:
        visible = start.take(slice(chains))
        for _ in range(sweeps):
            visible = peer.gibbs(visible)

    def run_ours() -> None:
        list(Drawing(sampler, plan))

    items = chains * sweeps
    return Comparison(name, "scikit-learn", "chain sweep", run_ours, run_peer, 10 * items, items)
