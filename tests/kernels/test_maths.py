import numpy as np
import pytest
from numba import njit
from scipy.stats import kstest

from rbmcli.kernels.maths import exp, softplus_excess, sum_softplus64
from rbmcli.kernels.random import subkey
from rbmcli.kernels.simd import PANEL, load, store, uniforms


@njit
def random_rows(keys):
    out = np.empty((keys, 2 * PANEL), np.float32)
    for k in range(keys):
        for at in (0, PANEL):
            store(out[k], at, uniforms(subkey(np.uint64(0), k), at))
    return out


@njit
def exps(x):
    out = np.empty_like(x)
    for at in range(0, x.size, PANEL):
        store(out, at, exp(load(x, at)))
    return out


def test_exp_is_good_to_float32_rounding():
    x = np.linspace(-20, 20, 4096, dtype=np.float32)
    error = exps(x) / np.exp(x.astype(float)) - 1
    assert (abs(error) < 3e-7 + 1e-7 * abs(x)).all()


@pytest.mark.parametrize("scale", [0.01, 3, 300])
def test_softplus_sums(scale):
    x = np.random.default_rng(0).normal(0, scale, 64 * 40).astype(np.float32)
    exact = np.logaddexp(0, x.astype(float))
    assert sum_softplus64(x[:-3].astype(float)) == pytest.approx(exact[:-3].sum(), rel=1e-12)
    excess = (exact - np.maximum(x, 0)).sum()
    assert softplus_excess(x, np.float32(1)) == pytest.approx(excess, abs=x.size * 2e-7)


def test_uniforms_are_uniform_and_uncorrelated_across_units_and_keys():
    u = random_rows(20_000).astype(float)
    assert 0 < u.min() <= u.max() <= 1
    assert kstest(u.ravel(), "uniform").pvalue > 1e-4
    lagged = np.hstack([u[1:], u[:-1]])
    correlations = np.corrcoef(lagged.T) - np.eye(256)
    assert abs(correlations).max() < 5.5 / np.sqrt(len(u))
