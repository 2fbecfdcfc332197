"""Comparing every sequence with every other, and changing two sites of one at a time."""

import math

import numpy as np

from rbmcli.backends.cpu.jit import helper, inlined, kernel, reduction
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.progress import task
from rbmcli.core.workers import share, share_in_rounds

_ROWS_AT_ONCE = 2048
# Matches are counted in bytes, which fill a vector best, so this many sites fit in one count.
_SITES_AT_ONCE = 255


def similar_rows(letters: Array, least: int) -> Integers:
    """For each row of bytes, how many rows match it at `least` sites or more."""
    by_site, similar = np.ascontiguousarray(letters.T), np.zeros(len(letters), np.int64)

    def job(start: int, stop: int) -> None:
        _count_similar(by_site, least, start, similar[start:stop])

    with task("weighing", len(letters), "rows") as progress:
        for part in share_in_rounds(job, len(letters), letters.size, fewest=64):
            progress.update(len(part))
    return similar


def pair_gains(
    factors: Floats, edges: Integers, current: Integers, off: Floats, on: Floats, site: int
) -> Floats:
    """[a, b]: the rise of Σ softplus(hidden field), over all rows, if `site` took its a-th state
    and a later site took state b.

    Site i has states edges[i] to edges[i + 1], of which row r is in current[r, i]. A state
    multiplies the odds of each hidden unit, off[r] : on[r] at present, by its row of `factors`.
    """
    gains = np.zeros((edges[site + 1] - edges[site], len(factors)))

    def job(start: int, stop: int) -> None:
        others = site + 1 + start, site + 1 + stop
        _add_pair_gains(factors, edges, current, off, on, site, others, gains)

    share(job, len(edges) - site - 2, gains.size * on.size)
    return gains


@kernel
def _count_similar(letters: Array, least: int, first: int, out: Integers) -> None:
    """`letters` is [site, row]."""
    sites, rows = letters.shape
    recent, matches = np.empty(_ROWS_AT_ONCE, np.uint8), np.empty(_ROWS_AT_ONCE, np.int32)
    for start in range(0, rows, _ROWS_AT_ONCE):
        count = min(_ROWS_AT_ONCE, rows - start)
        for n in range(len(out)):
            matches[:] = 0
            for first_site in range(0, sites, _SITES_AT_ONCE):
                recent[:] = 0
                for site in range(first_site, min(first_site + _SITES_AT_ONCE, sites)):
                    own, others = letters[site, first + n], letters[site, start : start + count]
                    for other in range(count):
                        recent[other] += others[other] == own
                for other in range(count):
                    matches[other] += recent[other]
            similar = 0
            for other in range(count):
                similar += matches[other] >= least
            out[n] += similar


@kernel
def _add_pair_gains(
    factors: Floats,
    edges: Integers,
    current: Integers,
    off: Floats,
    on: Floats,
    site: int,
    others: tuple[int, int],
    out: Floats,
) -> None:
    without, with_first = np.empty(on.shape[1]), np.empty(on.shape[1])
    firsts = factors[edges[site] : edges[site + 1]]
    for other in range(others[0], others[1]):
        states = edges[other], edges[other + 1]
        for row in range(len(current)):
            left, right = current[row, site], current[row, other]
            for unit in range(len(without)):
                without[unit] = on[row, unit] / (factors[left, unit] * factors[right, unit])
            _add_table(off[row], without, firsts, factors, states, with_first, out)


@helper
def _add_table(
    off: Floats,
    on: Floats,
    firsts: Floats,
    factors: Floats,
    states: tuple[int, int],
    scratch: Floats,
    out: Floats,
) -> None:
    for a in range(len(firsts)):
        for unit in range(len(on)):
            scratch[unit] = on[unit] * firsts[a, unit]
        for b in range(states[0], states[1]):
            out[a, b] += _log_product(off, scratch, factors[b])


@inlined
def _log_product(off: Floats, on: Floats, factors: Floats) -> float:
    """One logarithm serves all the hidden units, unless their product leaves float64's range."""
    product = _product(off, on, factors)
    if 1e-200 < product < 1e200:
        return math.log(product)
    total = 0.0
    for unit in range(len(off)):
        total += math.log(off[unit] + on[unit] * factors[unit])
    return total


@reduction
def _product(off: Floats, on: Floats, factors: Floats) -> float:
    product = 1.0
    for unit in range(len(off)):
        product *= off[unit] + on[unit] * factors[unit]
    return product
