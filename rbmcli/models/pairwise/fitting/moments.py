"""What a fit has to match: the data's means and pair correlations.

Fitting works with centred spins x = s − the data's mean, and log p = Σ bᵢxᵢ + Σᵢ<ⱼ wᵢⱼxᵢxⱼ − log Z.
That parts the weights from the means: it converges sooner, and a constant column gets no weights.
Parameters and moments are flat vectors: an entry for each unit, then one for each pair i < j.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.workers import share_each
from rbmcli.data.rows import Rows
from rbmcli.models.pairwise.ising import Ising
from rbmcli.units.mixture import Mixture

_ROWS_AT_ONCE = 1024
# Sums run in this many fixed lanes, so that their rounding does not depend on the threads.
_LANES = 8


class Mismatch(NamedTuple):
    """How far a model's moments are from the data's, in the data's standard errors."""

    means_rms: float
    means_worst: float
    pairs_rms: float
    pairs_worst: float
    rms: float  # over both
    noise: float  # the rms that estimating the model's moments adds; 0 if they are exact


class Target:
    """A data set as its distinct rows, with their moments and the standard errors of those."""

    def __init__(self, rows: Rows, mixture: Mixture | None = None) -> None:
        self.count, self.units, self.mixture = len(rows), rows.units, mixture
        packed = np.concatenate([np.packbits(chunk > 0, axis=1) for chunk in rows.chunks()])
        _, firsts, counts = np.unique(packed, axis=0, return_index=True, return_counts=True)
        self.rows, self.shares = rows.subset(firsts), counts / self.count
        self.mean = 2 * rows.mean() - 1
        self._upper = np.triu_indices(self.units, 1)
        self.moments = self.total(self.weighted_moments)
        self.variances = self._variances()
        # One row's worth is added, since what the data never show is not known to be impossible.
        one_row = self.each(2.0, 4.0) / self.count
        self.errors = np.sqrt(self.variances / self.count + one_row**2)

    def flat(self, singles: Floats, pairs: Floats) -> Floats:
        return np.concatenate([singles, pairs[self._upper]])

    def each(self, single: float, pair: float) -> Floats:
        return np.repeat([single, pair], [self.units, len(self._upper[0])])

    def independent(self, l2: float) -> Floats:
        bias = np.arctanh(self.mean * self.count / (self.count + 1 + l2))
        return self.flat(bias, np.zeros((self.units, self.units)))

    def split(self, vector: Floats) -> tuple[Floats, Floats]:
        pairs = np.zeros((self.units, self.units))
        pairs[self._upper] = vector[self.units :]
        return vector[: self.units], pairs + pairs.T

    def ising(self, parameters: Floats) -> Ising:
        bias, weights = self.split(parameters)
        return Ising(weights, weights @ self.mean - bias, mixture=self.mixture)

    def centred(self, bits: Array) -> Floats:
        return np.asarray(2.0 * bits - (1 + self.mean))

    def weighted_moments(self, centred: Floats, shares: Floats) -> Floats:
        return self.flat(shares @ centred, (centred.T * shares) @ centred)

    def total(self, term: Callable[[Floats, Floats], Floats]) -> Floats:
        """The sum of term(centred rows, their shares of the data) over blocks of rows."""
        starts = range(0, len(self.rows), _ROWS_AT_ONCE)
        blocks = [slice(start, start + _ROWS_AT_ONCE) for start in starts]
        lanes = min(_LANES, len(blocks))

        def add_up(lane: int) -> Floats:
            mine = blocks[lane::lanes]
            parts = (term(self.centred(self.rows.take(at)), self.shares[at]) for at in mine)
            return np.asarray(sum(parts))

        return np.asarray(
            sum(share_each(add_up, range(lanes), len(self.rows) * self.units**2 / lanes))
        )

    def curvatures(self, l2: Floats) -> Floats:
        """Roughly the loss's second derivative in each parameter, to scale steps by."""
        spread = 1 - self.mean**2
        independent = self.flat(spread, np.outer(spread, spread))
        return np.asarray(np.maximum(self.variances, independent) + (4 + l2) / self.count)

    def mismatch(self, moments: Floats, noise: Floats | float = 0.0) -> Mismatch:
        scores = np.abs(moments - self.moments) / self.errors
        means, pairs = scores[: self.units], scores[self.units :]
        return Mismatch(
            means_rms=_rms(means),
            means_worst=float(means.max()),
            pairs_rms=_rms(pairs),
            pairs_worst=float(pairs.max(initial=0)),
            rms=_rms(scores),
            noise=_rms(noise / self.errors),
        )

    def _variances(self) -> Floats:
        """Of xᵢ and xᵢxⱼ over rows. They follow from the moments, as x² = 1 − mean² − 2 mean x."""
        spread, covariance = 1 - self.mean**2, self.split(self.moments)[1]
        squares = np.outer(spread, spread) + 4 * np.outer(self.mean, self.mean) * covariance
        return np.maximum(self.flat(spread, squares - covariance**2), 0)


def _rms(values: Floats) -> float:
    return float(np.sqrt((values**2).sum() / max(values.size, 1)))
