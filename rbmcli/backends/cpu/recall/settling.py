"""Asynchronous Hopfield updates. Each probe keeps its fields, and a flip adds one row to them."""

from typing import Any, NamedTuple

import numpy as np

from rbmcli.backends.cpu.jit import helper, inlined, lean_kernels
from rbmcli.backends.cpu.random import below, subkey
from rbmcli.core.arrays import Array


class Wiring(NamedTuple):
    """A network, in one number type. Between its two bounds a unit keeps its state."""

    couplings: Array  # units × units
    off_below: Array
    on_above: Array
    largest: Any  # no field is larger in size


class Sweep(NamedTuple):
    key: np.uint64
    number: int
    shuffled: bool
    together: bool = False  # no unit sees another's flip
    temperature: float = 0.0


class ProbeRows(NamedTuple):
    states: Array  # int8, ±1, updated in place
    clamped: Array
    numbers: Array  # int64: these choose each row's random numbers


class Relaxation(NamedTuple):
    """A row for each probe, updated in place, and scratch for one."""

    fields: Array  # states @ couplings
    sweeps: Array  # int64: sweeps made so far
    converged: Array  # bool
    order: Array
    bounds: Array  # two rows


class _Probe(NamedTuple):
    """A unit would flip if its field is below its floor or above its ceiling."""

    state: Array
    fields: Array
    floors: Array
    ceilings: Array


@lean_kernels("int16", "int32", "float64")
def settle(wiring: Wiring, rows: ProbeRows, relaxation: Relaxation, last: Sweep) -> None:
    """Sweep each probe until it is a fixed point, or has made `last.number` sweeps in all."""
    fields, sweeps, converged, order, bounds = relaxation
    for row in range(len(rows.states)):
        probe = _Probe(rows.states[row], fields[row], bounds[0], bounds[1])
        key = subkey(last.key, rows.numbers[row])
        while True:
            _set_bounds(wiring, probe, rows.clamped[row])
            converged[row] = _is_fixed(probe)
            if converged[row] or sweeps[row] >= last.number:
                break
            arrange(order, last.shuffled, subkey(key, sweeps[row]))
            _sweep(wiring.couplings, probe, order)
            sweeps[row] += 1


@helper
def _set_bounds(wiring: Wiring, probe: _Probe, clamped: Array) -> None:
    """They hold for a whole sweep, since it visits no unit twice."""
    for unit in range(len(clamped)):
        low, high = wiring.off_below[unit], wiring.on_above[unit]
        probe.floors[unit] = -wiring.largest if clamped[unit] | (probe.state[unit] < 0) else low
        probe.ceilings[unit] = wiring.largest if clamped[unit] | (probe.state[unit] > 0) else high


@inlined
def _would_flip(probe: _Probe, unit: int) -> bool:
    field = probe.fields[unit]
    return bool((field < probe.floors[unit]) | (field > probe.ceilings[unit]))


@inlined
def _is_fixed(probe: _Probe) -> bool:
    restless = False
    for unit in range(len(probe.state)):
        restless |= _would_flip(probe, unit)
    return not restless


@helper
def _sweep(couplings: Array, probe: _Probe, order: Array) -> None:
    visit = _next_flip(probe, order, np.int64(0))
    while visit < len(order):
        unit = order[visit]
        probe.state[unit] = -probe.state[unit]
        _add_row(probe.fields, couplings[unit], 2 * probe.state[unit])
        visit = _next_flip(probe, order, visit + 1)


@inlined
def _next_flip(probe: _Probe, order: Array, visit: np.int64) -> np.int64:
    """Most visits change nothing. In a loop of their own, all that they need stays in registers."""
    while visit < len(order) and not _would_flip(probe, order[np.uint64(visit)]):
        visit += 1
    return visit


@inlined
def _add_row(fields: Array, couplings: Array, change: int) -> None:
    for unit in range(len(fields)):
        fields[unit] += change * couplings[unit]


@helper
def arrange(order: Array, shuffled: bool, key: np.uint64) -> None:
    """Fill `order` with every unit, by the inside-out Fisher-Yates shuffle if `shuffled`."""
    # Drawn beforehand, the places do not hold up the moves.
    for unit in range(len(order)):
        order[unit] = below(subkey(key, unit), unit + 1) if shuffled else unit
    for unit in range(len(order)):
        place = order[unit]
        order[unit] = order[place]
        order[place] = unit
