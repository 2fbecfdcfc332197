"""Block Gibbs sweeps, through the loop that `rbm sample` uses."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Comparison, on_one_thread
from benchmarks.models import coin_rows, digits, kunitz, published_model, restless_model
from benchmarks.peers import SWEEPERS
from rbmcli.core.arrays import Floats
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.drawing import Drawing, Plan
from rbmcli.models.rbm.sampling import rbm_sampler
from rbmcli.units.rbm import RBM

STANDARD_ERRORS = 6
_FEWEST_CHAINS_TO_CHECK = 200


def comparisons(data: Path) -> Iterator[Comparison]:
    rbm, rows = published_model(data), digits(data, "train")
    many = beside("scikit-learn", "Gibbs, cd25_500, 1,000 chains", rbm, rows, 1000, (200, 20))
    yield many
    yield beside("rbms", many.name, rbm, rows, 1000, (200, 20))
    alone = partial(on_one_thread, many.ours)
    yield replace(many, peer_name="one thread", peer=alone, peer_items=many.ours_items, rounds=15)
    yield beside("scikit-learn", "Gibbs, cd25_500, one chain", rbm, rows, 1, (50_000, 2000))
    restless = restless_model(784, 500), coin_rows(1000, 784)
    yield beside("scikit-learn", "Gibbs, 784 × 500, half flipping", *restless, 1000, (60, 20))
    yield beside("rbms", "Gibbs, Kunitz, 100 hidden, 1,000 chains", *kunitz(data), 1000, (200, 15))


def beside(
    peer_name: str, name: str, rbm: RBM, start: Rows, chains: int, sweeps: tuple[int, int]
) -> Comparison:
    """`sweeps` are ours and the peer's, which differ so that both sides run about as long."""
    sampler = rbm_sampler(rbm, Method("gibbs"), 0, start)
    peer = SWEEPERS[peer_name](rbm, start.take(slice(chains)))

    def ours(steps: int) -> Floats:
        return np.vstack(list(Drawing(sampler, Plan(chains, steps, chains, thin=1))))

    if chains >= _FEWEST_CHAINS_TO_CHECK:
        _check_alike(name, start.take(slice(chains)), ours(sweeps[1]), peer(sweeps[1]))
    sides = partial(ours, sweeps[0]), partial(peer, sweeps[1])
    return Comparison(name, peer_name, "chain sweep", *sides, *(chains * n for n in sweeps))


def _check_alike(name: str, start: Floats, ours: Floats, peer: Floats) -> None:
    """In each unit's mean, and in how far the chains have moved.

    The term added to the standard errors allows for units that are almost never on.
    """
    ours, peer = (np.column_stack([rows, abs(rows - start).sum(axis=1)]) for rows in (ours, peer))
    spread = np.sqrt((ours.var(axis=0) + peer.var(axis=0)) / len(ours)) + 1 / len(ours)
    if (abs(ours.mean(axis=0) - peer.mean(axis=0)) > STANDARD_ERRORS * spread).any():
        raise RuntimeError(f"{name}: the peer's samples differ from ours.")
