"""A mixture of independent units, whose components are grouped into clusters."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rbmcli.core.arrays import Array, Floats, Integers, product
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import generator
from rbmcli.core.stored import stored_floats, stored_integers
from rbmcli.units.layer import Layer

# A component made from means allows every state, as if it had seen so many rows.
_SMOOTHING_ROWS = 2000
_FEW_DRAWS = 32


@dataclass(frozen=True, eq=False)
class Mixture:
    """Each array has a row for each component. `layer` gives the types of the units.

    Components with the same number in `clusters` have no gap between them.
    """

    layer: Layer
    biases: Floats
    precisions: Floats
    shares: Floats
    clusters: Integers

    @classmethod
    def of(cls, layer: Layer, biases: Floats) -> Self:
        """Equal components, each a cluster, with the layer's own precisions."""
        count = len(biases)
        precisions = np.tile(layer.precisions, (count, 1))
        return cls(layer, biases, precisions, np.full(count, 1 / max(count, 1)), np.arange(count))

    @classmethod
    def with_means(cls, layer: Layer, means: Floats) -> Self:
        return cls.of(layer, layer.field_for(means, _SMOOTHING_ROWS))

    def __len__(self) -> int:
        return len(self.shares)

    @property
    def cluster_count(self) -> int:
        return int(self.clusters.max()) + 1

    @cached_property
    def components(self) -> list[Layer]:
        pairs = zip(self.biases, self.precisions, strict=True)
        return [self.layer.with_precisions(own).with_bias(bias) for bias, own in pairs]

    @cached_property
    def means(self) -> Floats:
        return np.array([layer.mean(layer.bias) for layer in self.components])

    @cached_property
    def pooled(self) -> Self:
        """One component for each cluster, with its means and variances."""
        parts = (self.clusters == np.arange(self.cluster_count)[:, None]) * self.shares
        shares = parts.sum(axis=1)
        squares = np.array([layer.mean_square(layer.bias) for layer in self.components])
        means, squares = (parts @ each / shares[:, None] for each in (self.means, squares))
        precisions = (self.layer.precisions > 0) / np.maximum(squares - means**2, 1e-9)
        biases = [
            self.layer.with_precisions(own).field_for(mean, _SMOOTHING_ROWS)
            for mean, own in zip(means, precisions, strict=True)
        ]
        return type(self)(self.layer, np.array(biases), precisions, shares, np.arange(len(shares)))

    @cached_property
    def log_normalisers(self) -> Floats:
        return np.asarray(self._column_normalisers.sum(axis=1))

    def log_densities(self, rows: Floats) -> Floats:
        """[row, component]: the log-probability of the row's known cells."""
        missing, normalisers = np.isnan(rows), self._column_normalisers
        if gapped := missing.any():
            rows = np.where(missing, 0, rows)
        found = product(rows, self._columns) - self.log_normalisers
        if self.precisions.any():
            found -= product(rows * rows, self.precisions.T) / 2
        if gapped:
            found += missing[:, np.cumsum(self.layer.widths) - 1] @ normalisers.T
        return np.asarray(found)

    def log_joint(self, rows: Floats) -> Floats:
        return np.asarray(self.log_densities(rows) + np.log(self.shares))

    def cluster_of(self, rows: Floats) -> Integers:
        return np.asarray(self.clusters[self.log_joint(rows).argmax(axis=1)])

    def draw(self, components: Integers, chances: Floats) -> Floats:
        """A row from each of these components."""
        rows = np.empty(chances.shape, np.float32)
        for number in np.unique(components):
            layer, at = self.components[number], components == number
            rows[at] = layer.draw(np.tile(layer.bias, (at.sum(), 1)), chances[at])
        return rows

    def covers(self, rows: Floats) -> Array:
        """Whether some component finds each row as likely as the least of a few of its own."""
        own = np.arange(len(self)).repeat(_FEW_DRAWS)
        drawn = self.draw(own, generator(0, "covering").random((len(own), self.layer.size)))
        usual = self.log_densities(drawn)[np.arange(len(own)), own].reshape(len(self), -1)
        return np.asarray((self.log_densities(rows) >= usual.min(axis=1)).any(axis=1))

    def chosen(self, components: Array) -> Self:
        """Some of the components, with their clusters numbered afresh."""
        shares, clusters = self.shares[components], self.clusters[components]
        parts = self.biases[components], self.precisions[components], shares / shares.sum()
        return type(self)(self.layer, *parts, np.unique(clusters, return_inverse=True)[1])

    def joined(self, other: Self, share: float) -> Self:
        """With another's components and clusters after its own, which get this share in all."""
        return type(self)(
            self.layer,
            np.vstack([self.biases, other.biases]),
            np.vstack([self.precisions, other.precisions]),
            np.concatenate([(1 - share) * self.shares, share * other.shares]),
            np.concatenate([self.clusters, other.clusters + self.cluster_count]),
        )

    def describe(self) -> str:
        shares = [f"{100 * share:.3g}" for share in np.sort(self.pooled.shares)[::-1]]
        listed = ", ".join(shares) if len(shares) <= 6 else f"{shares[0]} down to {shares[-1]}"
        return f"{len(shares)} clusters, of {listed}%"

    def if_clustered(self) -> Self | None:
        return self if self.cluster_count > 1 else None

    def subset(self, units: Array) -> Self:
        """The mixture of the units where a mask is true."""
        biases, precisions = self.biases[:, units], self.precisions[:, units]
        return replace(self, layer=self.layer.subset(units), biases=biases, precisions=precisions)

    def to_arrays(self) -> dict[str, Array]:
        return {f"mixture/{name}": getattr(self, name) for name in _ARRAYS}

    @classmethod
    def from_arrays(cls, layer: Layer, arrays: dict[str, Array]) -> Self | None:
        if "mixture/biases" not in arrays:
            return None
        biases, precisions = (stored_floats(arrays, f"mixture/{name}", 2) for name in _ARRAYS[:2])
        shares = stored_floats(arrays, "mixture/shares", 1)
        clusters = stored_integers(arrays, "mixture/clusters")
        count = len(shares)
        if not (
            count
            and biases.shape == precisions.shape == (count, layer.size)
            and clusters.shape == (count,)
            and (shares > 0).all()
            and np.isclose(shares.sum(), 1)
            and (np.sign(precisions) == np.sign(layer.precisions)).all()
            and np.array_equal(used := np.unique(clusters), np.arange(len(used)))
        ):
            raise RbmError("/mixture does not fit the model.")
        return cls(layer, biases, precisions, shares, clusters)

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.biases.T, np.float32)

    @cached_property
    def _column_normalisers(self) -> Floats:
        """[component, column]"""
        if not self.precisions.any():
            return self.layer.log_normalisers(self.biases)
        return np.array([layer.log_normalisers(layer.bias) for layer in self.components])


_ARRAYS = ("biases", "precisions", "shares", "clusters")
