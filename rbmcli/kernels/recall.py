"""Asynchronous Hopfield updates. Each probe keeps its fields, and a flip adds one row to them."""

from typing import Any, NamedTuple

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.kernels.jit import helper, inlined, kernel
from rbmcli.kernels.random import below, subkey


class Wiring(NamedTuple):
    """A network, in one number type. Between its two bounds a unit keeps its state."""

    couplings: Array  # units × units
    off_below: Array
    on_above: Array
    lowest: Any  # no field is below this


class Probes(NamedTuple):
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
    """A unit would flip if its state times its field is below its floor."""

    state: Array
    fields: Array
    floors: Array


# One kernel for each number type, since a cached kernel may have only one signature.
@kernel
def _settle_int16(
    wiring: Wiring, probes: Probes, visits: Visits, last_sweep: int, order: Array, floors: Array
) -> None:
    _settle(wiring, probes, visits, last_sweep, order, floors)


@kernel
def _settle_int32(
    wiring: Wiring, probes: Probes, visits: Visits, last_sweep: int, order: Array, floors: Array
) -> None:
    _settle(wiring, probes, visits, last_sweep, order, floors)


@kernel
def _settle_float64(
    wiring: Wiring, probes: Probes, visits: Visits, last_sweep: int, order: Array, floors: Array
) -> None:
    _settle(wiring, probes, visits, last_sweep, order, floors)


_KERNELS = {"int16": _settle_int16, "int32": _settle_int32, "float64": _settle_float64}


def settle(wiring: Wiring, probes: Probes, visits: Visits, last_sweep: int) -> None:
    """Sweep each probe until it is a fixed point, or has made `last_sweep` sweeps in all."""
    order, floors = np.empty(len(wiring.couplings), np.uint32), np.empty_like(wiring.off_below)
    _KERNELS[floors.dtype.name](wiring, probes, visits, last_sweep, order, floors)


@inlined
def _settle(
    wiring: Wiring, probes: Probes, visits: Visits, last_sweep: int, order: Array, floors: Array
) -> None:
    for row in range(len(probes.states)):
        probe = _Probe(probes.states[row], probes.fields[row], floors)
        key = subkey(visits.key, visits.first_row + row)
        while True:
            _set_floors(wiring, probe, probes.clamped[row])
            probes.converged[row] = _is_fixed(probe)
            if probes.converged[row] or probes.sweeps[row] >= last_sweep:
                break
            arrange(order, visits.shuffled, subkey(key, probes.sweeps[row]))
            _sweep(wiring.couplings, probe, order)
            probes.sweeps[row] += 1


@helper
def _set_floors(wiring: Wiring, probe: _Probe, clamped: Array) -> None:
    """They hold for a whole sweep, since it visits no unit twice."""
    for unit in range(len(clamped)):
        when_on, when_off = wiring.off_below[unit], -wiring.on_above[unit]
        floor = when_on if probe.state[unit] > 0 else when_off
        probe.floors[unit] = wiring.lowest if clamped[unit] else floor


@inlined
def _would_flip(probe: _Probe, unit: int) -> bool:
    return bool(probe.state[unit] * probe.fields[unit] < probe.floors[unit])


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
    # Drawing every place first lets this loop vectorise.
    for unit in range(len(order)):
        order[unit] = below(subkey(key, unit), unit + 1) if shuffled else unit
    for unit in range(len(order)):
        place = order[unit]
        order[unit] = order[place]
        order[place] = unit
