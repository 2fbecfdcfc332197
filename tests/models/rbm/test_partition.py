from dataclasses import replace

import numpy as np
import pytest

from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort, LogZ
from rbmcli.mcmc import survey
from rbmcli.mcmc.partition import exact_log_z, find_log_z
from rbmcli.units.rbm import RBM
from tests import reference
from tests.machines import balanced_rbm, parameters, random_rbm


@pytest.mark.parametrize("shape", [(1, 1), (7, 3), (3, 7), (12, 11)])
@pytest.mark.parametrize("scale", [0, 1, 100])
def test_exact_log_z_matches_brute_force(shape, scale):
    rbm = random_rbm(*shape, scale)
    assert exact_log_z(rbm) == pytest.approx(reference.log_z(*parameters(rbm)), rel=1e-10)


def test_exact_log_z_with_weights_of_plus_and_minus_100():
    rbm = RBM.binary(*(100 * np.sign(part) for part in parameters(random_rbm(9, 6))))
    assert exact_log_z(rbm) == pytest.approx(reference.log_z(*parameters(rbm)), rel=1e-10)


def test_probabilities_sum_to_one():
    rbm = random_rbm(6, 40)
    log_p = -rbm.free_energy(reference.all_states(6)) - exact_log_z(rbm)
    assert np.exp(log_p).sum() == pytest.approx(1)


def test_a_large_model_is_refused_by_the_exact_method():
    with pytest.raises(RbmError, match="too large to enumerate"):
        exact_log_z(random_rbm(60, 50))


def test_three_standard_errors_hold_the_exact_value():
    """The benchmark of modes has many more models, and trained ones."""
    scores = []
    for seed in range(20):
        make = balanced_rbm if seed % 2 else random_rbm
        rbm = make(10 + 4 * seed, 4 + seed % 9, scale=0.2 + 0.2 * (seed % 5), seed=seed)
        estimate = find_log_z(rbm, Effort("ais", seed=seed))
        assert estimate.stderr <= 0.05
        scores.append((estimate.value - exact_log_z(rbm)) / estimate.stderr)
    assert np.mean(np.abs(scores) < 3) >= 0.95
    # Nor are the errors padded: 20 normal scores have a spread of 1 ± 0.16.
    assert np.std(scores) > 0.65


def with_needle(rbm, log_share):
    """Add a hidden unit that fires for one row alone, and gives it e^log_share times the old Z."""
    row = np.arange(rbm.units) % 2.0
    column = 40 * (2 * row - 1)
    lift = exact_log_z(rbm) + log_share + rbm.free_energy(row[None])[0]
    biases = np.append(rbm.hidden.bias, lift - row @ column)
    return RBM.binary(np.column_stack([rbm.weights, column]), rbm.visible.bias, biases)


@pytest.fixture
def _no_mixture(monkeypatch):
    """As for a model too wide for it. The checks must then catch what the plain path misses."""
    monkeypatch.setattr(survey, "MOST_UNITS", 0)


@pytest.mark.parametrize("log_share", [-4.5, -2, 0, 3, 20])
def test_a_mode_that_no_plain_chain_finds_is_measured_from_the_mixture(log_share):
    rbm = with_needle(random_rbm(60, 5, scale=0.1), log_share)
    estimate = find_log_z(rbm, Effort("ais", max_steps=3000))
    assert estimate.reliable
    assert abs(estimate.value - exact_log_z(rbm)) < 4 * estimate.stderr


@pytest.mark.usefixtures("_no_mixture")
@pytest.mark.parametrize("log_share", [0, 3, 20])
def test_a_mode_that_annealing_cannot_find_makes_it_unreliable(log_share):
    rbm = with_needle(random_rbm(60, 5, scale=0.1), log_share)
    estimate = find_log_z(rbm, Effort("ais", max_steps=3000))
    assert estimate.value < exact_log_z(rbm) - 0.5
    assert "differ" in estimate.doubt


@pytest.mark.usefixtures("_no_mixture")
@pytest.mark.parametrize("log_share", [-2, -3, -4.5])
def test_a_light_mode_worth_many_standard_errors_makes_it_unreliable(log_share):
    rbm = with_needle(random_rbm(60, 5, scale=0.1), log_share)
    estimate = find_log_z(rbm, Effort("ais", max_steps=3000))
    assert estimate.value < exact_log_z(rbm) - 4 * estimate.stderr
    assert "misses a mode" in estimate.doubt


def test_a_hidden_mode_of_no_weight_raises_no_doubt():
    rbm = with_needle(random_rbm(60, 5, scale=0.1), -12)
    assert find_log_z(rbm, Effort("ais", max_steps=3000)).reliable


def test_too_short_a_schedule_is_unreliable():
    assert not find_log_z(balanced_rbm(200, 10), Effort("ais", max_steps=3)).reliable


def first_order_rbm(seed):
    """One strong hidden unit makes a first-order transition, which few chains cross in time."""
    rng = np.random.default_rng(seed)
    weights = 0.3 * rng.normal(size=(48, 12))
    biases = -weights.sum(axis=0) / 2
    weights[:, 0] = 6 * rng.choice([-1, 1], 48) * (np.arange(48) < 24)
    off, on = (
        exact_log_z(RBM.binary(weights[:, 1:], state * weights[:, 0], biases[1:]))
        for state in (0, 1)
    )
    biases[0] = off - on + rng.uniform(-3, 3)
    return RBM.binary(weights, np.zeros(48), biases)


@pytest.mark.usefixtures("_no_mixture")
@pytest.mark.parametrize(("seed", "is_measured"), [(0, False), (9, True)])
def test_a_first_order_transition_is_measured_or_doubted(seed, is_measured):
    rbm = first_order_rbm(seed)
    estimate = find_log_z(rbm, Effort("ais", max_steps=4000))
    assert estimate.reliable == is_measured
    assert (abs(estimate.value - exact_log_z(rbm)) < 4 * estimate.stderr) == is_measured


def test_a_finer_precision_is_met_and_the_default_repeats():
    rbm = balanced_rbm(40, 8)
    rough, fine = (find_log_z(rbm, Effort("ais", precision)) for precision in (0.05, 0.01))
    assert fine.stderr <= 0.01 < rough.stderr
    assert find_log_z(rbm, Effort("ais")) == rough


def test_a_stored_value_is_used_until_the_weights_change():
    rbm = replace(random_rbm(5, 3), log_z=LogZ("ais", 123.0, 0.01))
    assert find_log_z(rbm, Effort()).value == 123
    assert find_log_z(rbm, Effort("exact")).value == exact_log_z(rbm)
    assert find_log_z(rbm, Effort(precision=0.001)).value == exact_log_z(rbm)
    assert rbm.at_temperature(2).log_z is None
