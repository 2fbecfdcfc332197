"""What every sampler offers, and the loop that draws samples from any of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.progress import Task, task
from rbmcli.core.seeds import stream_key
from rbmcli.core.workers import steps_per_call

# Independent chains run this many at a time, which bounds the memory for any number of samples.
CHAINS_AT_ONCE = 1024


class Chains(Protocol):
    """Markov chains that advance together."""

    @property
    def work(self) -> float:
        """Roughly the multiply-adds in one sweep of all the chains."""

    def advance(self, sweeps: int) -> None: ...

    def rows(self) -> Floats:
        """Each chain's current state, as a row of data."""


@dataclass(frozen=True)
class Plan:
    """Each chain makes `steps` sweeps, gives a sample, and gives more every `thin` sweeps."""

    samples: int
    steps: int
    chains: int
    thin: int

    @property
    def rounds(self) -> int:
        return -(-self.samples // self.chains)

    @property
    def sweeps(self) -> int:
        return self.steps + (self.rounds - 1) * self.thin


def chain_keys(seed: int, purpose: str, numbers: range) -> Array:
    """A random key for each chain, which depends on its number alone."""
    # The kernels hash these before use. The odd stride is unrelated to their generator's own.
    offsets = np.arange(numbers.start, numbers.stop, dtype=np.uint64) * 0xD1342543DE82EF95
    return np.asarray(offsets + np.uint64(stream_key(seed, purpose)))


def draw_samples(start_chains: Callable[[range], Chains], plan: Plan) -> Iterator[Floats]:
    """Yield the samples in batches. `start_chains` makes the chains with the given numbers."""
    at_once = CHAINS_AT_ONCE if plan.rounds == 1 else plan.chains
    remaining = plan.samples
    with task("sampling", plan.chains * plan.sweeps, "sweeps") as progress:
        for first in range(0, plan.chains, at_once):
            numbers = range(first, min(first + at_once, plan.chains))
            chains = start_chains(numbers)
            for round_number in range(plan.rounds):
                _advance(chains, plan.thin if round_number else plan.steps, len(numbers), progress)
                rows = chains.rows()[:remaining]
                remaining -= len(rows)
                yield rows


def _advance(chains: Chains, sweeps: int, count: int, progress: Task) -> None:
    stride = steps_per_call(chains.work)
    for done in range(0, sweeps, stride):
        now = min(stride, sweeps - done)
        chains.advance(now)
        progress.update(now * count)
