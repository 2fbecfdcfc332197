"""Annealed importance sampling (AIS): chains that gain weight on their way along a path."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rbmcli.backends.protocol import AnnealingChains
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.group import group
from rbmcli.core.progress import task
from rbmcli.core.workers import steps_per_call

SEGMENTS = 32
# Chains run in float32, so no estimate is better than this.
ROUNDING = 1e-4
# Weights say something while they are worth this share of the chains.
LEAST_EFFECTIVE_SHARE = 0.04
# Calls are cut as if for this many chains, so that no result depends on how chains are shared out.
_USUAL_CHAINS = 256
_PARTING_SWEEPS = 10


class Path(Protocol):
    """Distributions from a base at beta 0, whose log Z is known, to the model at beta 1."""

    @property
    def base_log_z(self) -> float: ...

    @property
    def sweep_work(self) -> float: ...

    @property
    def grain(self) -> int:
        """So many chains in a row share a random key."""

    def chains(self, keys: Array, start: Floats | None = None) -> AnnealingChains:
        """Chains at beta 1, whose states are `start` or exact draws from the base."""


@dataclass(frozen=True)
class AisRun:
    """`gains` holds each chain's log weight from each segment of the schedule."""

    gains: Floats
    rows: Floats

    @property
    def log_weights(self) -> Floats:
        return np.asarray(self.gains.sum(axis=0))

    @property
    def log_mean(self) -> float:
        return float(np.logaddexp.reduce(self.log_weights) - math.log(len(self.rows)))

    @property
    def weights(self) -> Floats:
        """They average 1."""
        return np.asarray(np.exp(self.log_weights - self.log_mean))

    @property
    def effective_share(self) -> float:
        return float(1 / (self.weights**2).mean())

    @property
    def is_sound(self) -> bool:
        return self.effective_share >= LEAST_EFFECTIVE_SHARE

    @property
    def spread(self) -> float:
        """The standard deviation of the log weights, judged by the upper half, which counts."""
        middle, upper = np.quantile(self.log_weights, [0.5, 0.84])
        return float(upper - middle)

    @property
    def sample_stderr(self) -> float:
        return math.hypot(self.weights.std(ddof=1) / math.sqrt(len(self.rows)), ROUNDING)

    @property
    def stderr(self) -> float:
        """Rare heavy weights are often not drawn, so it is at least that of log-normal ones."""
        count = len(self.rows)
        variance = math.expm1(min(self.spread**2, math.log(count)))
        return max(self.sample_stderr, math.sqrt(variance / count))

    @property
    def rough_error(self) -> float:
        """It also covers weights that have degenerated, whose mean then reads low."""
        return max(self.stderr, self.spread**2 / 8)


def run_forward(path: Path, betas: Floats, keys: Array) -> AisRun:
    return _sharded(path, len(keys), lambda own: run_alone(path, betas, keys[own]))


def run_alone(path: Path, betas: Floats, keys: Array) -> AisRun:
    """Forward, without the rest of the group."""
    return _run(path, path.chains(keys), betas, "annealing")


def run_back(path: Path, betas: Floats, keys: Array, rows: Floats) -> AisRun:
    def run(own: slice) -> AisRun:
        chains = path.chains(keys[own], rows[own])
        chains.advance(_PARTING_SWEEPS)  # Some starts are copies of one row.
        return _run(path, chains, betas[::-1], "annealing back")

    return _sharded(path, len(rows), run)


def _sharded(path: Path, count: int, run: Callable[[slice], AisRun]) -> AisRun:
    own = group().shard(range(count), path.grain)
    gathered = group().gather(run(slice(own.start, own.stop)) if own else None)
    runs = [part for part in gathered if part]
    return AisRun(np.hstack([part.gains for part in runs]), np.vstack([part.rows for part in runs]))


def _run(path: Path, chains: AnnealingChains, betas: Floats, name: str) -> AisRun:
    chains.betas[:] = betas[0]
    gains = np.zeros((SEGMENTS, len(chains.betas)))
    stride = steps_per_call(_USUAL_CHAINS * path.sweep_work)
    with task(name, len(betas) - 1, "steps") as progress:
        for gain, segment in zip(gains, np.array_split(betas[1:], SEGMENTS), strict=True):
            for first in range(0, len(segment), stride):
                gain += chains.anneal(segment[first : first + stride])
                progress.update(min(stride, len(segment) - first))
    return AisRun(gains, chains.rows())
