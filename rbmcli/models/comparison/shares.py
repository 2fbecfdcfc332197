"""How samples and data are spread over the data's clusters, and over counts of active units."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.training.batches import Weighted
from rbmcli.training.strata import clusters_of, components_of
from rbmcli.units.categorical import Categorical

SIGMAS = 4
# However many rows there are, a cluster's share may be off by this, or by half of it if less.
TOLERATED_GAP = 0.03
# Kolmogorov's statistic passes this as rarely as a normal one passes SIGMAS.
_KOLMOGOROV_LIMIT = 2.28


@dataclass(frozen=True)
class Shares:
    samples: list[float]
    data: list[float]

    @classmethod
    def of(cls, *sides: tuple[Integers, Weighted]) -> Self:
        """From each row's number, for the samples and for the data."""
        count = 1 + max(numbers.max() for numbers, _ in sides)
        return cls(*(np.bincount(numbers, side.shares, count).tolist() for numbers, side in sides))


def cluster_shares(samples: Weighted, data: Weighted, seed: int) -> tuple[Shares, bool]:
    """And whether they agree."""
    if not (mixture := clusters_of(data, seed)):
        return Shares([1.0], [1.0]), True
    found = Shares.of(*((mixture.clusters[components_of(s, mixture)], s) for s in (samples, data)))
    ours, theirs = np.array(found.samples), np.array(found.data)
    counts = np.array([samples.effective_rows, data.effective_rows])
    pooled = counts @ [ours, theirs] / counts.sum()
    chance = SIGMAS * np.sqrt(pooled * (1 - pooled) * (1 / counts).sum()) + 0.5 / counts.min()
    limit = np.maximum(chance, np.minimum(TOLERATED_GAP, theirs / 2))
    return found, bool((abs(ours - theirs) <= limit).all())


class Activity:
    """A row's active units are those that are on, but for a column's commonest category."""

    def __init__(self, reference: Weighted) -> None:
        self._reference, self._counted, mean = (
            reference,
            np.ones(reference.rows.units),
            reference.mean(),
        )
        for block, at in reference.layer.spans():
            if isinstance(block, Categorical):
                self._counted[at] -= block.favourite(mean[at])
        self._usual = self._counts(reference), reference

    def shares(self, rows: Weighted) -> Shares:
        """Of rows with 0, 1, 2 and more active units."""
        return Shares.of((self._counts(rows), rows), self._usual)

    def error(self, rows: Weighted) -> float:
        """The largest gap between the two cumulative distributions."""
        found = self.shares(rows)
        return float(abs(np.cumsum(found.samples) - np.cumsum(found.data)).max())

    def chance_error(self, count: int) -> float:
        return _KOLMOGOROV_LIMIT * math.sqrt(1 / count + 1 / self._reference.effective_rows)

    def _counts(self, rows: Weighted) -> Integers:
        parts: list[Floats] = [chunk @ self._counted for chunk in rows.rows.chunks()]
        return np.concatenate(parts).astype(np.int64)
