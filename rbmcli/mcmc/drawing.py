"""The loop that draws samples from any sampler, and records a trace on the way."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from heapq import merge
from itertools import groupby

import numpy as np

from rbmcli.backends.protocol import Chains, Counts
from rbmcli.core.arrays import Floats
from rbmcli.core.group import group
from rbmcli.core.limits import require_memory
from rbmcli.core.progress import Task, task
from rbmcli.core.workers import steps_per_call
from rbmcli.mcmc.chains import Sampler
from rbmcli.mcmc.sharding import GRAIN, Sharded
from rbmcli.options.sampling import CHAINS

# Independent chains run this many at a time, which bounds the memory for any number of samples.
CHAINS_AT_ONCE = 1024
_VALUES_AT_ONCE = 2**24


def chains_at_once(width: int) -> int:
    """Fewer for wide rows, but in whole grains, since a grain's chains may share a random key."""
    grains = max(1, _VALUES_AT_ONCE // (width * GRAIN))
    return min(CHAINS_AT_ONCE, grains * GRAIN)


@dataclass(frozen=True)
class Plan:
    """Each chain makes `steps` sweeps, gives a sample, and gives more every `thin` sweeps."""

    samples: int
    steps: int
    chains: int
    thin: int

    @property
    def sample_sweeps(self) -> range:
        rounds = -(-self.samples // self.chains)
        return range(self.steps, self.steps + rounds * self.thin, self.thin)

    def trace_sweeps(self, draws: int) -> range:
        """At most `draws` evenly spaced sweeps, after a warm-up of half of `steps`."""
        last = self.sample_sweeps[-1]
        stride = -(-(last - self.steps // 2) // draws)
        return range(last, self.steps // 2, -stride)[::-1]


class Drawing:
    """Iterate for batches of samples. The first `watched` chains are traced at `trace_sweeps`."""

    def __init__(
        self,
        sampler: Sampler,
        plan: Plan,
        watched: int = 0,
        trace_sweeps: range = range(0),
        width: int = 1,
    ) -> None:
        self.sampler, self.plan, self.width = sampler, plan, width
        self.watched, self.trace_sweeps = min(watched, plan.chains), trace_sweeps
        if len(plan.sample_sweeps) > 1:  # Then all the chains are held at once.
            size = plan.chains * sampler.replicas * (8 * width + 16) // group().size
            require_memory(size, f"{plan.chains:,} chains", f"Lower {CHAINS}.")
        self.counts: Counts = {}
        self._traces: list[Floats] = []

    def __iter__(self) -> Iterator[Floats]:
        plan = self.plan
        at_once = plan.chains
        if len(plan.sample_sweeps) == 1:
            at_once = max(1, chains_at_once(self.width) // self.sampler.replicas)
        remaining = plan.samples
        with task("sampling", plan.chains * plan.sample_sweeps[-1], "sweeps") as progress:
            for first in range(0, plan.chains, at_once):
                for rows in self._run(range(first, min(first + at_once, plan.chains)), progress):
                    yield rows[:remaining]
                    remaining -= len(rows)

    def trace(self) -> Floats:
        """The watched chains' rows, as [chain, draw, unit]."""
        return np.concatenate(self._traces)

    def _run(self, numbers: range, progress: Task) -> Iterator[Floats]:
        chains, done = Sharded(self.sampler.start, numbers), 0
        watched = self.watched - numbers.start
        traced, draws = self.trace_sweeps if watched > 0 else range(0), []
        for sweep, _ in groupby(merge(self.plan.sample_sweeps, traced)):
            advance(chains, sweep - done, lambda made: progress.update(made * len(numbers)))
            done, rows = sweep, chains.rows()
            if sweep in traced:
                draws.append(rows[:watched].copy())
            if sweep in self.plan.sample_sweeps:
                yield rows
        if draws:
            self._traces.append(np.stack(draws, axis=1))
        for name, count in chains.counts().items():
            self.counts[name] = self.counts.get(name, 0) + count


def advance(chains: Chains, sweeps: int, report: Callable[[int], object] = int) -> None:
    """In calls that Ctrl-C need not wait long for."""
    stride = steps_per_call(chains.work)
    for done in range(0, sweeps, stride):
        now = min(stride, sweeps - done)
        chains.advance(now)
        report(now)
