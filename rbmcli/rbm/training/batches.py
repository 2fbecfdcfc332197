"""Minibatches, as a function of the update's number, so that a run can resume anywhere."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.rows import Rows
from rbmcli.core.seeds import generator


@dataclass(frozen=True)
class Weighted:
    """Rows, and each one's share of their total weight."""

    rows: Rows
    shares: Floats

    @classmethod
    def of(cls, rows: Rows, weights: Floats | None = None) -> "Weighted":
        """Rows of no weight are left out."""
        if weights is None:
            return cls(rows, np.full(len(rows), 1 / len(rows)))
        kept = np.flatnonzero(weights)
        return cls(rows.subset(kept), weights[kept] / weights.sum())

    def __len__(self) -> int:
        return len(self.rows)

    def split(self, count: int, seed: int) -> tuple["Weighted", "Weighted"]:
        """All but `count` random rows, and those."""
        order = generator(seed, "hold out").permutation(len(self))
        return self.subset(np.sort(order[count:])), self.subset(np.sort(order[:count]))

    def subset(self, indices: Integers) -> "Weighted":
        return Weighted.of(self.rows.subset(indices), self.shares[indices])

    def mean(self) -> Floats:
        total, first = np.zeros(self.rows.units), 0
        for chunk in self.rows.chunks():
            total += np.einsum("r,ru->u", self.shares[first : first + len(chunk)], chunk)
            first += len(chunk)
        return total

    def digest(self) -> str:
        return hashlib.sha256(self.rows.digest().encode() + self.shares.tobytes()).hexdigest()


class Batches:
    """Shuffled epochs laid end to end and cut evenly, so that no batch is short.

    A batch of all the rows weighs each by its share. Otherwise an epoch draws each row as often as
    its share asks, to within one, and the rows of a batch count equally.
    """

    def __init__(self, data: Weighted, size: int, seed: int) -> None:
        self.data, self.size, self.seed = data, size, seed
        self.shares = data.shares if size == len(data) else np.full(size, 1 / size)
        self._order = lru_cache(maxsize=2)(self._shuffle)

    def take(self, update: int) -> Floats:
        if self.size == len(self.data):
            return self.data.rows.take(slice(None))
        epoch, start = divmod(update * self.size, len(self.data))
        chosen = self._order(epoch)[start : start + self.size]
        if len(chosen) < self.size:
            chosen = np.concatenate([chosen, self._order(epoch + 1)[: self.size - len(chosen)]])
        return self.data.rows.take(chosen)

    def _shuffle(self, epoch: int) -> Integers:
        rng, count = generator(self.seed, "shuffle", epoch), len(self.data)
        points = (np.arange(count) + rng.uniform(0.001, 0.999)) / count
        return rng.permutation(np.searchsorted(np.cumsum(self.data.shares), points))
