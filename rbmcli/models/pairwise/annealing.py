"""Simulated annealing: rounds of independent chains, and the lowest states that they saw."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from rbmcli.backends import cpu
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.group import group
from rbmcli.core.limits import require_memory
from rbmcli.core.progress import Task, task
from rbmcli.core.seeds import stream_key
from rbmcli.core.workers import share_each, steps_per_call, thread_count
from rbmcli.models.pairwise.ising import Ising

STEPS, CHAINS = 1000, 128
_SHORTEST_ROUND = 16


@dataclass(frozen=True)
class Search:
    """With a time limit, rounds repeat: of `steps` sweeps if given, or else ever longer."""

    states: int = 1
    steps: int | None = None
    chains: int | None = None
    order: str = "fixed"
    time_limit: float | None = None


class Annealed(NamedTuple):
    states: Array  # distinct rows of ±1, lowest energy first
    energies: Floats
    hits: Integers  # how many chains' best state had that energy
    chains: int  # in all rounds
    longest: int  # the most sweeps that one chain did
    mean_energy: float  # of the chains' best states


def anneal(ising: Ising, search: Search, seed: int) -> Annealed:
    # A replica holds a field and two states for each unit.
    size = ising.units * (3 * cpu.Annealer.BLOCK_SIZE + 2 * search.states)
    what = f"Annealing {ising.units:,} units for {search.states:,} states"
    require_memory(size, what, "Lower -n, or use a smaller problem.")
    run = _Rounds(ising, search, seed)
    with task("anneal", None if search.time_limit else run.chains * run.steps, "sweeps") as shown:
        for number, steps in enumerate(run.round_lengths()):
            run.round(number, steps, shown)
    return run.result()


class _Rounds:
    def __init__(self, ising: Ising, search: Search, seed: int) -> None:
        self.ising, self.search, self.seed = ising, search, seed
        self.annealer = cpu.Annealer(ising.weights, ising.thresholds)
        usual = CHAINS
        if search.time_limit:
            usual = self.annealer.BLOCK_SIZE * sum(group().gather(thread_count()))
        self.chains = search.chains or max(usual, search.states)
        self.steps = search.steps or (_SHORTEST_ROUND if search.time_limit else STEPS)
        self.hits: Counter[int] = Counter()
        self.lowest: dict[bytes, int] = {}  # states and their levels, lowest first
        self.longest = 0
        self.deadline = math.inf
        if search.time_limit:
            self.annealer.block(0, False)  # Compiling must not use up the time.
            self.deadline = time.monotonic() + search.time_limit

    def round_lengths(self) -> Iterator[int]:
        """Doubling leaves most of the time to long rounds, and measures what will still fit."""
        steps = self.steps
        while True:
            start = time.monotonic()
            yield steps
            if not self.search.time_limit or self._is_late():
                return
            if not self.search.steps:
                now = time.monotonic()
                fitting = int(steps * (self.deadline - now) / max(now - start, 1e-6))
                steps = max(_SHORTEST_ROUND, min(2 * steps, fitting))

    def round(self, number: int, steps: int, progress: Task) -> None:
        """Only one block of chains for each thread is in memory at a time."""
        size, shuffled = self.annealer.BLOCK_SIZE, self.search.order == "random"
        at_once = size * thread_count()
        work = self.annealer.work_per_sweep
        own = group().shard(range(self.chains), size)
        for first in own[::at_once]:
            count = min(at_once, own.stop - first)
            starts = range(first, first + count, size)
            streams = (stream_key(self.seed, "anneal", number, start) for start in starts)
            blocks = [self.annealer.block(stream, shuffled) for stream in streams]
            for sweeps in self._stages(steps):
                temperatures = self.annealer.temperatures(sweeps, steps)
                share_each(methodcaller("sweep", temperatures), blocks, len(sweeps) * work)
                self.longest = max(self.longest, sweeps.stop)
                progress.update(count * len(sweeps))
            share_each(methodcaller("settle"), blocks, work)
            for start, block in zip(starts, blocks, strict=True):
                self._collect(block, min(size, self.chains - start))
            if self._is_late():
                return

    def result(self) -> Annealed:
        """The energies are computed afresh, from the couplings as they were given."""
        hits_by_rank, lowest, longest = zip(
            *group().gather((self.hits, self.lowest, self.longest)), strict=True
        )
        self.hits, self.longest, self.lowest = sum(hits_by_rank, Counter()), max(longest), {}
        for found in lowest:
            self._keep(found)
        states = np.array([np.frombuffer(state, np.int8) for state in self.lowest])
        energies = np.concatenate([self.ising.energy(state[None]) for state in states])
        levels = list(self.lowest.values())
        hits = np.array([self.hits[level] for level in levels])
        chains = self.hits.total()
        above = sum((level - levels[0]) * count for level, count in self.hits.items()) / chains
        mean = float(energies[0]) + 2 * self.annealer.unit * above
        order = np.argsort(energies, kind="stable")
        return Annealed(states[order], energies[order], hits[order], chains, self.longest, mean)

    def _is_late(self) -> bool:
        return time.monotonic() >= self.deadline

    def _stages(self, steps: int) -> Iterator[range]:
        length = steps_per_call(self.annealer.work_per_sweep)
        for start in range(0, steps, length):
            yield range(start, min(start + length, steps))
            if self._is_late():
                return

    def _collect(self, block: Any, lanes: int) -> None:
        levels, wanted = block.best_levels[:lanes].tolist(), self.search.states
        self.hits.update(levels)
        found: dict[bytes, int] = {}
        for lane in sorted(range(lanes), key=levels.__getitem__):
            found[block.best_state(lane).tobytes()] = levels[lane]
            if len(found) == wanted:
                break
        self._keep(found)

    def _keep(self, found: dict[bytes, int]) -> None:
        ranked = sorted((self.lowest | found).items(), key=lambda item: item[1])
        self.lowest = dict(ranked[: self.search.states])
