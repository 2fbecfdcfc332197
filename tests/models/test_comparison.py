import numpy as np
import pytest

from rbmcli.data.rows import Rows
from rbmcli.models.comparison import neighbours
from rbmcli.models.comparison.scores import compare
from rbmcli.training.batches import Weighted


def clustered(count, seed, units=100):
    centres = np.random.default_rng(0).random((4, units)) < 0.5
    random = np.random.default_rng(seed)
    return centres[random.integers(4, size=count)] ^ (random.random((count, units)) < 0.15)


DATA = clustered(1000, 1)


def compared(samples, test=None, data=DATA):
    sides = (None if s is None else Weighted.of(Rows.from_array(s)) for s in (data, samples, test))
    return compare(*sides, seed=0)


def verdict(*arguments, **named):
    result = compared(*arguments, **named)
    return result.means_agree, result.correlations_agree, result.copying


@pytest.mark.parametrize("members", [False, True])
@pytest.mark.parametrize("threads", [1, 3])
def test_distances_match_brute_force(members, threads, with_threads, monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_BLOCK_ROWS", 7)
    data = clustered(60, 1, units=11)
    rows = data if members else clustered(30, 2, units=11)
    expected = []
    for index, row in enumerate(rows):
        others = np.unique(np.delete(data, index, axis=0) if members else data, axis=0)
        expected.append(np.sort((others != row).sum(axis=1))[:2])
    search = neighbours.Neighbours(Rows.from_array(data))
    found = with_threads(threads, lambda: search.distances(Rows.from_array(rows), members=members))
    np.testing.assert_array_equal(found, expected)


def test_errors_match_numpy():
    samples = clustered(200, 2)
    scores = compared(samples, clustered(200, 3)).samples
    gap = np.cov(samples.T, bias=True) - np.cov(DATA.T, bias=True)
    assert scores.correlation_error**2 == pytest.approx(np.mean(gap[np.triu_indices(100, 1)] ** 2))
    assert scores.mean_error**2 == pytest.approx(np.mean((samples.mean(0) - DATA.mean(0)) ** 2))


@pytest.mark.parametrize("test", [None, clustered(500, 3)], ids=["split", "test"])
def test_verdicts(test):
    random, fresh = np.random.default_rng(4), clustered(500, 2)
    assert verdict(fresh, test) == (True, True, False)
    assert verdict(DATA, test) == (True, True, True)
    assert verdict(DATA ^ (random.random(DATA.shape) < 0.02), test) == (True, True, True)
    assert verdict(np.vstack([fresh[:450], DATA[:50]]), test) == (True, True, True)
    assert verdict(random.permuted(fresh, axis=0), test) == (True, False, False)
    assert not compared(~fresh, test).means_agree


@pytest.mark.parametrize("units", [1, 3, 12])
def test_natural_duplicates_are_no_copies(units):
    data = clustered(1000, 1, units)
    for seed in range(2, 12):
        assert verdict(clustered(300, seed, units), data=data) == (True, True, False)


def test_real_rows_have_the_datas_clusters_and_activity():
    for seed in range(2, 12):
        result = compared(clustered(300, seed))
        assert result.clusters_agree
        assert result.active_units_agree
    assert result.clusters.data == pytest.approx([0.25] * 4, abs=4 * np.sqrt(0.25 * 0.75 / 1000))


def test_the_distribution_of_active_units_matches_numpy():
    samples = clustered(200, 2) & clustered(200, 3)
    result = compared(samples, clustered(200, 4))
    shares = [np.bincount(rows.sum(axis=1), minlength=101) / len(rows) for rows in (samples, DATA)]
    found = result.active_units
    assert np.array([found.samples, found.data]) == pytest.approx(
        np.array(shares)[:, : len(found.data)]
    )
    assert result.samples.active_units_error == pytest.approx(
        abs(np.cumsum(np.subtract(*shares))).max()
    )
    assert not result.active_units_agree
