"""Every back end's chains, against exact distributions."""

from dataclasses import replace

import numpy as np
import pytest

from rbmcli.backends import hold
from rbmcli.core.log_z import Effort
from rbmcli.core.seeds import chain_keys
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.partition import exact_log_z, find_log_z
from rbmcli.models.rbm.sampling import rbm_sampler
from tests import reference
from tests.grids import LAYERS, draw, model, rows_fit
from tests.machines import parameters, random_rbm
from tests.statistics import bits_fit, draw_bits

pytestmark = pytest.mark.usefixtures("backend")

CHAINS = 20_000


@pytest.mark.parametrize("name", LAYERS)
def test_ais_holds_the_exact_value(name):
    estimate = find_log_z(model(name), Effort("ais"))
    assert abs(estimate.value - exact_log_z(model(name))) < 4 * estimate.stderr


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize(("sampler", "temperature"), [("gibbs", 1), ("gibbs", 2), ("pt", 1)])
def test_the_exact_distribution_is_kept_and_reached(name, sampler, temperature):
    rbm, count = model(name).at_temperature(temperature), 8000
    start = Rows.from_array(draw(rbm, count))
    if sampler == "gibbs":
        chains = rbm_sampler(rbm, Method(sampler), 0, start).start(range(count))
        for sweeps in (1, 3, 12):
            chains.advance(sweeps)
            assert rows_fit(chains.rows(), rbm)
    chains = rbm_sampler(rbm, Method(sampler), 0, start.subset([0])).start(range(count))
    assert not rows_fit(chains.rows(), rbm)
    chains.advance(20)
    assert rows_fit(chains.rows(), rbm)


@pytest.mark.parametrize("shift", [-400, -50, 60, 400])
def test_categories_keep_their_odds_when_all_their_fields_are_extreme(shift):
    rbm = model("categorical")
    shifted = replace(
        rbm, visible=rbm.visible.with_bias(rbm.visible.bias + shift * (np.arange(8) < 3))
    )
    chains = rbm_sampler(shifted, Method("gibbs"), 1).start(range(8000))
    chains.advance(30)
    assert rows_fit(chains.rows(), rbm)


def test_each_chain_has_its_own_temperature():
    rbm = random_rbm(4, 3)
    chains = hold(rbm).chains(chain_keys(0, "test", range(CHAINS)))
    chains.betas[::2] = 0.25
    chains.advance(40)
    assert bits_fit(chains.rows()[::2], reference.visible_distribution(*parameters(rbm), 4))
    assert bits_fit(chains.rows()[1::2], reference.visible_distribution(*parameters(rbm)))


def test_clamped_units_stay_and_the_rest_follow_their_conditional():
    rbm = random_rbm(4, 3)
    keys, free = chain_keys(0, "test", range(CHAINS)), np.array([False, True, True, True])
    chains = hold(rbm).chains(keys, np.ones((CHAINS, 4)), free)
    chains.advance(40)
    conditional = reference.visible_distribution(*parameters(rbm)) * reference.all_states(4)[:, 0]
    assert bits_fit(chains.rows(), conditional / conditional.sum())


def test_log_ratios_match_float64():
    rbm, base = random_rbm(70, 67, scale=0.3), np.linspace(-1, 1, 70)
    chains = hold(replace(rbm, base_bias=base)).chains(chain_keys(0, "test", range(3)))
    weights, a, b = parameters(rbm)

    def log_density(beta):
        mixed = (beta * weights, beta * a + (1 - beta) * base, beta * b)
        return -reference.free_energy(*mixed, chains.rows())

    expected = log_density(0.25) - log_density(1)
    assert chains.log_ratios(np.full(3, 0.25)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("temperature", [1, 2.5])
def test_bits_keep_their_exact_distribution_and_a_slightly_wrong_one_is_caught(temperature):
    rbm = random_rbm(5, 3, scale=2)
    exact = reference.visible_distribution(*parameters(rbm), temperature)
    keys, start = chain_keys(0, "test", range(CHAINS)), draw_bits(exact, CHAINS)
    right, wrong = (
        hold(rbm.at_temperature(k * temperature)).chains(keys, start) for k in (1, 1.25)
    )
    for sweeps in (1, 3, 12):
        right.advance(sweeps)
        assert bits_fit(right.rows(), exact)
    wrong.advance(4)
    assert not bits_fit(wrong.rows(), exact)


def test_a_chain_depends_on_its_key_alone_and_carries_on_from_its_saved_state():
    held, keys = hold(model("mixed")), chain_keys(0, "test", range(70))
    together, alone, later = (held.chains(k, with_fields=True) for k in (keys, keys[66:], keys))
    together.advance(5)
    later.restore(together.state())
    later.step = together.step
    for chains, sweeps in ((together, 5), (alone, 10), (later, 5)):
        chains.advance(sweeps)
    assert np.array_equal(together.rows()[66:], alone.rows())
    assert np.array_equal(together.rows(), later.rows())
