"""Have chains mixed? Rank-normalised split R-hat and effective sample size (Vehtari et al. 2021).

Private functions take draws as [variable, chain, draw].
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rbmcli.core.arrays import Array, Floats

FEWEST_DRAWS = 8
FEWEST_DRAWS_FOR_ESS = 10  # With fewer, half a chain has too few lags to show any correlation.
BLOCK_CELLS = 500_000
FALSE_ALARM_RATE = 1e-3


@dataclass(frozen=True)
class Trace:
    rows: Floats  # float32 [chain, draw, unit], of 0 and 1
    energy: Floats  # [chain, draw]
    sweeps: range  # the sweep number of each draw


class Summary(NamedTuple):
    """A figure for each variable. A constant has a mean, and NaN for the rest."""

    mean: Floats
    stderr: Floats
    r_hat: Floats
    ess: Floats
    autocorrelation_time: Floats  # in draws; 1 for independent ones


def summarise(draws: Array) -> Summary:
    """Every figure, for draws shaped [chain, draw] or [chain, draw, variable]."""
    figures = np.concatenate([_summarise(block) for block in _blocks(draws)], axis=1)
    return Summary(*figures.reshape(-1, *draws.shape[2:]))


def split_r_hat(draws: Array) -> Floats:
    """R-hat alone, which is cheaper. It is infinite for chains frozen at different values."""
    figures = [_rank_r_hat(_halves(block)) for block in _blocks(draws)]
    return np.concatenate(figures).reshape(draws.shape[2:])


def frozen_chains(rows: Array) -> Array:
    """Whether each chain's whole state never changed."""
    return np.array([(chain == chain[0]).all() for chain in rows])


def memory(moves: Array) -> float:
    """The second eigenvalue of counts of moves between modes: 0 if chains forget theirs at once."""
    return float(np.sort(abs(np.linalg.eigvals(moves / moves.sum(axis=1, keepdims=True))))[-2])


def differ_beyond_chance(bits: Array) -> Array:
    """For each 0/1 variable, whether half-chains differ more than independent draws would.

    Among hundreds of variables, or with few draws, some R-hat is high by luck alone. This is the
    G-test, at Laurent and Massart's bound on the chi-squared tail, corrected for their number.
    """
    half = bits.shape[1] // 2
    means = np.concatenate([bits[:, :half].mean(axis=1), bits[:, -half:].mean(axis=1)])
    statistic = 2 * half * (_entropy(means.mean(axis=0)) - _entropy(means)).sum(axis=0)
    freedom, surprise = len(means) - 1, np.log(means[0].size / FALSE_ALARM_RATE)
    return np.asarray(statistic > freedom + 2 * np.sqrt(freedom * surprise) + 2 * surprise)


def _entropy(probability: Floats) -> Floats:
    on = np.clip(probability.astype(np.float64), 1e-15, 1 - 1e-15)
    return np.asarray(-on * np.log(on) - (1 - on) * np.log1p(-on))


def _blocks(draws: Array) -> list[Array]:
    chains, length = draws.shape[:2]
    variables = np.moveaxis(draws.reshape(chains, length, -1), 2, 0)
    size = max(1, BLOCK_CELLS // (chains * length))
    return [variables[start : start + size] for start in range(0, len(variables), size)]


def _summarise(block: Array) -> Floats:
    draws = np.ascontiguousarray(block, np.float64)
    figures = np.full((len(Summary._fields), len(draws)), np.nan)
    figures[0] = draws.mean(axis=(1, 2))
    moving = np.ptp(draws, axis=(1, 2)) > 0
    if moving.any() and draws.shape[2] >= FEWEST_DRAWS_FOR_ESS:
        draws = draws[moving]
        halves = _halves(draws)
        size = halves[0].size
        time = _autocorrelation_time(halves)
        stderr = np.sqrt(draws.var(axis=(1, 2), ddof=1) * time / size)
        if not _two_valued(halves):
            time = _autocorrelation_time(_normal_scores(halves))
        figures[1:, moving] = stderr, _rank_r_hat(halves), size / time, time
    return figures


def _halves(draws: Array) -> Floats:
    """Each chain as two, so that a drift shows as a disagreement."""
    half = draws.shape[2] // 2
    return np.concatenate([draws[..., :half], draws[..., -half:]], axis=1, dtype=np.float64)


def _two_valued(draws: Floats) -> bool:
    """Ranking and folding only shift and scale such variables, which changes no figure."""
    low, high = draws.min(axis=(1, 2), keepdims=True), draws.max(axis=(1, 2), keepdims=True)
    return bool(((draws == low) | (draws == high)).all())


def _normal_scores(draws: Floats) -> Floats:
    quantile = np.vectorize(NormalDist().inv_cdf)
    scores = np.empty(draws.shape)
    for score, variable in zip(scores, draws, strict=True):
        _, position, counts = np.unique(variable.ravel(), return_inverse=True, return_counts=True)
        ranks = counts.cumsum() - (counts - 1) / 2
        score.flat = quantile((ranks - 3 / 8) / (variable.size + 1 / 4))[position]
    return scores


def _rank_r_hat(halves: Floats) -> Floats:
    if _two_valued(halves):
        return _r_hat(halves)
    folded = abs(halves - np.median(halves, axis=(1, 2), keepdims=True))
    return np.asarray(np.fmax(_r_hat(_normal_scores(halves)), _r_hat(_normal_scores(folded))))


def _r_hat(halves: Floats) -> Floats:
    length = halves.shape[2]
    # Shifting by a draw makes a constant's variance exactly zero, whatever the rounding.
    within = (halves - halves[..., :1]).var(axis=2, ddof=1).mean(axis=1)
    means = halves.mean(axis=2)
    between = (means - means[:, :1]).var(axis=1, ddof=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.sqrt((length - 1) / length + between / within))


def _autocorrelation(halves: Floats) -> Floats:
    """By lag. Disagreement between chains counts as correlation that never decays."""
    length = halves.shape[2]
    means = halves.mean(axis=2, keepdims=True)
    padded = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(halves - means, padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    covariance = np.fft.irfft(power, padded)[:, :length] / length
    within = covariance[:, :1] * length / (length - 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = 1 - (within - covariance) / (covariance[:, :1] + means.var(axis=1, ddof=1))
    correlation[:, 0] = 1
    return np.asarray(correlation)


def _autocorrelation_time(halves: Floats) -> Floats:
    """Geyer's estimate: add pairs of lags while their sums stay positive and falling."""
    lags = 2 * ((halves.shape[2] - 1) // 2)
    correlation = _autocorrelation(halves)
    even = correlation[:, :lags:2]
    pairs = even + correlation[:, 1:lags:2]
    counted = np.logical_and.accumulate(pairs > 0, axis=1)
    counted[:, -1] = False
    total = (np.minimum.accumulate(pairs, axis=1) * counted).sum(axis=1)
    stop = np.arange(len(pairs)), counted.sum(axis=1)
    remainder = np.where(pairs[stop] >= 0, even[stop], np.maximum(even[stop], 0))
    return np.asarray(np.maximum(2 * total - 1 + remainder, 1 / np.log10(halves[0].size)))
