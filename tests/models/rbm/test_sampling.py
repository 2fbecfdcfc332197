import numpy as np
import pytest
from scipy.special import expit

from rbmcli.backends import hold
from rbmcli.backends.cpu.ising.proposals import KINDS
from rbmcli.core.seeds import chain_keys
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.drawing import Drawing, Plan
from rbmcli.models.rbm.sampling import rbm_sampler
from rbmcli.units.rbm import RBM
from tests import reference
from tests.machines import parameters, random_rbm
from tests.statistics import bits_fit, draw_bits

CHAINS = 20_000
SAMPLERS = [Method("gibbs"), *(Method("metropolis", kind) for kind in KINDS)]


def run(rbm, sampler, start, sweeps):
    chains = rbm_sampler(rbm, sampler, 1, Rows.from_array(start)).start(range(len(start)))
    chains.advance(sweeps)
    return chains.rows()


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("temperature", [1, 2.5])
@pytest.mark.parametrize("sweeps", [1, 4, 16])
def test_the_exact_distribution_is_kept(sampler, temperature, sweeps):
    rbm = random_rbm(5, 3, scale=2)
    exact = reference.visible_distribution(*parameters(rbm), temperature)
    rows = run(rbm.at_temperature(temperature), sampler, draw_bits(exact, CHAINS), sweeps)
    assert bits_fit(rows, exact)


@pytest.mark.parametrize("sampler", [*SAMPLERS, Method("pt")])
@pytest.mark.parametrize("scale", [0, 1])
def test_chains_converge_from_one_state(sampler, scale):
    rbm = random_rbm(5, 3, scale)
    rows = run(rbm, sampler, np.zeros((CHAINS, 5)), 70)
    assert bits_fit(rows, reference.visible_distribution(*parameters(rbm)))


def test_the_harness_rejects_a_slightly_wrong_temperature():
    rbm = random_rbm(5, 3, scale=2)
    exact = reference.visible_distribution(*parameters(rbm))
    assert not bits_fit(run(rbm.at_temperature(1.15), Method(), draw_bits(exact, CHAINS), 4), exact)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_small_model_scattered_across_panels_keeps_its_distribution(sampler):
    small, visible, hidden = random_rbm(4, 3, scale=2), [0, 63, 64, 130], [1, 64, 66]
    weights, visible_bias, hidden_bias = np.zeros((131, 67)), np.zeros(131), np.zeros(67)
    weights[np.ix_(visible, hidden)] = small.weights
    visible_bias[visible], hidden_bias[hidden] = small.visible.bias, small.hidden.bias
    exact = reference.visible_distribution(*parameters(small))
    start = np.zeros((5000, 131))
    start[:, visible] = draw_bits(exact, 5000)
    rows = run(RBM.binary(weights, visible_bias, hidden_bias), sampler, start, 8)
    assert bits_fit(rows[:, visible], exact)


def test_running_fields_match_float64_after_many_sweeps():
    rbm = random_rbm(131, 67, scale=0.3)
    chains = hold(rbm).chains(chain_keys(0, "test", range(5)), with_fields=True)
    chains.advance(2000)
    state, (weights, a, b) = chains.state(), parameters(rbm)
    assert state.hidden_field == pytest.approx(chains.rows() @ weights + b, abs=1e-4)
    visible_field = state.hidden @ weights.T + a
    assert state.visible_field == pytest.approx(visible_field, abs=1e-4)


@pytest.mark.parametrize("scale", [0.01, 1])
def test_fields_of_a_wide_layer_are_right_and_do_not_depend_on_the_tiles(scale):
    """Many flips or few, and one chain or many, choose different tiles."""
    rbm, keys = random_rbm(1100, 70, scale), chain_keys(0, "test", range(20))
    many, one = (hold(rbm).chains(part, with_fields=True) for part in (keys, keys[:1]))
    many.advance(3)
    one.advance(3)
    assert np.array_equal(many.state().hidden_field[:1], one.state().hidden_field)
    assert many.state().hidden_field == pytest.approx(rbm.hidden_field(many.rows()), abs=1e-3)


def test_conditionals_match_the_reference():
    rbm, rows = random_rbm(5, 3), reference.all_states(5)
    assert rbm.hidden_means(rows) == pytest.approx(expit(rows @ rbm.weights + rbm.hidden.bias))


@pytest.mark.parametrize("sampler", [*SAMPLERS, Method("pt")])
def test_rows_depend_on_neither_threads_nor_batches(sampler, with_threads, monkeypatch):
    starter = rbm_sampler(random_rbm(70, 30, scale=0.3), sampler, 5)

    def draw():
        return np.vstack(list(Drawing(starter, Plan(37, steps=300, chains=37, thin=1))))

    one = with_threads(1, draw)
    assert np.array_equal(one, with_threads(2, draw))
    monkeypatch.setattr("rbmcli.mcmc.drawing.CHAINS_AT_ONCE", 5)
    monkeypatch.setattr("rbmcli.core.workers.WORK_PER_CALL", 1e6)
    assert np.array_equal(one, with_threads(2, draw))
    assert len(np.unique(one, axis=0)) == 37


def test_threads_that_share_the_weights_of_few_chains_give_the_same_rows(with_threads, monkeypatch):
    monkeypatch.setattr("rbmcli.backends.cpu.gibbs.chains.WIDE", 1)
    model = hold(random_rbm(200, 131, scale=0.3))

    def state():
        chains = model.chains(chain_keys(0, "test", range(2)), with_fields=True)
        chains.advance(150)
        return np.hstack(chains.state())

    assert np.array_equal(with_threads(1, state), with_threads(3, state))


def test_few_chains_give_a_sample_every_thin_sweeps():
    starter = rbm_sampler(random_rbm(70, 30, scale=0.3), Method(), 5)
    thinned = np.vstack(list(Drawing(starter, Plan(5, steps=10, chains=2, thin=3))))
    (later,) = Drawing(starter, Plan(2, steps=13, chains=2, thin=1))
    assert len(thinned) == 5
    assert np.array_equal(thinned[2:4], later)
