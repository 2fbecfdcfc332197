"""Updates of rows of ±1 in place, by pairwise weights or by a dense memory's patterns."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from rbmcli.backends.cpu.adjacency import Adjacency, adjacency
from rbmcli.backends.cpu.recall import settling, sweeps
from rbmcli.backends.cpu.recall.packing import pack, pack_by_word
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.workers import share, steps_per_call, stop_if_abandoned, thread_count


class PairwiseUpdates:
    """`matrix` is whole numbers, `scale` times the weights, and `fields` multiplies states by it.

    A unit whose field lies between its two `bounds` keeps its state.
    """

    def __init__(
        self,
        matrix: Any,
        scale: float,
        thresholds: Floats,
        bounds: tuple[Array, Array],
        fields: Callable[[Array], Array],
    ) -> None:
        self._matrix, self._scale, self._bounds, self._fields = matrix, scale, bounds, fields
        with np.errstate(over="ignore"):
            self._levels = np.stack([thresholds * scale, *bounds], axis=1)

    @cached_property
    def _couplings(self) -> Adjacency:
        return adjacency(self._matrix, len(self._levels), np.float64)

    def sweep(self, states: Array, clamped: Array, rows: Integers, **settings: Any) -> None:
        """`rows` choose the random numbers, and `settings` are those of a `Sweep`."""
        sweep = sweeps.Sweep(**settings)
        sweep = sweep._replace(temperature=sweep.temperature * self._scale)
        fields = np.ascontiguousarray(self._fields(states), np.float64)
        probes = sweeps.ProbeRows(states, clamped, rows)
        sweeps.sweep_pairs(self._couplings, self._levels, probes, fields, sweep)

    def descend(
        self, states: Array, clamped: Array, fields: Array, max_sweeps: int, **visits: Any
    ) -> tuple[Integers, Array]:
        """Sweep a dense matrix at zero temperature, keeping `fields` up to date.

        It returns each row's sweeps, and whether it converged. `visits` are those of `Visits`.
        """
        kind = self._matrix.dtype
        largest = kind.type(np.iinfo(kind).max if kind.kind == "i" else np.inf)
        wiring = settling.Wiring(self._matrix, *self._bounds, largest)
        made, converged = np.zeros(len(states), np.int64), np.zeros(len(states), bool)
        probes = settling.Relaxation(states, fields, clamped, made, converged)
        scratch = np.empty(states.shape[1], np.uint32), np.empty((2, states.shape[1]), kind)
        stride, last_sweep = steps_per_call(len(states) * self._matrix.size), 0
        while last_sweep < max_sweeps and not converged.all():
            stop_if_abandoned()
            last_sweep = min(last_sweep + stride, max_sweeps)
            settling.settle[kind.name](
                wiring, probes, settling.Visits(**visits), last_sweep, *scratch
            )
        return made, converged


class DenseUpdates:
    """The arguments are those of a `PackedMemory`, but for `patterns`, which are rows of ±1."""

    def __init__(
        self, patterns: Array, pulls: Floats, beta: float, reach: int, thresholds: Floats
    ) -> None:
        self._memory = sweeps.PackedMemory(pack_by_word(patterns), pulls, beta, reach, thresholds)

    def sweep(self, states: Array, clamped: Array, rows: Integers, **settings: Any) -> None:
        probes, sweep = sweeps.ProbeRows(states, clamped, rows), sweeps.Sweep(**settings)
        sweeps.sweep_packed(self._memory, probes, pack(states), sweep, False)

    def are_fixed(self, states: Array) -> Array:
        moved, sweep = states.copy(), sweeps.Sweep(np.uint64(0), 0, False, True, 0.0)
        work = self._memory.words.shape[1] * states.shape[1]

        def check(block: Array) -> None:
            def job(start: int, stop: int) -> None:
                part = block[start:stop]
                probes = sweeps.ProbeRows(part, np.zeros(part.shape, bool), np.arange(len(part)))
                sweeps.sweep_packed(self._memory, probes, pack(part), sweep, True)

            share(job, len(block), len(block) * work)

        step = thread_count() * steps_per_call(work)
        for first in range(0, len(moved), step):
            check(moved[first : first + step])
        return np.asarray((moved == states).all(axis=1))
