"""Asynchronous Hopfield updates. Each probe keeps its fields, and a flip adds one row to them."""

from typing import NamedTuple

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.kernels.jit import helper, inlined, kernel
from rbmcli.kernels.random import below, subkey


class Wiring(NamedTuple):
    """A network, in one number type. Between its two bounds a unit keeps its state."""

    couplings: Array  # units × units
    off_below: Array
    on_above: Array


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


# One kernel for each number type, since a cached kernel may have only one signature.
@kernel
def _settle_int16(wiring: Wiring, probes: Probes, visits: Visits, last_sweep: int) -> None:
    _settle(wiring, probes, visits, last_sweep, np.empty(len(wiring.couplings), np.uint32))


@kernel
def _settle_int32(wiring: Wiring, probes: Probes, visits: Visits, last_sweep: int) -> None:
    _settle(wiring, probes, visits, last_sweep, np.empty(len(wiring.couplings), np.uint32))


@kernel
def _settle_float64(wiring: Wiring, probes: Probes, visits: Visits, last_sweep: int) -> None:
    _settle(wiring, probes, visits, last_sweep, np.empty(len(wiring.couplings), np.uint32))


_KERNELS = {"int16": _settle_int16, "int32": _settle_int32, "float64": _settle_float64}


def settle(wiring: Wiring, probes: Probes, visits: Visits, last_sweep: int) -> None:
    """Sweep each probe until it is a fixed point, or has made `last_sweep` sweeps in all."""
    _KERNELS[wiring.couplings.dtype.name](wiring, probes, visits, last_sweep)


@helper
def _settle(wiring: Wiring, probes: Probes, visits: Visits, last_sweep: int, order: Array) -> None:
    for row in range(len(probes.states)):
        state, fields, clamped = probes.states[row], probes.fields[row], probes.clamped[row]
        key = subkey(visits.key, visits.first_row + row)
        restless = _any_would_flip(wiring, state, fields, clamped)
        while restless and probes.sweeps[row] < last_sweep:
            arrange(order, visits.shuffled, subkey(key, probes.sweeps[row]))
            for unit in order:
                if _would_flip(wiring, state, fields, clamped, unit):
                    state[unit] = -state[unit]
                    _add_row(fields, wiring.couplings[unit], 2 * state[unit])
            probes.sweeps[row] += 1
            restless = _any_would_flip(wiring, state, fields, clamped)
        probes.converged[row] = not restless


@inlined
def _would_flip(wiring: Wiring, state: Array, fields: Array, clamped: Array, unit: int) -> bool:
    # Bitwise operators, because branches here would be unpredictable and would not vectorise.
    turns_off = (state[unit] > 0) & (fields[unit] < wiring.off_below[unit])
    turns_on = (state[unit] < 0) & (fields[unit] > wiring.on_above[unit])
    return bool((turns_off | turns_on) & ~clamped[unit])


@inlined
def _any_would_flip(wiring: Wiring, state: Array, fields: Array, clamped: Array) -> bool:
    found = False
    for unit in range(len(state)):
        found |= _would_flip(wiring, state, fields, clamped, unit)
    return found


@inlined
def _add_row(fields: Array, couplings: Array, change: int) -> None:
    for unit in range(len(fields)):
        fields[unit] += change * couplings[unit]


@inlined
def arrange(order: Array, shuffled: bool, key: np.uint64) -> None:
    """Fill `order` with every unit, by the inside-out Fisher-Yates shuffle if `shuffled`."""
    for unit in range(len(order)):
        place = np.uint64(below(subkey(key, unit), unit + 1) if shuffled else unit)
        order[unit] = order[place]
        order[place] = unit
