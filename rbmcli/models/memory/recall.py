"""Recall: let each probe settle, and say where it ended."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import stream_key
from rbmcli.core.workers import share, steps_per_call, thread_count
from rbmcli.models.memory.memories import as_spins
from rbmcli.models.memory.network import Dynamics, Network, Probes
from rbmcli.models.memory.verdict import judge

# Enough rows to hide Python's overhead, and few enough for their arrays to stay in cache.
_ROWS_A_THREAD = 512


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


def recall(
    network: Network,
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

    def settle(start: int, stop: int) -> Recall:
        block = states[start:stop]
        if unknown is not None:
            network.complete(block)
        end = network.settle(
            Probes(block, held[start:stop], key, first_row + start), dynamics, trace
        )
        blank = np.full(len(block), None)
        nearest, overlap, outcome = (
            judge(block, network.memories.patterns) if network.memories else (blank, blank, blank)
        )
        return Recall(
            block, end.status, end.sweeps, end.energy, nearest, overlap, outcome, end.trace
        )

    return _in_blocks(settle, len(states), network.sweep_work)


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
