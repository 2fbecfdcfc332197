"""Hebbian recall beside hopfieldkit: 1,024 units, 100 random patterns, 15% of bits flipped."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from hopfieldkit import HopfieldNetwork
from threadpoolctl import ThreadpoolController

from benchmarks.harness import Comparison
from rbmcli.core.arrays import Array
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Batch
from rbmcli.models.memory.corruption import Damage, corrupt_rows
from rbmcli.models.memory.learning import learn_memory
from rbmcli.models.memory.network import Dynamics
from rbmcli.models.pairwise.model import PairwiseModel

UNITS, PATTERNS, NOISE = 1024, 100, 0.15
# The peer settles one probe of each pattern, which is the first of our rounds.
ROUNDS = 80
# Mean overlap with the pattern is 0.7 before recall and above 0.99 after it.
OVERLAP_TOLERANCE = 0.005


def comparisons(data: Path) -> Iterator[Comparison]:
    bits = np.random.default_rng(0).integers(0, 2, (PATTERNS, UNITS)).astype(np.float32)
    patterns, targets = 2 * bits - 1, np.tile(bits, (ROUNDS, 1))
    batches = list(corrupt_rows([Batch(0, targets)], Damage(flip=NOISE), seed=1))
    peer_probes = 2 * batches[0].values[:PATTERNS] - 1
    model = PairwiseModel(learn_memory(patterns, "hebb"), Coding.bits(UNITS))
    peer_network = HopfieldNetwork(UNITS).fit(patterns)

    pools = ThreadpoolController()

    def ours() -> Array:
        with pools.limit(limits=1, user_api="blas"):  # As in the commands.
            results = model.recall(batches, Dynamics(), seed=2)
            return np.concatenate([result.state for _, result in results])

    def peer() -> Array:
        return np.array([peer_network.recall(row, seed=n) for n, row in enumerate(peer_probes)])

    _check_equal_recall(float((ours() * (2 * targets - 1)).mean()), (peer() * patterns).mean())
    name = "Hebbian recall, 1,024 units, 100 patterns"
    yield Comparison(name, "hopfieldkit", "probe", ours, peer, len(targets), PATTERNS)


def _check_equal_recall(ours: float, peer: float) -> None:
    if abs(ours - peer) > OVERLAP_TOLERANCE:
        raise RuntimeError(f"Mean overlaps differ: {ours:.4f}, and {peer:.4f} for hopfieldkit.")
