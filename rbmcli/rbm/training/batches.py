"""Minibatches, as a function of the update's number, so that a run can resume anywhere."""

from functools import lru_cache

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.rows import Rows
from rbmcli.core.seeds import generator


class Batches:
    """Shuffled epochs laid end to end and cut evenly, so that no batch is short."""

    def __init__(self, rows: Rows, size: int, seed: int) -> None:
        self.rows, self.seed = rows, seed
        self.size = min(size, len(rows))
        self._order = lru_cache(maxsize=2)(self._shuffle)

    def take(self, update: int) -> Floats:
        epoch, start = divmod(update * self.size, len(self.rows))
        chosen = self._order(epoch)[start : start + self.size]
        if len(chosen) < self.size:
            chosen = np.concatenate([chosen, self._order(epoch + 1)[: self.size - len(chosen)]])
        return self.rows.take(chosen)

    def _shuffle(self, epoch: int) -> Integers:
        return generator(self.seed, "shuffle", epoch).permutation(len(self.rows))
