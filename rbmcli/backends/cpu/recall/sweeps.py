"""One sweep of recall at any temperature, for pairwise weights and for dense memories."""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64

from rbmcli.backends.cpu.adjacency import Adjacency, add_row
from rbmcli.backends.cpu.jit import helper, inlined, kernel
from rbmcli.backends.cpu.random import subkey, uniform
from rbmcli.backends.cpu.recall.overlaps import distances_from
from rbmcli.backends.cpu.recall.settling import ProbeRows, Sweep, arrange
from rbmcli.core.arrays import Array, Floats

_TIE = 1e-12  # relative to the size of the terms that make up a field
_FLIPS_A_SHORTLIST = 8


class PackedMemory(NamedTuple):
    """A dense memory."""

    words: Array  # uint64, words × patterns
    pulls: Floats  # of a pattern on a unit, by the distance over the other units
    beta: float  # 0 for a polynomial; otherwise distances count from just below the least
    reach: int  # patterns this much farther than the nearest add nothing to a float64 sum
    thresholds: Floats


@kernel
def sweep_pairs(
    couplings: Adjacency, levels: Floats, rows: ProbeRows, all_fields: Floats, sweep: Sweep
) -> None:
    """`levels` holds each unit's threshold, and the bounds between which it keeps its state."""
    order: Array = np.empty(len(levels), np.uint32)
    for row in range(len(rows.states)):
        state, fields = rows.states[row], all_fields[row]
        noise = _begin(sweep, rows.numbers[row], order)
        for unit in order:
            low, high = levels[unit, 1], levels[unit, 2]
            if sweep.temperature > 0:
                low = high = levels[unit, 0] + _jolt(sweep.temperature, noise, unit)
            if _flips(state[unit], fields[unit], low, high) and not rows.clamped[row, unit]:
                state[unit] = -state[unit]
                if not sweep.together:
                    add_row(couplings, unit, 2.0 * state[unit], fields)


@kernel
def sweep_packed(
    memory: PackedMemory, rows: ProbeRows, all_bits: Array, sweep: Sweep, one_flip: bool
) -> None:
    """`all_bits` is the states, packed. `one_flip` stops a row as soon as it proves unstable."""
    order: Array = np.empty(len(memory.thresholds), np.uint32)
    listed = np.empty(memory.words.shape[1], np.int64)
    distances = np.empty(memory.words.shape[1], np.int64)
    for row in range(len(rows.states)):
        state, bits = rows.states[row], all_bits[row]
        noise = _begin(sweep, rows.numbers[row], order)
        count, flips = _shortlist(memory, bits, listed, distances), 0
        for unit in order:
            if rows.clamped[row, unit]:
                continue
            field, tie = _field(memory, listed[:count], distances[:count], unit, state[unit])
            level = memory.thresholds[unit]
            if sweep.temperature > 0:
                level, tie = level + _jolt(sweep.temperature, noise, unit), 0.0
            if not _flips(state[unit], field, level - tie, level + tie):
                continue
            state[unit] = -state[unit]
            if one_flip:
                break
            if sweep.together:
                continue
            bits[unit // 64] ^= u64(1) << u64(unit % 64)
            flips += 1
            if flips % _FLIPS_A_SHORTLIST == 0:
                count = _shortlist(memory, bits, listed, distances)
            else:
                for n in range(count):
                    distances[n] -= state[unit] * (2 * _bit(memory, listed[n], unit) - 1)


@inlined
def _begin(sweep: Sweep, row_number: int, order: Array) -> np.uint64:
    """Arrange the visits as `settling.settle` does, and return the key for thermal noise."""
    key = subkey(subkey(sweep.key, row_number), sweep.number)
    arrange(order, sweep.shuffled, key)
    return subkey(key, len(order))


@inlined
def _jolt(temperature: float, key: np.uint64, unit: int) -> float:
    """Logistic noise on a threshold, so that p(s = +1) = 1 / (1 + exp(−2u/T)): the heat bath."""
    chance = np.float64(uniform(key, unit))
    return temperature / 2 * math.log(chance / (1 - chance))


@inlined
def _flips(spin: int, field: float, low: float, high: float) -> bool:
    return field < low if spin > 0 else field > high


@helper
def _shortlist(memory: PackedMemory, bits: Array, listed: Array, distances: Array) -> int:
    """List the patterns that can matter within the next few flips, with their distances."""
    distances_from(memory.words, bits, distances)
    limit, count = _least(distances) + memory.reach + 2 * _FLIPS_A_SHORTLIST, 0
    for pattern in range(len(distances)):
        if distances[pattern] <= limit:
            listed[count], distances[count] = pattern, distances[pattern]
            count += 1
    return count


@inlined
def _field(
    memory: PackedMemory, listed: Array, distances: Array, unit: int, spin: int
) -> tuple[float, float]:
    """Half the fall in energy as the unit goes from −1 to +1, and the width of a tie."""
    base = _least(distances) - 1 if memory.beta > 0 else 0
    on = off = size = 0.0
    for n in range(len(listed)):
        bit = _bit(memory, listed[n], unit)
        pull = memory.pulls[distances[n] - (bit != (spin > 0)) - base]
        on += bit * pull
        off += (1 - bit) * pull
        size += abs(pull)
    if memory.beta == 0:
        return on - off, _TIE * size
    loss = memory.pulls[1]  # exp(−2β): what one more wrong bit costs a pattern
    field = math.log((on + loss * off) / (off + loss * on)) / (2 * memory.beta)
    return field, _TIE / memory.beta


@inlined
def _least(distances: Array) -> int:
    least: int = distances[0]
    for n in range(len(distances)):
        least = min(least, distances[n])
    return least


@inlined
def _bit(memory: PackedMemory, pattern: int, unit: int) -> np.int64:
    return np.int64((memory.words[unit // 64, pattern] >> u64(unit % 64)) & u64(1))
