import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax

from rbmcli.core.log_z import Effort
from rbmcli.core.seeds import chain_keys
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.estimation import estimate_log_z
from rbmcli.mcmc.finite import audit
from rbmcli.mcmc.tempering import tempered
from rbmcli.models.pairwise.audit import fixed_order_metropolis, ising_subject
from rbmcli.models.pairwise.ising import Ising
from rbmcli.models.pairwise.sampling import IsingPath, ising_sampler
from tests.reference import all_states
from tests.statistics import bits_fit, draw_bits

CHAINS = 4001
PLAIN = [Method("gibbs")] + [Method("metropolis", p) for p in ("single", "multiple", "informed")]
EVERY = [*PLAIN, Method("pt")]
KINDS = ["dense", "sparse", "isolated", "zero"]


def network(kind, units=5):
    rng = np.random.default_rng(units)
    upper = np.triu(rng.normal(0, 0.6, (units, units)), 1)
    weights, thresholds = upper + upper.T, rng.normal(0, 0.4, units)
    if kind == "isolated":
        weights[1] = weights[:, 1] = thresholds[1] = 0
    if kind == "zero":
        weights, thresholds = 0 * weights, 0 * thresholds
    if kind == "dense":
        return Ising(weights, thresholds)
    return Ising(csr_array(weights * (abs(weights) > 0.15)), thresholds)


def log_weights(ising):
    spins = 2.0 * all_states(ising.units) - 1
    weights = ising.weights.toarray() if ising.is_sparse else ising.weights
    return np.einsum("ni,ij,nj->n", spins, weights, spins) / 2 - spins @ ising.thresholds


def name(method):
    return method.proposal if method.name == "metropolis" else method.name


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", PLAIN, ids=name)
def test_sweeps_keep_the_exact_distribution(kind, method):
    exact = softmax(log_weights(network(kind)))
    start = Rows.from_array(draw_bits(exact, CHAINS))
    chains = ising_sampler(network(kind), method, 1, start).start(range(CHAINS))
    for sweeps in (1, 3, 12):
        chains.advance(sweeps)
        assert bits_fit(chains.rows(), exact)


@pytest.mark.parametrize("kind", KINDS)
def test_tempering_keeps_the_exact_distribution_on_every_rung(kind):
    betas = np.array([0, 0.4, 1])
    exact = [softmax(beta * log_weights(network(kind))) for beta in betas]
    start = np.hstack([draw_bits(p, CHAINS, seed) for seed, p in enumerate(exact)]).reshape(-1, 5)
    exchange = tempered(IsingPath(network(kind)).chains, betas, 1, range(CHAINS), start)
    for sweeps in (1, 3, 12):
        exchange.advance(sweeps)
        assert all(bits_fit(exchange.ladders.rows(n), p) for n, p in enumerate(exact))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", EVERY, ids=name)
def test_chains_from_one_state_converge(kind, method):
    start = Rows.from_array(np.ones((1, 5)))
    chains = ising_sampler(network(kind), method, 2, start).start(range(1001))
    chains.advance(60)
    assert bits_fit(chains.rows(), softmax(log_weights(network(kind))))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", EVERY, ids=name)
def test_every_sampler_passes_its_audit(kind, method, monkeypatch):
    monkeypatch.setattr(audit, "TRANSITIONS", 2**15)
    # A ladder's matrix is large, and only an isolated unit needs others that are coupled.
    units = 2 if method.name == "pt" and kind != "isolated" else 4
    assert audit.audit(ising_subject(network(kind, units), method, 3))["passed"]


def test_the_audit_rejects_a_kernel_at_another_temperature(monkeypatch):
    monkeypatch.setattr(audit, "TRANSITIONS", 2**15)
    right, wrong = (
        ising_subject(network("dense", 4).at_temperature(t), Method("gibbs"), 3) for t in (1, 1.2)
    )
    assert not audit.audit(audit.Subject(right.matrix, right.log_weights, wrong.sweep))["passed"]


@pytest.mark.parametrize("temperature", [0.7, 2.5, 3])
def test_fixed_order_metropolis_is_right_on_a_ring_but_cannot_reach_every_state(temperature):
    step = np.roll(np.eye(4), 1, axis=0)
    ring = Ising(step + step.T, np.zeros(4)).at_temperature(temperature)
    analysis, exact = fixed_order_metropolis(ring), softmax(log_weights(ring))
    assert not analysis.irreducible
    for states, stationary in zip(analysis.classes, analysis.stationary, strict=True):
        np.testing.assert_allclose(stationary[states], exact[states] / exact[states].sum())
    assert fixed_order_metropolis(network("dense", 4)).ergodic


@pytest.mark.parametrize("kind", ["dense", "sparse"])
@pytest.mark.parametrize("units", [1, 3, 13])
def test_exact_log_z_is_the_sum_over_states(kind, units):
    ising = network(kind, units)
    assert ising.exact_log_z() == pytest.approx(logsumexp(log_weights(ising)), abs=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_annealing_finds_log_z_within_its_error(kind):
    ising = network(kind, 19)
    estimate = estimate_log_z(IsingPath(ising), Effort())
    assert estimate.reliable
    assert abs(estimate.value - ising.exact_log_z()) < 4 * estimate.stderr


def test_mean_field_finds_both_modes_of_a_cold_memory():
    pattern = np.random.default_rng(0).choice([-1.0, 1.0], 20)
    ising = Ising(np.outer(pattern, pattern) - np.eye(20), np.zeros(20))
    path = IsingPath(ising)
    modes = path.settle(path.probes(np.random.default_rng(0)))
    best = modes.log_masses > modes.log_masses.max() - 1e-6
    assert set((2 * modes.rows[best] - 1) @ pattern) == {-20, 20}
    assert modes.log_masses.max() == pytest.approx(ising.exact_log_z() - np.log(2))


def test_energies_of_a_long_ring_keep_the_precision_of_its_weights():
    sites = np.arange(30_001)
    step = csr_array((np.full(sites.size, 0.7), (sites, np.roll(sites, 1))))
    ising = Ising(step + step.T, np.full(sites.size, 0.1))
    chains = IsingPath(ising).chains(chain_keys(0, "test", range(3)))
    chains.advance(5)
    np.testing.assert_allclose(chains.energies, ising.energy(2 * chains.rows() - 1), rtol=2.0**-22)


def test_neighbours_may_be_stored_in_any_order():
    ising = network("sparse", 9)
    rows = [slice(*ising.weights.indptr[n : n + 2]) for n in range(9)]
    order = np.concatenate([np.arange(ising.weights.nnz)[row][::-1] for row in rows])
    parts = (ising.weights.data[order], ising.weights.indices[order], ising.weights.indptr)
    path = IsingPath(Ising(csr_array(parts, shape=(9, 9)), ising.thresholds))
    chains = path.chains(chain_keys(0, "test", range(70)))
    np.testing.assert_allclose(chains.energies, ising.energy(2 * chains.rows() - 1), atol=1e-5)


def test_results_do_not_depend_on_threads_or_on_how_sweeps_are_cut(with_threads):
    def run(cuts):
        chains = IsingPath(network("dense", 21)).chains(chain_keys(0, "test", range(200)))
        for sweeps in cuts:
            chains.advance(sweeps)
        return chains.anneal(np.linspace(1, 0.2, 5)), chains.rows()

    np.testing.assert_equal(with_threads(1, lambda: run([6])), with_threads(3, lambda: run([2, 4])))
