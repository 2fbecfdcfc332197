"""Recall: let each probe settle, and say where it ended."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import stream_key
from rbmcli.core.workers import share, steps_per_call, stop_if_abandoned, thread_count
from rbmcli.models.memory.couplings import ThroughPatterns
from rbmcli.models.memory.dense import DenseMemory
from rbmcli.models.memory.memories import AnyNetwork, Problem, complete, dynamics_of
from rbmcli.models.memory.network import Network, as_spins
from rbmcli.models.memory.packing import agreements
from rbmcli.models.memory.verdict import judge, no_verdict

# Enough rows to hide Python's overhead, and few enough for their arrays to stay in cache.
_ROWS_A_THREAD = 512


@dataclass(frozen=True)
class Dynamics:
    update: str = "async"
    order: str = "random"
    max_sweeps: int = 100
    temperature: float = 0.0  # above 0, every probe makes `max_sweeps` heat-bath sweeps

    def __post_init__(self) -> None:
        if self.update not in ("async", "sync"):
            raise RbmError(f"update must be async or sync, not {self.update!r}.")
        if self.order not in ("random", "fixed"):
            raise RbmError(f"order must be random or fixed, not {self.order!r}.")
        if self.max_sweeps < 1:
            raise RbmError(f"max_sweeps must be at least 1, not {self.max_sweeps}.")
        if not 0 <= self.temperature < math.inf:
            raise RbmError(f"temperature must be finite and at least 0, not {self.temperature}.")

    @property
    def is_random(self) -> bool:
        return self.is_shuffled or self.temperature > 0

    @property
    def is_shuffled(self) -> bool:
        return self.update == "async" and self.order == "random"


class Recall(NamedTuple):
    """An entry for each probe. `verdict.Verdict` explains nearest, overlap and outcome."""

    state: Array  # int8, ±1
    status: Array  # "converged", "cycle" or "limit"
    sweeps: Integers  # sweeps that changed the state
    energy: Floats
    nearest: Integers
    overlap: Floats
    outcome: Array
    trace: Array  # None, or a list: the energy at the start and after each sweep


class _Block(NamedTuple):
    states: Array  # updated in place
    held: Array
    key: np.uint64
    first_row: int


class _Ending(NamedTuple):
    status: Array
    sweeps: Integers
    energy: Floats
    trace: Array


def recall(
    network: AnyNetwork,
    probes: ArrayLike,
    dynamics: Dynamics,
    seed: int = 0,
    *,
    first_row: int = 0,
    clamped: Array | None = None,
    unknown: Array | None = None,
    trace: bool = False,
) -> Recall:
    """Settle rows of ±1, leaving alone the cells where `clamped` is true.

    Cells where `unknown` is true are first inferred from the rest.
    A probe's result depends only on the seed and its row number, which counts from `first_row`.
    """
    states = as_spins(probes)
    if states.shape[1] != network.units:
        raise RbmError(f"probes have {states.shape[1]} units, and the network {network.units}.")
    held = np.zeros(states.shape, bool)
    if clamped is not None:
        held[:] = clamped
    if unknown is not None:
        states[unknown] = 0
    key = np.uint64(stream_key(seed, "recall"))
    plain = dynamics.update == "async" and not dynamics.temperature and not trace

    def settle(start: int, stop: int) -> Recall:
        block = _Block(states[start:stop], held[start:stop], key, first_row + start)
        if unknown is not None:
            complete(network, block.states)
        if plain and isinstance(network, Network):
            end = _settle_in_one_call(network, block, dynamics)
        else:
            end = _settle_by_sweeps(network, block, dynamics, trace)
        if isinstance(network, Problem):
            verdict = no_verdict(stop - start)
        else:
            verdict = judge(block.states, network.patterns)
        return Recall(block.states, end.status, end.sweeps, end.energy, *verdict, end.trace)

    terms = network.patterns if isinstance(network, DenseMemory) else network.weights
    return _in_blocks(settle, len(states), work_per_row=terms.size)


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


def _settle_in_one_call(network: Network, block: _Block, dynamics: Dynamics) -> _Ending:
    """The fast route for the usual case. Every flip lowers the energy, so there are no cycles."""
    from rbmcli.backends.cpu.recall.settling import Probes, Visits, Wiring, settle

    couplings, states, held = network.couplings, block.states, block.held
    kind = couplings.matrix.dtype
    largest = kind.type(np.iinfo(kind).max if kind.kind == "i" else np.inf)
    wiring = Wiring(couplings.matrix, couplings.off_below, couplings.on_above, largest)
    sweeps, converged = np.zeros(len(states), np.int64), np.zeros(len(states), bool)
    probes = Probes(states, _starting_fields(network, states), held, sweeps, converged)
    visits = Visits(dynamics.is_shuffled, block.key, block.first_row)
    stride = steps_per_call(len(states) * couplings.matrix.size)
    last_sweep = 0
    while last_sweep < dynamics.max_sweeps and not converged.all():
        stop_if_abandoned()
        last_sweep = min(last_sweep + stride, dynamics.max_sweeps)
        settle(wiring, probes, visits, last_sweep)
    status, energy = (
        np.where(converged, "converged", "limit"),
        network.energy(states, probes.fields),
    )
    return _Ending(status, sweeps, energy, np.full(len(states), None))


def _starting_fields(network: Network, states: Array) -> Array:
    fields = network.couplings.fields
    if isinstance(fields, ThroughPatterns):  # Counting bits spares one of its two products.
        return fields.given(agreements(states, network.patterns), states)
    return fields(states)


def _settle_by_sweeps(
    network: AnyNetwork, block: _Block, dynamics: Dynamics, trace: bool
) -> _Ending:
    """Any network and dynamics. Pairwise weights allow no cycle longer than two."""
    states, hot = block.states, dynamics.temperature > 0
    status, sweeps = np.full(len(states), "limit", "U9"), np.zeros(len(states), np.int64)
    previous, moving = np.zeros_like(states), np.arange(len(states))
    traces = np.full(len(states), None)
    for sweep in range(dynamics.max_sweeps + 1):
        stop_if_abandoned()
        current = states[moving]
        if trace:
            for row, energy in zip(moving, network.energy(current).tolist(), strict=True):
                traces[row] = traces[row] or []
                traces[row].append(energy)
        following = _swept(network, block, moving, dynamics, sweep)
        fixed = (following == current).all(axis=1) & (not hot)
        cycling = (following == previous[moving]).all(axis=1) & (not hot)
        status[moving[fixed]] = "converged"
        status[moving[cycling]] = "cycle"
        going = ~(fixed | cycling)
        if sweep == dynamics.max_sweeps or not going.any():
            break
        moving = moving[going]
        previous[moving], states[moving] = current[going], following[going]
        sweeps[moving] += 1
    return _Ending(status, sweeps, network.energy(states), traces)


def _swept(
    network: AnyNetwork, block: _Block, moving: Integers, dynamics: Dynamics, number: int
) -> Array:
    from rbmcli.backends.cpu.recall.sweeps import Rows, Sweep

    rows = Rows(block.states[moving], block.held[moving], block.first_row + moving)
    together = dynamics.update == "sync"
    sweep = Sweep(block.key, number, dynamics.is_shuffled, together, float(dynamics.temperature))
    dynamics_of(network).sweep(rows, sweep)
    return rows.states
