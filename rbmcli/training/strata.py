"""The training rows sorted into clusters, and batches that hold a fixed quota of each."""

from dataclasses import replace

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.seeds import generator
from rbmcli.mcmc.survey import MOST_UNITS
from rbmcli.training.batches import Batches, Weighted
from rbmcli.training.clusters import find_clusters
from rbmcli.units.mixture import Mixture

_LEAST_QUOTA = 2
_ROWS_AT_ONCE, _UPDATES_AT_ONCE = 1024, 50


def clusters_of(data: Weighted, seed: int) -> Mixture | None:
    """The data's mixture, with the shares of all its rows. None if they make one cluster."""
    if data.rows.units > MOST_UNITS:  # Their masses could not be measured.
        return None
    mixture = find_clusters(data, seed)
    while mixture.cluster_count > 1:
        shares = np.bincount(components_of(data, mixture), data.shares, len(mixture))
        if shares.all():
            return replace(mixture, shares=shares.astype(np.float64))
        mixture = mixture.chosen(shares > 0)
    return None


def components_of(data: Weighted, mixture: Mixture) -> Integers:
    """Each row's most probable component. One with missing cells draws its own, lest the heaviest
    should take every doubtful row.
    """
    parts = []
    for number, rows in enumerate(data.rows.chunks(_ROWS_AT_ONCE)):
        joint = mixture.log_joint(rows)
        if (gapped := np.isnan(rows).any(axis=1)).any():
            joint[gapped] += generator(0, "strata", number).gumbel(size=joint[gapped].shape)
        parts.append(joint.argmax(axis=1))
    return np.concatenate(parts)


def quotas(shares: Floats, size: int) -> Integers:
    """`size` places, shared out as evenly by weight as they can be with some for every cluster."""
    counts = np.full(len(shares), min(_LEAST_QUOTA, size // len(shares)))
    counts += np.floor(np.maximum(shares * size - counts, 0) * (1 - counts.sum() / size)).astype(
        int
    )
    for _ in range(size - counts.sum()):
        counts[(shares / (counts + 0.5)).argmax()] += 1
    return counts


class StratifiedBatches(Batches):
    """Each place in a batch has its own slice of a cluster's weight, and draws a row from that.

    So no batch, by chance, asks for other weights of the clusters than the data's.
    """

    def __init__(
        self, data: Weighted, size: int, seed: int, mixture: Mixture, components: Integers
    ) -> None:
        super().__init__(data, size, seed)
        self._strata = mixture, components
        clusters = mixture.clusters[components]
        self._sorted = np.lexsort((components, clusters))
        self._edges = np.cumsum(data.shares[self._sorted])[:-1]
        counts = quotas(mixture.pooled.shares, size)
        self.shares = np.repeat(mixture.pooled.shares / counts, counts)
        self._slices = np.repeat(np.bincount(clusters, data.shares, len(counts)) / counts, counts)

    def like(self, data: Weighted, seed: int) -> Batches:
        return StratifiedBatches(data, self.size, seed, *self._strata)

    def _chosen(self, update: int) -> Integers:
        block, at = divmod(update, _UPDATES_AT_ONCE)
        return np.asarray(self._order(block)[at])

    def _shuffle(self, epoch: int) -> Integers:
        chances = generator(self.seed, "strata", epoch).random((_UPDATES_AT_ONCE, self.size))
        points = np.cumsum(self._slices) - chances * self._slices
        return np.asarray(self._sorted[np.searchsorted(self._edges, points)])
