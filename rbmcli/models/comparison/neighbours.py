"""Hamming distances to the nearest rows of a data set, by blocked matrix products."""

from functools import partial

import numpy as np

from rbmcli.core import progress, workers
from rbmcli.core.arrays import Array, Floats
from rbmcli.data.rows import Rows

BLOCK_CELLS = 2_000_000
MOST_BLOCK_ROWS = 2048


class Neighbours:
    """The data's distinct rows, so that a repeated row is not its own second neighbour."""

    def __init__(self, data: Rows) -> None:
        keys = _keys(data)
        self._keys, first, self._counts = np.unique(keys, return_index=True, return_counts=True)
        self._distinct = data.subset(first)
        self._block = max(1, min(BLOCK_CELLS // data.units, MOST_BLOCK_ROWS))

    def distances(self, rows: Rows, *, members: bool = False) -> Floats:
        """[row, 2]: to the nearest distinct row and to the next, which may be infinitely far.

        With `members`, the rows come from the data, and each is searched for as if it were absent.
        """
        nearest = np.full((len(rows), 3), np.inf, np.float32)
        with progress.task("neighbours", len(self._distinct), "row") as task:
            for block in self._distinct.chunks(self._block):
                job = partial(self._search, rows, 1 - 2 * block, block.sum(axis=1), nearest)
                workers.share(job, len(rows), len(rows) * block.size)
                task.update(len(block))
        if members:
            alone = self._counts[np.searchsorted(self._keys, _keys(rows))] == 1
            nearest[alone, :2] = nearest[alone, 1:]
        return nearest[:, :2]

    def _search(
        self, rows: Rows, signs: Floats, ones: Floats, nearest: Floats, start: int, stop: int
    ) -> None:
        # The sums are whole numbers, so how BLAS splits them cannot change them.
        for first in range(start, stop, self._block):
            part = slice(first, min(first + self._block, stop))
            distances = rows.take(part) @ signs.T
            distances += ones
            _keep_smallest(nearest[part], distances)


def _keep_smallest(smallest: Floats, distances: Floats) -> None:
    """Merge new distances into each row's sorted few. A few argmins beat a partition."""
    found = [smallest]
    for _ in range(smallest.shape[1]):
        cells = np.arange(len(distances)), distances.argmin(axis=1)
        found.append(distances[cells])
        distances[cells] = np.inf
    smallest[:] = np.sort(np.column_stack(found), axis=1)[:, : smallest.shape[1]]


def _keys(rows: Rows) -> Array:
    packed = np.concatenate([np.packbits(chunk > 0, axis=1) for chunk in rows.chunks()])
    return packed.view(f"V{packed.shape[1]}").ravel()
