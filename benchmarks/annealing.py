"""Annealed importance sampling, against the same schedule in NumPy float32."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.harness import Comparison
from benchmarks.models import published_model
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc import ais as annealing
from rbmcli.mcmc.path import RbmPath, fit_base_bias
from rbmcli.units.rbm import RBM

STEPS = 1000


def comparisons(data: Path) -> Iterator[Comparison]:
    rbm = published_model(data)
    rbm = replace(rbm, base_bias=fit_base_bias(rbm))
    path, betas = RbmPath(rbm), np.linspace(0, 1, STEPS + 1)
    keys = chain_keys(0, "benchmark", range(annealing.CHAINS))
    items = STEPS * annealing.CHAINS
    yield Comparison(
        "AIS, cd25_500, 128 chains",
        "NumPy float32",
        "chain step",
        lambda: annealing.run_forward(path, betas, keys),
        lambda: numpy_log_weights(rbm, betas.astype(np.float32), annealing.CHAINS),
        items,
        items,
    )


def numpy_log_weights(rbm: RBM, betas: np.ndarray, chains: int) -> np.ndarray:
    rng, base = np.random.default_rng(0), np.asarray(rbm.base_bias, np.float32)

    def draw(field: np.ndarray) -> np.ndarray:
        return (rng.random(field.shape, np.float32) * (1 + np.exp(-field)) < 1).astype(np.float32)

    visible, log_weights = draw(np.tile(base, (chains, 1))), np.zeros(chains)
    for old, beta in pairwise(betas):
        field = visible @ rbm.weights + rbm.hidden.bias
        log_weights += (beta - old) * (visible @ (rbm.visible.bias - base))
        log_weights += (np.log1p(np.exp(beta * field)) - np.log1p(np.exp(old * field))).sum(axis=1)
        pull = draw(beta * field) @ rbm.weights.T + rbm.visible.bias
        visible = draw(beta * pull + (1 - beta) * base)
    return log_weights
