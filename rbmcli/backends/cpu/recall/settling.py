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


class Relaxation(NamedTuple):
    """A row for each probe. All but `clamped` are updated in place."""

    states: Array  # int8, ±1
    fields: Array  # states @ couplings
    clamped: Array  # bool: units that never change
    sweeps: Array  # int64: sweeps made so far
    converged: Array  # bool


class Visits(NamedTuple):
    """The order of visits: shuffled anew for each (key, row, sweep), or else by unit number."""

    shuffled: bool
    key: np.uint64
    first_row: int


class _Probe(NamedTuple):
    """A unit would flip if its field is below its floor or above its ceiling."""

    state: Array
    fields: Array
    floors: Array
    ceilings: Array


@lean_kernels("int16", "int32", "float64")
def settle(
    wiring: Wiring, probes: Relaxation, visits: Visits, last_sweep: int, order: Array, bounds: Array
) -> None:
    """Sweep each probe until it is a fixed point, or has made `last_sweep` sweeps in all.

    `order` and `bounds` are scratch: one row, and two, as long as a probe.
    """
    for row in range(len(probes.states)):
        probe = _Probe(probes.states[row], probes.fields[row], bounds[0], bounds[1])
        key = subkey(visits.key, visits.first_row + row)
        while True:
            _set_bounds(wiring, probe, probes.clamped[row])
            probes.converged[row] = _is_fixed(probe)
            if probes.converged[row] or probes.sweeps[row] >= last_sweep:
                break
            arrange(order, visits.shuffled, subkey(key, probes.sweeps[row]))
            _sweep(wiring.couplings, probe, order)
            probes.sweeps[row] += 1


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
