"""Symmetric weights by rows, as every kernel that visits one spin at a time sees them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from rbmcli.backends.cpu.jit import helper
from rbmcli.core.arrays import Array, Floats, Integers


class Adjacency(NamedTuple):
    """Compressed sparse rows: site i has the weights values[starts[i] : starts[i + 1]].

    Its neighbours are listed in order from columns[first[i]] on. Dense rows share the list
    0, 1, 2 and so on, so that each is a run of columns that begins at first[i].
    """

    starts: Integers
    values: Array
    first: Integers
    columns: Integers
    dense: bool


def adjacency(weights: Any, units: int, kind: DTypeLike) -> Adjacency:
    """`weights` is a square array or a SciPy CSR array.

    For a bipartite network it may be just the block that joins its first units to the rest.
    """
    if dense := isinstance(weights, np.ndarray):
        columns, shape = np.arange(units), weights.shape
        if len(weights) == units:
            values, lengths, first = weights.ravel(), np.full(units, units), np.zeros(units, int)
        else:
            values = np.concatenate([weights.ravel(), weights.T.ravel()], dtype=kind)
            lengths, first = np.repeat(shape[::-1], shape), np.repeat([shape[0], 0], shape)
        starts = np.append(0, lengths.cumsum())
    else:
        rows = weights if weights.has_sorted_indices else weights.sorted_indices()
        starts, values, first, columns = rows.indptr, rows.data, rows.indptr[:-1], rows.indices
    starts, first = starts.astype(np.int64), first.astype(np.int64)
    return Adjacency(starts, np.asarray(values, kind), first, columns.astype(np.uint32), dense)


@helper
def add_row(couplings: Adjacency, site: int, scale: Any, field: Floats) -> None:
    values = couplings.values[couplings.starts[site] : couplings.starts[site + 1]]
    if couplings.dense:
        run = field[couplings.first[site] :]
        for n in range(values.size):
            run[n] += scale * values[n]
    else:
        columns = couplings.columns[couplings.first[site] :]
        for n in range(values.size):
            field[columns[n]] += scale * values[n]


@helper
def coupling(couplings: Adjacency, site: int, other: int) -> np.float32:
    start, stop = couplings.starts[site], couplings.starts[site + 1]
    if not couplings.dense:
        for n in range(start, stop):
            if couplings.columns[n] == other:
                return np.float32(couplings.values[n])
    elif 0 <= other - couplings.first[site] < stop - start:
        return np.float32(couplings.values[start + other - couplings.first[site]])
    return np.float32(0)
