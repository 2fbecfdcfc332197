import arviz
import numpy as np
import pytest

from rbmcli.mcmc import diagnostics
from rbmcli.mcmc.diagnostics import split_r_hat, summarise


def autoregressive(correlation, *shape):
    draws = np.random.default_rng(1).normal(size=shape)
    for step in range(1, shape[1]):
        draws[:, step] += correlation * draws[:, step - 1]
    return draws


CASES = {
    "correlated": autoregressive(0.9, 4, 400, 5),
    "alternating": autoregressive(-0.7, 4, 100, 5),
    "heavy-tailed": autoregressive(0.5, 4, 200, 5) / autoregressive(0, 4, 200, 5)[::-1],
    "binary": (autoregressive(0.8, 6, 120, 5) > 1).astype(float),
    "tied": autoregressive(0.8, 4, 100, 5).round(),
    "odd length": autoregressive(0.6, 3, 51, 5),
    "short": autoregressive(0.3, 3, 10, 25),
    "different means": autoregressive(0.5, 4, 100, 5) + 3 * np.arange(4)[:, None, None],
    "different spreads": autoregressive(0, 4, 100, 5) * 3.0 ** np.arange(4)[:, None, None],
}


@pytest.mark.parametrize("case", CASES)
def test_figures_agree_with_arviz(case, monkeypatch):
    draws = CASES[case]
    monkeypatch.setattr(diagnostics, "BLOCK_CELLS", 2 * draws[..., 0].size)
    summary, reference = summarise(draws), arviz.convert_to_dataset(draws)
    np.testing.assert_allclose(summary.r_hat, arviz.rhat(reference).x)
    np.testing.assert_allclose(split_r_hat(draws), summary.r_hat)
    np.testing.assert_allclose(summary.ess, arviz.ess(reference).x)
    np.testing.assert_allclose(summary.stderr, arviz.mcse(reference).x)


def test_autocorrelation_time_matches_theory():
    time = summarise(autoregressive(0.8, 32, 4000)).autocorrelation_time
    # Sokal: the relative variance is 2 (2 window + 1) / draws, and the window is about 45.
    assert time == pytest.approx(1.8 / 0.2, rel=4 * np.sqrt(182 / 128_000))


def test_a_constant_has_no_ess():
    summary = summarise(np.full((4, 50), 0.1))
    assert summary.mean == pytest.approx(0.1)
    assert np.isnan([summary.ess, summary.r_hat]).all()


def test_chains_frozen_apart_have_infinite_r_hat():
    summary = summarise(np.repeat([[0.1], [0.7], [0.3]], 100, axis=1))
    assert summary.r_hat == np.inf
    assert summary.ess < 4
