"""Updates of rows of ±1 in place, by pairwise weights or by a dense memory's patterns."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from rbmcli.backends.cpu.adjacency import Adjacency, adjacency
from rbmcli.backends.cpu.recall.packing import pack, pack_by_word
from rbmcli.backends.cpu.recall.settling import ProbeRows, Relaxation, Sweep, Wiring, settle
from rbmcli.backends.cpu.recall.sweeps import PackedMemory, sweep_packed, sweep_pairs
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.workers import share_in_rounds, steps_per_call, stop_if_abandoned, thread_count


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
        probes, sweep = ProbeRows(states, clamped, rows), Sweep(**settings)
        sweep = sweep._replace(temperature=sweep.temperature * self._scale)
        fields = np.ascontiguousarray(self._fields(states), np.float64)
        sweep_pairs(self._couplings, self._levels, probes, fields, sweep)

    def descend(
        self, states: Array, clamped: Array, rows: Integers, fields: Array, **settings: Any
    ) -> tuple[Integers, Array]:
        """Make up to `number` sweeps of a dense matrix, keeping `fields` up to date.

        It returns each row's sweeps, and whether it converged.
        """
        kind, (count, units), limit = self._matrix.dtype, states.shape, Sweep(**settings)
        largest = kind.type(np.iinfo(kind).max if kind.kind == "i" else np.inf)
        wiring, probes = (
            Wiring(self._matrix, *self._bounds, largest),
            ProbeRows(states, clamped, rows),
        )
        sweeps, converged = np.zeros(count, np.int64), np.zeros(count, bool)
        order, bounds = np.empty(units, np.uint32), np.empty((2, units), kind)
        relaxation, made = Relaxation(fields, sweeps, converged, order, bounds), 0
        while made < limit.number and not converged.all():
            stop_if_abandoned()
            made = min(made + steps_per_call(count * units**2), limit.number)
            settle[kind.name](wiring, probes, relaxation, limit._replace(number=made))
        return sweeps, converged


class DenseUpdates:
    """The arguments are those of a `PackedMemory`, but for `patterns`, which are rows of ±1."""

    def __init__(
        self, patterns: Array, pulls: Floats, beta: float, reach: int, thresholds: Floats
    ) -> None:
        self._memory = PackedMemory(pack_by_word(patterns), pulls, beta, reach, thresholds)

    def sweep(self, states: Array, clamped: Array, rows: Integers, **settings: Any) -> None:
        probes, sweep = ProbeRows(states, clamped, rows), Sweep(**settings)
        sweep_packed(self._memory, probes, pack(states), sweep, False)

    def are_fixed(self, states: Array) -> Array:
        moved, sweep = states.copy(), Sweep(np.uint64(0), 0, shuffled=False, together=True)

        def job(start: int, stop: int) -> None:
            part = moved[start:stop]
            probes = ProbeRows(part, np.zeros(part.shape, bool), np.arange(len(part)))
            sweep_packed(self._memory, probes, pack(part), sweep, True)

        work = self._memory.words.shape[1] * states.shape[1]
        list(share_in_rounds(job, len(moved), work, fewest=thread_count()))
        return np.asarray((moved == states).all(axis=1))
