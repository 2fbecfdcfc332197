"""The 16-bit screen must never change a draw."""

from dataclasses import replace

import numpy as np
import pytest

from rbmcli.backends.cpu.gibbs.chains import CpuChains
from rbmcli.backends.cpu.gibbs.packing import pack
from rbmcli.backends.cpu.gibbs.screen import NO_SCREEN, screen_for
from rbmcli.backends.cpu.layout import from_panels
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc.path import RbmPath
from rbmcli.units.layer import Layer
from rbmcli.units.spin import Spin
from tests import reference
from tests.machines import balanced_rbm, parameters, random_rbm, typed_rbm
from tests.statistics import bits_fit, draw_bits

VISIBLE, HIDDEN = 70, 601


def packed(rbm):
    return pack(replace(rbm, base_bias=np.linspace(-1, 1, rbm.units)))


def lopsided_rbm():
    """Beside ordinary units: one with no weights, one with all positive, one with a giant."""
    rbm = balanced_rbm(VISIBLE, HIDDEN, scale=0.15)
    rbm.weights[0], rbm.weights[1], rbm.weights[2, 5] = 0, abs(rbm.weights[1]), -300
    return rbm


def test_no_hidden_state_takes_a_sum_out_of_range_or_a_field_out_of_its_margin():
    rbm = lopsided_rbm()
    screen = screen_for(packed(rbm))
    whole = from_panels(screen.weights, HIDDEN, VISIBLE).T.astype(float)
    start, offset, step, margin = (part[:VISIBLE].astype(float) for part in screen[1:5])
    whole += 2**16 * np.rint((rbm.weights / step[:, None] - whole) / 2**16)
    errors = rbm.weights - step[:, None] * whole
    for side in (np.minimum, np.maximum):
        assert abs(start + side(whole, 0).sum(axis=1)).max() < 2**15
        worst = rbm.visible.bias - (offset + step * start) + side(errors, 0).sum(axis=1)
        assert (abs(worst) <= np.log1p(margin)).all()
        assert (abs(worst)[3:] > 0.9 * np.log1p(margin)[3:]).all()


def draws_that_differ(rbm, screen):
    """After one sweep of 4,000 chains at many temperatures, some of them clamped."""
    rng, keys = np.random.default_rng(0), chain_keys(0, "test", range(4000))
    start, free = rng.random((2, len(keys), VISIBLE)) < [[[0.5]], [[0.9]]]
    rows = []
    for each in (screen, NO_SCREEN):
        chains = CpuChains(packed(rbm), keys, start, free, each)
        chains.betas[::2] = np.linspace(0, 1, len(keys) // 2)
        chains.advance(1)
        rows.append(chains.rows())
    return int((rows[0] != rows[1]).sum())


def test_draws_are_those_of_float32_fields_and_would_not_be_without_second_looks():
    rbm = lopsided_rbm()
    screen = screen_for(packed(rbm))
    # Float32 fields are themselves rounded by about 1e-5, which turns about one draw in 10^6.
    assert draws_that_differ(rbm, screen) <= 2
    assert draws_that_differ(rbm, screen._replace(margin=0 * screen.margin)) > 50


def test_running_sums_are_exact_after_many_sweeps():
    model = packed(lopsided_rbm())
    chains = CpuChains(model, chain_keys(0, "test", range(3)), screen=screen_for(model))
    chains.advance(300)
    screen, size = chains.screen, model.visible_bias.size
    whole = from_panels(screen.weights, model.hidden_bias.size, size).astype(float)
    assert not ((screen.start + chains._state.hidden @ whole - screen.sums) % 2**16).any()


@pytest.mark.parametrize(("sweeps", "from_exact"), [(1, True), (4, True), (30, False)])
def test_the_exact_distribution_is_kept_and_reached(sweeps, from_exact):
    rbm, states = balanced_rbm(5, 301, scale=0.15), reference.all_states(5)
    exact = np.exp(-reference.free_energy(*parameters(rbm), states) + rbm.free_energy(states[:1]))
    exact /= exact.sum()
    start = draw_bits(exact, 20_000) * from_exact
    chains = RbmPath(rbm).chains(chain_keys(0, "test", range(len(start))), start)
    chains.advance(sweeps)
    assert chains.screen.sums.size
    assert bits_fit(chains.rows(), exact)


def test_models_that_a_screen_does_not_suit_get_none():
    spins = typed_rbm(*parameters(random_rbm(5, 200, scale=0.1)), Layer((Spin(5),)))
    for rbm in (random_rbm(5, 64), random_rbm(64, 1000, scale=1), spins):
        assert screen_for(packed(rbm)) is NO_SCREEN
