"""Minibatches, as a function of the update's number, so that a run can resume anywhere."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.seeds import generator
from rbmcli.data.rows import Rows
from rbmcli.units.layer import Layer
from rbmcli.units.mixture import Mixture

_CHUNK = 1024
_SPREAD_ROWS = 500
_BLOCK_VALUES, _BLOCK_BATCHES = 2**21, 50


@dataclass(frozen=True)
class Weighted:
    """Rows, and each one's share of their total weight."""

    rows: Rows
    shares: Floats
    layer: Layer

    @classmethod
    def of(
        cls, rows: Rows, weights: Floats | None = None, layer: Layer | None = None
    ) -> "Weighted":
        """Rows of no weight are left out. The units are binary unless `layer` says otherwise."""
        layer = layer or Layer.binary(rows.units)
        if weights is None:
            return cls(rows, np.full(len(rows), 1 / len(rows)), layer)
        kept = np.flatnonzero(weights)
        return cls(
            rows if weights.all() else rows.subset(kept), weights[kept] / weights.sum(), layer
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def effective_rows(self) -> float:
        return float(1 / (self.shares @ self.shares))

    def split(self, count: int, seed: int) -> tuple["Weighted", "Weighted"]:
        """All but `count` random rows, and those."""
        order = generator(seed, "hold out").permutation(len(self))
        return self.subset(np.sort(order[count:])), self.subset(np.sort(order[:count]))

    def subset(self, indices: Integers) -> "Weighted":
        return Weighted.of(self.rows.subset(indices), self.shares[indices], self.layer)

    def mean(self) -> Floats:
        """Of the known cells. A column with none gets the mean of a zero field."""
        if self.rows.is_bits and (self.shares == self.shares[0]).all():
            return self.rows.mean()
        total, known = 1e-12 * self.layer.mean(np.zeros(self.rows.units)), 1e-12
        for number, chunk in enumerate(self.rows.chunks(_CHUNK)):
            shares = self.shares[number * _CHUNK : (number + 1) * _CHUNK]
            is_known = ~np.isnan(chunk)
            known += np.einsum("r,ru->u", shares, is_known)
            total += np.einsum("r,ru->u", shares, np.where(is_known, chunk, 0))
        return np.asarray(total / known).clip(max=np.where(self.layer.precisions, np.inf, 1))

    def take(self, indices: Integers | slice, seed: int, *purpose: str | int) -> Floats:
        """Rows as states: binary units whose data is a probability are drawn."""
        rows = self.rows.take(indices)
        if self.rows.is_bits:
            return rows
        return self.layer.realised(rows, generator(seed, *purpose).random(rows.shape, np.float32))

    def sample(self, most: int, seed: int) -> "Weighted":
        """At most so many random rows, as fixed states."""
        part = self.split(most, seed)[1] if len(self) > most else self
        return replace(part, rows=Rows.from_array(part.take(slice(None), seed, "sample")))

    def largest_variance(self, within: Mixture | None = None) -> float:
        """Along any direction, from a fixed sample of rows. Missing cells count as their means."""
        sample = self.sample(_SPREAD_ROWS, seed=0)
        rows = sample.rows.take(slice(None))
        means = within.pooled.means[within.cluster_of(rows)] if within else sample.mean()
        rows = np.nan_to_num(rows - means.astype(np.float32))
        return float(np.linalg.eigvalsh(rows @ rows.T)[-1]) / len(rows)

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
        self._block_size = min(_BLOCK_VALUES // (size * data.rows.units), _BLOCK_BATCHES)
        self.are_small = self._block_size > 0
        self._block = lru_cache(maxsize=1)(self._stack)

    def like(self, data: Weighted, seed: int) -> "Batches":
        """Batches of the same rows in another form, with the same `shares`."""
        return Batches(data, self.size, seed)

    def take_ahead(self, update: int) -> Array:
        """A few small batches from this one on. They are made in blocks, and the last is kept."""
        block, start = divmod(update, self._block_size)
        return self._block(block)[start:]

    def take(self, update: int) -> Floats:
        return self.data.take(self._chosen(update), self.seed, "batch", update)

    def _chosen(self, update: int) -> Integers | slice:
        if self.size == len(self.data):
            return slice(None)
        epoch, start = divmod(update * self.size, len(self.data))
        chosen = self._order(epoch)[start : start + self.size]
        if len(chosen) < self.size:
            chosen = np.concatenate([chosen, self._order(epoch + 1)[: self.size - len(chosen)]])
        return chosen

    def _stack(self, block: int) -> Array:
        rows, first = self.data.rows, block * self._block_size
        updates = range(first, first + self._block_size)
        if rows.is_bits:
            return np.stack([rows.take_bits(self._chosen(update)) for update in updates])
        return np.stack([self.take(update) for update in updates], dtype=np.float32)

    def _shuffle(self, epoch: int) -> Integers:
        rng, count = generator(self.seed, "shuffle", epoch), len(self.data)
        points = (np.arange(count) + rng.uniform(0.001, 0.999)) / count
        return rng.permutation(np.searchsorted(np.cumsum(self.data.shares), points))
