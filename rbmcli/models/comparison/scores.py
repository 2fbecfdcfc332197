"""Do samples resemble the data, or copy it? Every figure stands beside that of real rows."""

from dataclasses import dataclass

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.data.rows import Rows
from rbmcli.models.comparison.neighbours import Neighbours

MOST_ROWS = 2000
MOST_PAIRED_UNITS = 1000
RESAMPLES = 20
SIGMAS = 4
TOLERATED_ERROR_RATIO = 2
TOLERATED_EXCESS_OF_COPIES = 0.01


@dataclass(frozen=True)
class Scores:
    mean_error: float
    correlation_error: float
    nearest_distance: float
    exact_copies: float
    near_copies: float


@dataclass(frozen=True)
class Comparison:
    rows: int  # on each side
    baseline: str  # the real rows are a "split" of the data, or the "test" rows
    samples: Scores
    real: Scores
    means_agree: bool
    correlations_agree: bool
    copying: bool


def compare(
    data: Rows, samples: Rows, test: Rows | None, random: np.random.Generator
) -> Comparison:
    """Without `test`, real rows are held out of the data's moments, and never their own neighbour.

    Neighbours are sought in all of the data either way, so a copy of any row is found.
    """
    count = min(len(samples), len(data) // 2 if test is None else len(test), MOST_ROWS)
    samples = _split(samples, count, random)[0]
    if test is None:
        real, rest = _split(data, count, random)
    else:
        real, rest = _split(test, count, random)[0], data
    moments, neighbours = _Statistics(rest, random), Neighbours(data)
    ours = _scores(moments.errors(samples), neighbours.distances(samples))
    real_errors = moments.errors(real)
    theirs = _scores(real_errors, neighbours.distances(real, members=test is None))
    mean_limit, correlation_limit = np.maximum(
        moments.chance_errors(count, random), TOLERATED_ERROR_RATIO * np.array(real_errors)
    )
    return Comparison(
        count,
        "split" if test is None else "test",
        ours,
        theirs,
        means_agree=bool(ours.mean_error <= mean_limit),
        correlations_agree=bool(ours.correlation_error <= correlation_limit),
        copying=_exceeds(ours.near_copies, theirs.near_copies, count),
    )


def _split(rows: Rows, count: int, random: np.random.Generator) -> tuple[Rows, Rows]:
    order = random.permutation(len(rows))
    return rows.subset(order[:count]), rows.subset(order[count:])


def _scores(errors: tuple[float, float], distances: Floats) -> Scores:
    # A typical row is about as far from several rows, however dense the data is around it.
    # A copy is much nearer to one.
    nearest, second = distances.T
    return Scores(
        *errors,
        nearest_distance=float(nearest.mean(dtype=np.float64)),
        exact_copies=float(np.mean(nearest == 0)),
        near_copies=float(np.mean(2 * nearest < second)),
    )


def _exceeds(share: float, baseline: float, count: int) -> bool:
    pooled = (share + baseline) / 2
    stderr = np.sqrt(2 * pooled * (1 - pooled) / count)
    return bool(share - baseline > max(SIGMAS * stderr, TOLERATED_EXCESS_OF_COPIES))


class _Statistics:
    """The means and connected pair correlations of reference rows, to measure others against."""

    def __init__(self, reference: Rows, random: np.random.Generator) -> None:
        self._reference = reference
        self._paired: Integers = np.sort(random.permutation(reference.units)[:MOST_PAIRED_UNITS])
        self._pairs = np.triu_indices(len(self._paired), 1)
        self._means, self._correlations = self._measure(reference)

    def errors(self, rows: Rows) -> tuple[float, float]:
        means, correlations = self._measure(rows)
        return _rms(means - self._means), _rms(correlations - self._correlations)

    def chance_errors(self, count: int, random: np.random.Generator) -> Floats:
        """The largest errors that `count` rows from the same source would plausibly have."""
        size = len(self._reference)
        draws = random.integers(size, size=(RESAMPLES, count))
        errors = np.array([self.errors(self._reference.subset(draw)) for draw in draws])
        own_noise = np.sqrt(1 + count / size)  # The reference is itself only a sample.
        return np.asarray(own_noise * (errors.mean(axis=0) + SIGMAS * errors.std(axis=0, ddof=1)))

    def _measure(self, rows: Rows) -> tuple[Floats, Floats]:
        together = np.zeros((len(self._paired), len(self._paired)))
        for chunk in rows.chunks():
            chosen = chunk.take(self._paired, axis=1)
            together += chosen.T @ chosen
        means = rows.mean()
        correlations = together / len(rows) - np.outer(means[self._paired], means[self._paired])
        return means, correlations[self._pairs]


def _rms(differences: Floats) -> float:
    return float(np.sqrt(np.mean(differences**2))) if differences.size else 0.0
