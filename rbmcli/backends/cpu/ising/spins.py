"""Networks of ±1 spins with pairwise couplings, as the single-site kernels see them."""

from typing import NamedTuple

import numpy as np

from rbmcli.backends.cpu.jit import helper, inlined
from rbmcli.core.arrays import Floats, Integers


class Couplings(NamedTuple):
    """Symmetric weights by rows, for the energy −½ Σ w s s + Σ θ s.

    Row i holds values[starts[i] : starts[i + 1]]. A sparse network lists their `columns`.
    Otherwise `columns` is empty, and the row is one run of columns that begins at first[i].
    """

    starts: Integers
    values: Floats
    columns: Integers
    first: Integers
    thresholds: Floats


@helper
def add_row(couplings: Couplings, site: int, scale: np.float32, field: Floats) -> None:
    start, stop = couplings.starts[site], couplings.starts[site + 1]
    values = couplings.values[start:stop]
    if couplings.columns.size:
        columns = couplings.columns[start:stop]
        for n in range(values.size):
            field[np.uint64(columns[n])] += scale * values[n]
    else:
        run = field[couplings.first[site] :]
        for n in range(values.size):
            run[n] += scale * values[n]


@inlined
def flip(couplings: Couplings, site: int, spins: Floats, field: Floats) -> None:
    spins[site] = -spins[site]
    add_row(couplings, site, np.float32(2) * spins[site], field)


@helper
def compute_field(couplings: Couplings, spins: Floats, field: Floats) -> None:
    for site in range(couplings.thresholds.size):
        field[site] = -couplings.thresholds[site]
    for site in range(couplings.thresholds.size):
        add_row(couplings, site, spins[site], field)


@helper
def coupling(couplings: Couplings, site: int, other: int) -> np.float32:
    start, stop = couplings.starts[site], couplings.starts[site + 1]
    if couplings.columns.size:
        for n in range(start, stop):
            if couplings.columns[n] == other:
                return np.float32(couplings.values[n])
    elif 0 <= other - couplings.first[site] < stop - start:
        return np.float32(couplings.values[start + other - couplings.first[site]])
    return np.float32(0)
