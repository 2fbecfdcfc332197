import numpy as np
import pytest
from numba import njit
from scipy.stats import kstest

from rbmcli.backends.cpu.gibbs.units import draw_normals
from rbmcli.backends.cpu.maths import exp, log, sine, softplus_excess, sum_softplus64
from rbmcli.backends.cpu.random import subkey
from rbmcli.backends.cpu.simd import PANEL, load, store, uniforms


def random_rows(draw, keys):
    @njit
    def fill(out):
        for k in range(keys):
            for at in (0, PANEL):
                store(out[k], at, draw(subkey(np.uint64(0), k), at))
        return out

    return fill(np.empty((keys, 2 * PANEL), np.float32)).astype(float)


def applied(function, x):
    @njit
    def apply(x, out):
        for at in range(0, x.size, PANEL):
            store(out, at, function(load(x, at)))
        return out

    return apply(x, np.empty_like(x))


@njit
def softplus_sums(x, x64):
    return softplus_excess(x, x, np.float32(1)), sum_softplus64(x64)


def test_exp_is_good_to_float32_rounding():
    x = np.linspace(-20, 20, 4096, dtype=np.float32)
    error = applied(exp, x) / np.exp(x.astype(float)) - 1
    assert (abs(error) < 3e-7 + 1e-7 * abs(x)).all()


def test_log_and_sine_are_good_to_float32_rounding():
    x = np.concatenate(
        [np.geomspace(2**-31, 1, 2048), 1 - np.geomspace(1e-7, 0.5, 2048)], dtype="f"
    )
    assert applied(log, x) == pytest.approx(np.log(x.astype(float)), rel=3e-7, abs=0)
    angles = np.linspace(-np.pi / 2, np.pi / 2, 4096, dtype=np.float32)
    assert applied(sine, angles) == pytest.approx(np.sin(angles.astype(float)), rel=3e-7)


@pytest.mark.parametrize("scale", [0.01, 3, 300])
def test_softplus_sums(scale):
    x = np.random.default_rng(0).normal(0, scale, 64 * 40).astype(np.float32)
    exact = np.logaddexp(0, x.astype(float))
    found_excess, found_sum = softplus_sums(x, x[:-3].astype(float))
    assert found_sum == pytest.approx(exact[:-3].sum(), rel=1e-12)
    excess = (exact - np.maximum(x, 0)).sum()
    assert found_excess == pytest.approx(excess, abs=x.size * 2e-7)


@pytest.mark.parametrize(("draw", "law"), [(uniforms, "uniform"), (draw_normals, "norm")])
def test_draws_follow_their_law_and_are_uncorrelated_across_units_and_keys(draw, law):
    values = random_rows(draw, 20_000)
    assert law == "norm" or 0 < values.min() <= values.max() <= 1
    assert kstest(values.ravel(), law).pvalue > 1e-4
    lagged = np.hstack([values[1:], values[:-1]])
    correlations = np.corrcoef(lagged.T) - np.eye(256)
    assert abs(correlations).max() < 5.5 / np.sqrt(len(values))
