"""Annealing of Gset max-cut graphs beside dwave-samplers, on the same schedule."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler
from scipy.sparse import triu

from benchmarks.harness import Comparison, on_one_thread
from rbmcli.api.hopfield.problems import read_problem
from rbmcli.backends import cpu
from rbmcli.models.pairwise.annealing import Search, anneal
from rbmcli.models.pairwise.ising import Ising

GRAPHS = ("G1", "G11", "G22")
REPLICAS, SWEEPS = 128, 1000
STANDARD_ERRORS = 4


def comparisons(data: Path) -> Iterator[Comparison]:
    for name in GRAPHS:
        yield from _on_graph(name, read_problem(data / "graphs" / f"{name}.txt", "gset").machine)


def _on_graph(name: str, ising: Ising) -> Iterator[Comparison]:
    problem, edges = cpu.Annealer(ising.weights, ising.thresholds), triu(ising.weights).tocoo()
    betas = 1 / (problem.unit * problem.temperatures(range(SWEEPS), SWEEPS).astype(float))
    peer_model = dimod.BQM.from_numpy_vectors(
        ising.thresholds, (edges.row, edges.col, -edges.data), 0.0, "SPIN"
    )

    def ours() -> float:
        return anneal(ising, Search(steps=SWEEPS, chains=REPLICAS), seed=1).mean_energy

    def peer() -> np.ndarray:
        schedule = {"beta_schedule_type": "custom", "beta_schedule": betas}
        sampler = SimulatedAnnealingSampler()
        return sampler.sample(peer_model, num_reads=REPLICAS, seed=1, **schedule).record.energy

    _check_equal_cuts(name, ising.objective.of(ours()), ising.objective.of(peer()))
    items = REPLICAS * SWEEPS
    for label, work in ((name, ours), (f"{name}, one thread", partial(on_one_thread, ours))):
        yield Comparison(
            f"Metropolis, {label}", "dwave-samplers", "replica sweep", work, peer, items, items
        )


def _check_equal_cuts(name: str, our_mean: float, peer_cuts: np.ndarray) -> None:
    """The bound is on the difference of two means of as many replicas, with the same spread."""
    bound = STANDARD_ERRORS * peer_cuts.std(ddof=1) * np.sqrt(2 / REPLICAS)
    if abs(our_mean - peer_cuts.mean()) > bound:
        raise RuntimeError(
            f"Mean cuts of {name} differ: {our_mean:.1f}, and {peer_cuts.mean():.1f} for "
            "dwave-samplers."
        )
