"""Annealing from a mixture, and the sampler and checks that rest on it."""

import json

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from benchmarks import modes as benchmark
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc.ais import AisRun, run_back, run_forward
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.drawing import Plan
from rbmcli.mcmc.mixture_path import MixturePath
from rbmcli.mcmc.modes import find_modes
from rbmcli.mcmc.path import RbmPath
from rbmcli.models.pairwise.ising import Ising
from rbmcli.models.pairwise.sampling import IsingPath
from rbmcli.models.rbm.sampling import rbm_sampler
from rbmcli.units.mixture import Mixture
from tests import grids, reference
from tests.statistics import fits

CHAINS = 4000


def poor_mixture(layer):
    """Components that have nothing to do with any model, in uneven shares."""
    rng = np.random.default_rng(0)
    precisions = layer.precisions * rng.uniform(0.3, 0.6, (3, layer.size))
    biases = rng.normal(0, 0.7, (3, layer.size))
    return Mixture(layer, biases, precisions, np.array([0.6, 0.3, 0.1]), np.arange(3))


def assert_unbiased(path, exact_rows, log_z):
    """In both directions, however short the schedule."""
    betas, keys = path.schedule(12), chain_keys(0, "test", range(CHAINS))
    forward, backward = run_forward(path, betas, keys), run_back(path, betas, keys, exact_rows)
    assert abs(forward.log_mean - log_z) < 4 * forward.stderr < 0.15
    assert abs(backward.log_mean + log_z) < 4 * backward.stderr < 0.25


@pytest.mark.parametrize("name", ["spin", "categorical", "gaussian", "mixed"])
def test_any_mixture_gives_an_rbms_log_z(name, backend):
    rbm = grids.model(name)
    path = MixturePath(RbmPath(rbm), poor_mixture(rbm.visible))
    log_z = grids.brute_log_z(grids.grid_states(rbm), *rbm.parameters)
    assert_unbiased(path, grids.draw(rbm, CHAINS), log_z)


def test_any_mixture_gives_a_networks_log_z():
    rng = np.random.default_rng(0)
    upper, states = np.triu(rng.normal(0, 0.4, (7, 7)), 1), reference.all_states(7)
    model = IsingPath(ising := Ising(upper + upper.T, rng.normal(0, 0.4, 7)))
    log_weights = -ising.energy(2 * states - 1)
    rows = rng.choice(states, CHAINS, p=softmax(log_weights))
    path = MixturePath(model, poor_mixture(model.independent.layer))
    assert_unbiased(path, rows, logsumexp(log_weights))


def test_a_lucky_run_without_heavy_weights_does_not_get_a_small_error():
    log_weights = np.sort(np.random.default_rng(0).normal(0, 2, 128)).clip(max=1.8)
    run = AisRun(log_weights[None], np.zeros((128, 1)))
    assert run.stderr > 2 * run.weights.std() / np.sqrt(128)


def wells(seed=4):
    rbm = benchmark.wells(np.random.default_rng(seed))
    states, log_weights = benchmark.hidden_states(rbm)
    return rbm, states, softmax(log_weights)


def test_the_search_finds_every_well_with_its_mass():
    rbm, _, masses = wells(11)
    found = find_modes(RbmPath(rbm), 0, 1e10)
    numbers = found.means.round().astype(int) @ 2 ** np.arange(rbm.hidden_units)
    assert sorted(numbers) == list(range(len(masses)))
    assert softmax(found.log_masses) == pytest.approx(masses[numbers], abs=0.01)


@pytest.mark.parametrize("seed", range(8))
def test_a_few_models_of_the_benchmark(seed):
    found = benchmark.outcome(list(benchmark.FAMILIES)[seed], seed, samples=2000, steps=200)
    assert found.reliable
    assert not found.is_log_z_wrong
    assert not found.is_share_wrong


@pytest.fixture
def masses(run):
    """Of the wells of an imported model, by the number that its hidden units spell."""
    rbm, _, masses = wells(11)
    np.savez(
        "wells", weights=rbm.weights, visible_bias=rbm.visible.bias, hidden_bias=rbm.hidden.bias
    )
    run("rbm import wells.npz")
    return masses


def wells_of(path):
    rbm = wells(11)[0]
    return (rbm.hidden_field(np.load(path)) > 0) @ 2 ** np.arange(rbm.hidden_units)


def test_each_well_gets_its_mass_by_default(run, masses):
    result = run("rbm sample -n 4000 --steps 100 --seed 1 --diagnose --json -o rows.npy")
    assert fits(wells_of("rows.npy"), masses)
    assert "Warning" not in result.stderr
    report = json.loads(result.stdout)
    assert report["modes_agree"]
    assert sorted(report["mode_masses"]) == pytest.approx(sorted(masses), abs=0.03)


def test_gibbs_chains_in_the_wrong_wells_are_reported(run, masses):
    result = run("rbm sample -n 4000 --steps 100 --seed 1 --sampler gibbs -o rows.npy")
    assert not fits(wells_of("rows.npy"), masses)
    assert "of the model's mass holds" in result.stderr


def test_a_single_chain_in_one_well_is_reported(run, masses):
    """R-hat cannot see this."""
    assert "Leave out --chains" in run("rbm sample -n 300 --chains 1 --seed 1").stderr


def test_annealed_chains_cannot_be_given_a_start(run, masses):
    np.save("rows", np.zeros((1, wells(11)[0].units)))
    assert "--start" in run("rbm sample --sampler annealed --start rows.npy", status=2).stderr


def test_an_annealed_chain_depends_on_its_number_alone(with_threads):
    def rows(numbers):
        sampler = rbm_sampler(wells()[0], Method("annealed"), 3, plan=Plan(600, 20, 600, 1))
        chains = sampler.start(numbers)
        chains.advance(20)
        return chains.rows()

    whole = with_threads(1, lambda: rows(range(600)))
    assert np.array_equal(with_threads(3, lambda: rows(range(320, 530))), whole[320:530])


def test_a_cold_magnet_in_a_field_has_both_signs_in_their_shares(run):
    weights, thresholds = 0.5 * (1 - np.eye(16)), np.full(16, -0.03)
    lines = [
        f"{i} {j} {-weights[i, j] if i < j else thresholds[i]}"
        for j in range(16)
        for i in range(j + 1)
    ]
    run("hopfield import - --from coo-spin -o hopfield.h5", "\n".join(lines))
    assert "Warning" not in run("hopfield sample -n 2000 --steps 100 --seed 1 -o rows.npy").stderr
    assert fits(1 * (np.load("rows.npy").sum(axis=1) > 0), softmax([-0.48, 0.48]))
