"""Recall: let each probe settle, and say where it ended."""

from functools import partial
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
    """An entry for each probe. Without stored patterns, nearest, overlap and outcome are None."""

    state: Array  # int8, ±1
    status: Array  # "converged", "cycle" or "limit"
    sweeps: Integers  # sweeps that changed the state
    energy: Floats
    nearest: Integers  # index of the pattern whose overlap is largest in size
    overlap: Floats  # with that pattern: Σ sᵢξᵢ / N, from −1 to 1
    outcome: Array  # "stored", "inverse", "mixture" or "spurious"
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
    parts: dict[int, tuple[Array, ...]] = {}

    def settle(first: int, start: int, stop: int) -> None:
        rows = slice(first + start, first + stop)
        block, numbers = states[rows], first_row + first + np.arange(start, stop)
        if unknown is not None:
            network.complete(block)
        end = network.settle(Probes(block, held[rows], numbers, key), dynamics, trace)
        blank = (np.full(len(block), None),) * 3
        verdict = judge(block, network.memories.patterns) if network.memories else blank
        parts[rows.start] = (block, end.status, end.sweeps, end.energy, *verdict, end.trace)

    rows_a_round = thread_count() * min(_ROWS_A_THREAD, steps_per_call(network.sweep_work))
    for first in range(0, max(len(states), 1), rows_a_round):
        count = min(rows_a_round, len(states) - first)
        share(partial(settle, first), count, count * network.sweep_work)
    columns = zip(*(parts[start] for start in sorted(parts)), strict=True)
    return Recall._make(np.concatenate(column) for column in columns)
