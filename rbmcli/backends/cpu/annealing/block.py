"""One block of 64 replicas, from its random start to its best states."""

from functools import cache

import numpy as np

from rbmcli.backends.cpu.annealing.sweeps import (
    WINDOW,
    Cooling,
    IntegerIsing,
    ReplicaLanes,
    run_sweeps,
)
from rbmcli.backends.cpu.simd import PANEL
from rbmcli.core.arrays import Array, Floats, Integers, aligned
from rbmcli.core.seeds import generator

_POOL = 2**16
# In a fixed order, flips that cost nothing would chase each other for ever if none were skipped.
_SKIPPED = 1 / 64
_DOWNHILL = np.full(2 * WINDOW, -1, np.float32)
_ONE_SWEEP = np.ones(1, np.float32)


class ReplicaBlock:
    def __init__(self, ising: IntegerIsing, stream: int, shuffled: bool) -> None:
        self._ising, self._stream, self._shuffled = ising, stream, shuffled
        self._sweeps_done = 0
        units, width = ising.all_up.size, ising.all_up.dtype
        all_up = np.broadcast_to(0, (units, PANEL))
        self._replicas = ReplicaLanes(
            down=aligned(all_up, width),
            level=np.zeros(PANEL, np.int64),
            best_down=aligned(all_up, width),
            best_level=np.full(PANEL, np.iinfo(np.int64).max),
            order=np.arange(units),
            bounds=np.zeros(WINDOW + PANEL, width),
            improved=np.zeros(PANEL, width),
        )
        self._run(_ONE_SWEEP, _coin_tosses())

    def sweep(self, temperatures: Floats) -> None:
        self._run(temperatures, _metropolis_bounds())

    def settle(self) -> None:
        """Return to the best states, and go downhill until no single flip helps."""
        replicas = self._replicas
        replicas.down[:], replicas.level[:] = replicas.best_down, replicas.best_level
        while True:
            before = replicas.level.copy()
            self._run(_ONE_SWEEP, _DOWNHILL)
            if (replicas.level == before).all():
                return

    @property
    def best_levels(self) -> Integers:
        return self._replicas.best_level

    def best_state(self, lane: int) -> Array:
        return (self._replicas.best_down[:, lane] | 1).astype(np.int8)

    def _run(self, temperatures: Floats, pool: Floats) -> None:
        cooling = Cooling(temperatures, pool, self._sweeps_done, self._shuffled)
        run = run_sweeps[self._ising.all_up.dtype.name]
        run(self._ising, self._replicas, cooling, np.uint64(self._stream))
        self._sweeps_done += temperatures.size


@cache
def _metropolis_bounds() -> Floats:
    """−½ ln r for evenly spaced r, shuffled. A run's seed decides where it reads them."""
    skipped = round(_POOL * _SKIPPED)
    r = (np.arange(_POOL - skipped) + 0.5) / (_POOL - skipped)
    bounds = np.concatenate([-np.log(r) / 2, np.full(skipped, -np.inf)])
    return generator(0, "anneal", "bounds").permutation(bounds).astype(np.float32)


@cache
def _coin_tosses() -> Floats:
    """Bounds that flip half the spins, whatever their fields."""
    return generator(0, "anneal", "coins").choice(np.array([-np.inf, np.inf], np.float32), _POOL)
