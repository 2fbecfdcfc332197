import itertools

import numpy as np
import pytest
from scipy.optimize import approx_fprime

import rbmcli
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Rows
from rbmcli.models.pairwise.fitting import chains as fit_chains
from rbmcli.models.pairwise.fitting import training as fit
from rbmcli.models.pairwise.fitting.losses import exact_loss, pseudo_loss
from rbmcli.models.pairwise.fitting.moments import Target
from rbmcli.models.pairwise.fitting.training import IsingFit
from rbmcli.models.pairwise.ising import Ising
from rbmcli.training.data import TrainingData
from rbmcli.training.loop import Saving, drive


def planted(units, spread, seed=0):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.normal(0, spread, (units, units)), 1)
    return Ising(upper + upper.T, rng.normal(0, 0.3, units))


def distribution(ising):
    states = np.array(list(itertools.product([-1.0, 1.0], repeat=ising.units)))
    weights = np.exp(-ising.energy(states))
    return states, weights / weights.sum()


def drawn(ising, count):
    states, chances = distribution(ising)
    return np.random.default_rng(1).choice(states, count, p=chances)


def as_rows(spins):
    return Rows.from_array(spins > 0)


def fit_ising(rows, method="likelihood", **given):
    return IsingFit(
        TrainingData(Coding.spins(rows.units), rows), {"method": method, **given}
    ).finish()


def lopsided(count=3000):
    """Rows from no pairwise model, so that the two methods disagree."""
    rng = np.random.default_rng(2)
    rates = rng.choice([0.03, 0.2, 0.8], (count, 1), p=[0.6, 0.3, 0.1])
    return np.where(rng.random((count, 7)) < rates * np.linspace(0.5, 1.2, 7), 1.0, -1.0)


def pair_scores(ising, spins):
    """Each pair's distance from the data in standard errors, straight from the definition."""
    states, chances = distribution(ising)
    mean, scores = spins.mean(axis=0), []
    for i, j in itertools.combinations(range(ising.units), 2):
        seen = (spins[:, i] - mean[i]) * (spins[:, j] - mean[j])
        expected = chances @ ((states[:, i] - mean[i]) * (states[:, j] - mean[j]))
        error = np.sqrt(seen.var() / len(seen) + (4 / len(seen)) ** 2)
        scores.append(abs(expected - seen.mean()) / error)
    return np.array(scores)


def test_losses_match_their_definitions():
    spins = lopsided(200)
    target = Target(as_rows(spins))
    parameters = np.random.default_rng(0).normal(0, 0.5, 28)
    ising = target.ising(parameters)
    log_z = np.log(np.exp(-ising.energy(distribution(ising)[0])).sum())
    conditionals = np.log1p(np.exp(-2 * spins * ising.fields(spins))).sum(axis=1)
    assert exact_loss(target, parameters)[0] == pytest.approx(ising.energy(spins).mean() + log_z)
    assert pseudo_loss(target, parameters)[0] == pytest.approx(conditionals.mean())


@pytest.mark.parametrize("loss", [pseudo_loss, exact_loss])
def test_gradients_match_finite_differences(loss):
    target = Target(as_rows(lopsided(200)))
    parameters = np.random.default_rng(0).normal(0, 0.5, 28)
    numerical = approx_fprime(parameters, lambda point: loss(target, point)[0])
    np.testing.assert_allclose(loss(target, parameters)[1], numerical, atol=1e-5)


def test_planted_couplings_of_30_spins_are_recovered():
    truth, rng = planted(30, 0.12), np.random.default_rng(3)
    spins = np.ones((30, 5000))
    draws = []
    for sweep in range(60):
        for unit in range(30):
            field = truth.weights[unit] @ spins - truth.thresholds[unit]
            spins[unit] = np.where(rng.uniform(-1, 1, 5000) < np.tanh(field), 1, -1)
        if sweep >= 30 and sweep % 3 == 0:
            draws.append(spins.T.copy())
    found = fit_ising(as_rows(np.concatenate(draws)), "pseudo", seed=0).machine
    upper = np.triu_indices(30, 1)
    assert np.corrcoef(found.weights[upper], truth.weights[upper])[0, 1] > 0.98
    assert np.corrcoef(found.thresholds, truth.thresholds)[0, 1] > 0.98


def test_maximum_likelihood_matches_the_moments():
    spins = lopsided()
    ising = fit_ising(as_rows(spins)).machine
    states, chances = distribution(ising)
    assert pair_scores(ising, spins).max() < 0.05
    np.testing.assert_allclose(chances @ states, spins.mean(axis=0), atol=0.05 / np.sqrt(3000))


def test_the_reported_mismatch_is_the_real_one():
    spins = lopsided()
    result = fit_ising(as_rows(spins), "pseudo")
    scores = pair_scores(result.machine, spins)
    assert result.history["fit"]["mismatch"]["pairs_worst"] == pytest.approx(scores.max())
    assert result.history["fit"]["mismatch"]["pairs_rms"] == pytest.approx(
        np.sqrt((scores**2).mean())
    )


def test_chains_bring_a_poor_start_within_sampling_error():
    spins = lopsided()
    target = Target(as_rows(spins))
    start = np.zeros(28)
    assert fit_chains.sampled_mismatch(target, start, seed=0).rms > 10
    drive(run := fit_chains.Refinement(target, start, target.each(0.1, 0.1), seed=0), Saving(), 0)
    refined = run.parameters
    assert pair_scores(target.ising(refined), spins).max() < 1
    assert fit_chains.sampled_mismatch(target, refined, seed=0).rms < 1


def test_a_refinement_that_does_harm_is_dropped_aloud(monkeypatch, caplog):
    rows = as_rows(lopsided())
    monkeypatch.setattr(fit, "MAX_EXACT_UNITS", 0)
    monkeypatch.setattr(
        fit_chains.Refinement, "parameters", property(lambda run: 3 * run.arrays["latest"])
    )
    monkeypatch.setattr(fit.log, "handlers", [caplog.handler])
    result = fit_ising(rows, seed=0)
    assert result.history["fit"]["method"] == "pseudo"
    assert "pseudo-likelihood fit is kept" in caplog.text
    np.testing.assert_array_equal(result.machine.weights, fit_ising(rows, "pseudo").machine.weights)


@pytest.mark.parametrize("method", ["pseudo", "likelihood"])
def test_constant_and_duplicate_columns_stay_finite(method):
    spins = drawn(planted(4, 0.3), 500)
    spins = np.column_stack([spins, spins[:, 0], -np.ones(500)])
    ising = fit_ising(as_rows(spins), method).machine
    assert 2 < ising.weights[0, 4] < 10
    assert 2 < ising.thresholds[5] < 10
    assert np.abs(ising.weights[5]).max() < 0.1


@pytest.mark.parametrize("spins", [[[1.0]], [[1.0], [-1.0], [1.0]], [[1.0, -1.0, 1.0]]])
def test_one_row_or_one_column_is_enough(spins):
    assert fit_ising(as_rows(np.array(spins))).history["fit"]["mismatch"]["rms"] < 0.2


def test_threads_do_not_change_the_result(with_threads):
    rows = as_rows(drawn(planted(13, 0.1), 4000))
    one, three = (with_threads(count, lambda: fit_ising(rows).machine) for count in (1, 3))
    np.testing.assert_array_equal(one.weights, three.weights)


@pytest.mark.parametrize("settings", [{"method": "cd"}, {"l2": 0}, {"l2": np.nan}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(RbmError, match=f"^{next(iter(settings))}: .* is not "):
        rbmcli.fit(lopsided(10), **settings)


def test_held_out_rows_stop_a_wide_fit_from_learning_noise():
    chances = np.linspace(0.1, 0.9, 100)
    seen, unseen = np.random.default_rng(0).random((2, 300, 100)) < chances
    truth = np.log(np.where(unseen, chances, 1 - chances)).sum(axis=1).mean()
    model = rbmcli.fit(seen, seed=0)
    # Fitting 100 means to 300 rows costs 0.17 nats, and 4,950 weights would cost over 8.
    assert rbmcli.evaluate(model, unseen)["log_likelihood"] > truth - 0.5


def test_a_fit_to_clustered_rows_gives_each_cluster_its_share():
    rng = np.random.default_rng(0)
    centres, own = rng.random((3, 24)) < 0.5, rng.choice(3, 1000, p=[0.7, 0.2, 0.1])
    model = rbmcli.fit(centres[own] ^ (rng.random((1000, 24)) < 0.02), seed=0)
    samples = rbmcli.sample(model, samples=4000, steps=200, seed=0)
    found = np.bincount((samples[:, None] != centres).sum(axis=2).argmin(axis=1)) / 4000
    assert found == pytest.approx(np.bincount(own) / 1000, abs=0.02)
