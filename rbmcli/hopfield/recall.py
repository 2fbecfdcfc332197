"""Recall: let each probe settle, and say where it ended."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import stream_key
from rbmcli.core.workers import share, steps_per_call, thread_count
from rbmcli.hopfield.couplings import Couplings
from rbmcli.hopfield.network import Network, as_spins
from rbmcli.hopfield.verdict import judge

# Enough rows to hide Python's overhead, and few enough for their arrays to stay in cache.
_ROWS_A_THREAD = 256


@dataclass(frozen=True)
class Dynamics:
    update: str = "async"
    order: str = "random"
    max_sweeps: int = 100

    def __post_init__(self) -> None:
        if self.update not in ("async", "sync"):
            raise RbmError(f"update must be async or sync, not {self.update!r}.")
        if self.order not in ("random", "fixed"):
            raise RbmError(f"order must be random or fixed, not {self.order!r}.")
        if self.max_sweeps < 1:
            raise RbmError(f"max_sweeps must be at least 1, not {self.max_sweeps}.")

    @property
    def is_random(self) -> bool:
        return self.update == "async" and self.order == "random"


class Recall(NamedTuple):
    """An entry for each probe. `verdict.Verdict` explains the last three."""

    state: Array  # int8, ±1
    status: Array  # "converged", "cycle" or "limit"
    sweeps: Integers  # sweeps that changed the state
    energy: Floats
    nearest: Integers
    overlap: Floats
    outcome: Array


class _Ending(NamedTuple):
    fields: Array
    status: Array
    sweeps: Integers


def recall(
    network: Network,
    probes: ArrayLike,
    dynamics: Dynamics,
    seed: int = 0,
    *,
    first_row: int = 0,
    clamped: Array | None = None,
) -> Recall:
    """Settle rows of ±1, leaving alone the cells where `clamped` is true.

    A probe's result depends only on the seed and its row number, which counts from `first_row`.
    """
    states = as_spins(probes)
    if states.shape[1] != network.units:
        raise RbmError(f"probes have {states.shape[1]} units, and the network {network.units}.")
    held = np.zeros(states.shape, bool)
    if clamped is not None:
        held[:] = clamped
    couplings = network.couplings

    def settle(start: int, stop: int) -> Recall:
        block, block_held = states[start:stop], held[start:stop]
        if dynamics.update == "sync":
            end = _settle_together(couplings, block, block_held, dynamics.max_sweeps)
        else:
            end = _settle_in_turn(couplings, block, block_held, dynamics, seed, first_row + start)
        energy = network.energy(block, end.fields)
        return Recall(block, end.status, end.sweeps, energy, *judge(block, network.patterns))

    return _in_blocks(settle, len(states), work_per_row=network.units**2)


def _in_blocks(settle: Callable[[int, int], Recall], rows: int, work_per_row: int) -> Recall:
    parts: dict[int, Recall] = {}

    def share_round(first: int, count: int) -> None:
        def job(start: int, stop: int) -> None:
            parts[first + start] = settle(first + start, first + stop)

        share(job, count, count * work_per_row)

    rows_a_round = thread_count() * min(_ROWS_A_THREAD, steps_per_call(work_per_row))
    for first in range(0, max(rows, 1), rows_a_round):
        share_round(first, min(rows_a_round, rows - first))
    columns = zip(*(parts[start] for start in sorted(parts)), strict=True)
    return Recall._make(np.concatenate(column) for column in columns)


def _settle_in_turn(
    couplings: Couplings, states: Array, held: Array, dynamics: Dynamics, seed: int, first_row: int
) -> _Ending:
    """Asynchronous updates, in place. Every flip lowers the energy, so there are no cycles."""
    from rbmcli.kernels.recall import Probes, Visits, Wiring, settle

    wiring = Wiring(couplings.matrix, couplings.off_below, couplings.on_above)
    sweeps, converged = np.zeros(len(states), np.int64), np.zeros(len(states), bool)
    probes = Probes(states, couplings.fields(states), held, sweeps, converged)
    visits = Visits(dynamics.is_random, np.uint64(stream_key(seed, "recall")), first_row)
    stride = steps_per_call(len(states) * couplings.matrix.size)
    last_sweep = 0
    while last_sweep < dynamics.max_sweeps and not converged.all():
        last_sweep = min(last_sweep + stride, dynamics.max_sweeps)
        settle(wiring, probes, visits, last_sweep)
    return _Ending(probes.fields, np.where(converged, "converged", "limit"), sweeps)


def _settle_together(couplings: Couplings, states: Array, held: Array, max_sweeps: int) -> _Ending:
    """Synchronous updates, in place. With symmetric weights no cycle is longer than two."""
    status = np.full(len(states), "limit", "U9")
    sweeps = np.zeros(len(states), np.int64)
    previous = np.zeros_like(states)
    moving = np.arange(len(states))
    for sweep in range(max_sweeps + 1):
        current = states[moving]
        following = np.where(held[moving], current, couplings.updated(current))
        fixed = (following == current).all(axis=1)
        cycling = (following == previous[moving]).all(axis=1)
        status[moving[fixed]] = "converged"
        status[moving[cycling]] = "cycle"
        going = ~(fixed | cycling)
        if sweep == max_sweeps or not going.any():
            break
        moving = moving[going]
        previous[moving], states[moving] = current[going], following[going]
        sweeps[moving] += 1
    return _Ending(couplings.fields(states), status, sweeps)
