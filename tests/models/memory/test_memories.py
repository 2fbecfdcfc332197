"""Every rule and kind of network, against energies written straight from their definitions."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax

from rbmcli.core.errors import RbmError
from rbmcli.models.memory.learning import learn_memory
from rbmcli.models.memory.network import Dynamics
from rbmcli.models.memory.recall import recall
from rbmcli.models.memory.rules import RULES
from rbmcli.models.pairwise.ising import Ising
from tests.reference import all_states
from tests.statistics import bits_fit

KINDS = (*RULES, "dense problem", "sparse problem")


def spins(seed, *shape):
    return np.random.default_rng(seed).choice([-1, 1], shape)


def network_of(kind, seed, count, units):
    """Thresholds are multiples of 1/N, as are the problems' weights, so ties are common."""
    random = np.random.default_rng(seed)
    thresholds = random.integers(-2, 3, units) / units
    if kind in RULES:
        return learn_memory(spins(seed, count, units), kind, thresholds=thresholds)
    upper = np.triu(random.integers(-2, 3, (units, units)), 1) / units
    weights = upper + upper.T
    return Ising(csr_array(weights) if kind == "sparse problem" else weights, thresholds)


def energy(network, states):
    states = np.asarray(states, float)
    linear = states @ network.thresholds
    if hasattr(network, "weights"):
        return linear - (states @ network.weights * states).sum(axis=1) / 2
    overlaps, units = states @ network.memories.patterns.T, network.units
    if network.memories.rule == "exponential":
        return linear - logsumexp(network.beta * overlaps, axis=1) / network.beta
    return linear - units / network.degree * ((overlaps / units) ** network.degree).sum(axis=1)


def gains(network, state):
    """How far the energy would fall if each unit alone flipped."""
    return energy(network, [state]) - energy(network, state * (1 - 2 * np.eye(len(state))))


def test_storkey_follows_its_definition():
    patterns, weights = spins(1, 4, 7), np.zeros((7, 7))
    for x in patterns:
        old = weights.copy()
        for i, j in itertools.permutations(range(7), 2):
            others = [k for k in range(7) if k not in (i, j)]
            h_ij, h_ji = old[i, others] @ x[others], old[j, others] @ x[others]
            weights[i, j] += (x[i] * x[j] - x[i] * h_ji - h_ij * x[j]) / 7
    np.testing.assert_allclose(learn_memory(patterns, "storkey").weights, weights, atol=1e-14)


@pytest.mark.parametrize(("margin", "count"), [(0, 40), (1, 15), (2, 5)])
def test_the_perceptron_reaches_its_margin(margin, count):
    patterns = spins(2, count, 50)
    weights = learn_memory(patterns, "perceptron", margin=margin).weights
    assert (patterns * (patterns @ weights) > margin * np.linalg.norm(weights, axis=0)).all()


def test_a_margin_out_of_reach_gives_a_warning(caplog):
    learn_memory(spins(3, 6, 9), "perceptron", margin=50)
    assert "did not reach a margin of 50" in caplog.text


@pytest.mark.parametrize("kind", KINDS)
@settings(derandomize=True, deadline=None, max_examples=12, database=None)
@given(st.integers(0, 2**32), st.integers(1, 16), st.integers(1, 4))
def test_no_update_raises_the_energy_and_converged_is_a_fixed_point(kind, seed, units, count):
    network, probes = network_of(kind, seed, count, units), spins(seed + 1, units, units)
    # Clamping all but one unit of each probe shows single updates.
    single = recall(network, probes, Dynamics(), seed, clamped=~np.eye(units, dtype=bool))
    falls = energy(network, probes) - energy(network, single.state)
    assert (falls[single.sweeps > 0] > 1e-13).all()
    result = recall(network, probes, Dynamics(), seed, trace=True)
    assert (result.status == "converged").all()
    np.testing.assert_allclose(result.energy, energy(network, result.state), atol=1e-10)
    for state, sweeps, trace in zip(result.state, result.sweeps, result.trace, strict=True):
        assert len(trace) == sweeps + 1
        assert (np.diff(trace) < 1e-12).all()
        assert gains(network, state).max() < 1e-8


@pytest.mark.parametrize("update", ["async", "sync"])
@pytest.mark.parametrize(
    ("rule", "parameters"),
    [("polynomial", {"degree": degree}) for degree in (2, 3, 6)]
    + [("exponential", {"beta": beta}) for beta in (0.01, 1, 100)],
)
def test_a_dense_sweep_equals_descent_on_the_energy(rule, parameters, update):
    thresholds = np.random.default_rng(4).normal(0, 0.01, 131)
    memory = learn_memory(spins(5, 40, 131), rule, thresholds=thresholds, **parameters)
    probe = spins(6, 131)
    state = probe.copy()
    for unit in range(131):
        seen = state if update == "async" else probe
        flipped = seen * np.where(np.arange(131) == unit, -1, 1)
        if np.diff(energy(memory, [seen, flipped])) < 0:
            state[unit] *= -1
    assert (state != probe).sum() > 16
    result = recall(memory, [probe], Dynamics(update, "fixed", 1))
    np.testing.assert_array_equal(result.state[0], state)


@pytest.mark.parametrize("rule", ["polynomial", "exponential"])
def test_a_tied_unit_of_a_dense_memory_keeps_its_state(rule):
    patterns = np.repeat(spins(7, 5, 40), 2, axis=0)
    patterns[::2, 0] *= -1
    memory = learn_memory(patterns, rule)
    assert memory.stable_patterns().all()
    assert not recall(memory, patterns, Dynamics()).sweeps.any()


def test_the_exponential_memory_holds_far_more_patterns_than_units():
    patterns = spins(8, 3000, 100)
    memory = learn_memory(patterns, "exponential")
    assert memory.stable_patterns().all()
    probes = patterns[:100] * np.where(np.arange(100) < 10, -1, 1)
    np.testing.assert_array_equal(recall(memory, probes, Dynamics()).state, patterns[:100])


@pytest.mark.parametrize("kind", KINDS)
def test_a_temperature_gives_the_boltzmann_distribution(kind):
    network, states = network_of(kind, 9, 2, 5), 2 * all_states(5) - 1
    dynamics = Dynamics(max_sweeps=40, temperature=1.5)
    result = recall(network, np.ones((6000, 5)), dynamics, 1)
    assert bits_fit(result.state > 0, softmax(-energy(network, states) / 1.5))
    assert not bits_fit(result.state > 0, softmax(-energy(network, states) / 0.75))
    assert (result.sweeps == 40).all()


@pytest.mark.parametrize("temperature", [0, 0.7])
@pytest.mark.parametrize("kind", ["hebb", "storkey", "exponential", "sparse problem"])
def test_threads_batches_and_tracing_change_nothing(kind, temperature, with_threads):
    network, probes = network_of(kind, 10, 9, 70), spins(11, 30, 70)
    dynamics = Dynamics(max_sweeps=4, temperature=temperature)
    whole = with_threads(1, lambda: recall(network, probes, dynamics, 3))
    part = with_threads(
        2, lambda: recall(network, probes[9:], dynamics, 3, first_row=9, trace=True)
    )
    np.testing.assert_array_equal(part.state, whole.state[9:])
    assert [trace[-1] for trace in part.trace] == pytest.approx(whole.energy[9:])


@pytest.mark.parametrize("rule", RULES)
def test_unknown_bits_are_inferred_whatever_stands_in_for_them(rule):
    patterns, unknown = spins(12, 3, 90), np.tile(np.arange(90) < 60, (3, 1))
    probes = np.where(unknown, -patterns, patterns)
    result = recall(learn_memory(patterns, rule), probes, Dynamics(), unknown=unknown)
    np.testing.assert_array_equal(result.state, patterns)


def test_one_known_spin_decides_a_whole_chain():
    chain = Ising(csr_array(np.eye(30, k=1) + np.eye(30, k=-1)), np.zeros(30))
    result = recall(chain, np.ones((1, 30)), Dynamics(), unknown=np.arange(30)[None] > 0)
    assert (result.state == 1).all()


@pytest.mark.parametrize(
    ("rule", "parameters", "cause"),
    [
        ("oja", {}, "exponential"),
        ("hebb", {"beta": 1}, "belongs to"),
        ("polynomial", {"degree": 1}, "degree"),
        ("exponential", {"beta": np.nan}, "beta"),
        ("perceptron", {"margin": -1}, "margin"),
    ],
)
def test_bad_settings_are_refused(rule, parameters, cause):
    with pytest.raises(RbmError, match=cause):
        learn_memory([[1, -1]], rule, **parameters)
