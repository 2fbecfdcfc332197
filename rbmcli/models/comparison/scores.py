"""Do samples resemble the data, or copy it? Every figure stands beside that of real rows."""

from dataclasses import dataclass

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.core.seeds import generator
from rbmcli.models.comparison.neighbours import Neighbours
from rbmcli.models.comparison.shares import SIGMAS, Activity, Shares, cluster_shares
from rbmcli.training.batches import Weighted

MOST_ROWS = 2000
MOST_PAIRED_UNITS = 1000
RESAMPLES = 20
TOLERATED_ERROR_RATIO = 2
TOLERATED_EXCESS_OF_COPIES = 0.01


@dataclass(frozen=True)
class Scores:
    mean_error: float
    correlation_error: float
    nearest_distance: float
    exact_copies: float
    near_copies: float
    active_units_error: float

    @property
    def errors(self) -> Floats:
        return np.array([self.mean_error, self.correlation_error, self.active_units_error])


@dataclass(frozen=True)
class Comparison:
    rows: int  # on each side
    baseline: str  # the real rows are a "split" of the data, or the "test" rows
    samples: Scores
    real: Scores
    means_agree: bool
    correlations_agree: bool
    copying: bool
    clusters: Shares
    clusters_agree: bool
    active_units: Shares
    active_units_agree: bool


def compare(data: Weighted, samples: Weighted, test: Weighted | None, seed: int) -> Comparison:
    """Without `test`, real rows are held out of the data's moments, and never their own neighbour.

    Neighbours are sought in all of the data either way, so a copy of any row is found.
    Clusters are cheap to count, so all the samples are.
    """
    random, (clusters, clusters_agree) = (
        generator(seed, "compare"),
        cluster_shares(samples, data, seed),
    )
    count = min(len(samples), len(data) // 2 if test is None else len(test), MOST_ROWS)
    samples = _split(samples, count, random)[0]
    if test is None:
        real, rest = _split(data, count, random)
    else:
        real, rest = _split(test, count, random)[0], data
    moments, activity, neighbours = _Statistics(rest, random), Activity(rest), Neighbours(data.rows)

    def scores(side: Weighted, members: bool = False) -> Scores:
        # A typical row is about as far from several rows, however dense the data is around it.
        # A copy is much nearer to one.
        nearest, second = neighbours.distances(side.rows, members=members).T
        by_row = nearest, nearest == 0, 2 * nearest < second
        relative = side.shares / side.shares.max()  # Equal weights are then exactly 1.
        distance, exact, near = (float(np.average(row, weights=relative)) for row in by_row)
        return Scores(*moments.errors(side), distance, exact, near, activity.error(side))

    ours, theirs = scores(samples), scores(real, members=test is None)
    chance = [*moments.chance_errors(count, random), activity.chance_error(count)]
    limits = np.maximum(chance, TOLERATED_ERROR_RATIO * theirs.errors)
    means_agree, correlations_agree, active_units_agree = map(bool, ours.errors <= limits)
    return Comparison(
        count,
        "split" if test is None else "test",
        ours,
        theirs,
        means_agree,
        correlations_agree,
        _exceeds(ours.near_copies, theirs.near_copies, 1 / count + 1 / real.effective_rows),
        clusters,
        clusters_agree,
        activity.shares(samples),
        active_units_agree,
    )


def _split(rows: Weighted, count: int, random: np.random.Generator) -> tuple[Weighted, Weighted]:
    order = random.permutation(len(rows))
    return rows.subset(order[:count]), rows.subset(order[count:]) if count < len(rows) else rows


def _exceeds(share: float, baseline: float, inverse_counts: float) -> bool:
    pooled = (share + baseline) / 2
    stderr = np.sqrt(pooled * (1 - pooled) * inverse_counts)
    return bool(share - baseline > max(SIGMAS * stderr, TOLERATED_EXCESS_OF_COPIES))


class _Statistics:
    """The means and connected pair correlations of reference rows, to measure others against."""

    def __init__(self, reference: Weighted, random: np.random.Generator) -> None:
        self._reference, units = reference, reference.rows.units
        self._paired: Integers = np.sort(random.permutation(units)[:MOST_PAIRED_UNITS])
        self._pairs = np.triu_indices(len(self._paired), 1)
        self._means, self._correlations = self._measure(reference)

    def errors(self, rows: Weighted) -> tuple[float, float]:
        means, correlations = self._measure(rows)
        return _rms(means - self._means), _rms(correlations - self._correlations)

    def chance_errors(self, count: int, random: np.random.Generator) -> Floats:
        """The largest errors that `count` rows from the same source would plausibly have."""
        reference = self._reference
        draws = random.choice(len(reference), (RESAMPLES, count), p=reference.shares)
        errors = np.array([self.errors(Weighted.of(reference.rows.subset(draw))) for draw in draws])
        own_noise = np.sqrt(1 + count / reference.effective_rows)  # It is itself only a sample.
        return np.asarray(own_noise * (errors.mean(axis=0) + SIGMAS * errors.std(axis=0, ddof=1)))

    def _measure(self, rows: Weighted) -> tuple[Floats, Floats]:
        together = np.zeros((len(self._paired), len(self._paired)))
        # Equal weights are exactly 1, so that BLAS sums whole numbers.
        weights, done = (rows.shares / rows.shares.max()).astype(np.float32), 0
        for chunk in rows.rows.chunks():
            chosen = chunk.take(self._paired, axis=1)
            together += (chosen.T * weights[done : done + len(chunk)]) @ chosen
            done += len(chunk)
        means = rows.mean()
        together /= weights.sum(dtype=np.float64)
        return means, (together - np.outer(means[self._paired], means[self._paired]))[self._pairs]


def _rms(differences: Floats) -> float:
    return float(np.sqrt(np.mean(differences**2))) if differences.size else 0.0
