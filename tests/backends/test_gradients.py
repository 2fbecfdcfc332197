"""Every back end's steps, against their formulas and finite differences."""

import math

import numpy as np
import pytest
from scipy.special import logsumexp

from rbmcli.backends import hold
from rbmcli.backends.protocol import Minibatch, NegativePhase
from rbmcli.backends.step_rule import StepRule
from rbmcli.mcmc.partition import state_count
from rbmcli.training.trainers.exact import Exact
from rbmcli.units.incomplete import completed
from tests import reference
from tests.grids import brute_log_z, draw, grid_states, log_weights, model
from tests.machines import noise, parameters, random_rbm

pytestmark = pytest.mark.usefixtures("backend")

PLAIN = StepRule(rate=0.1, momentum=0.0, adam=False, l1=0.0, l2=0.0)


def learning(rbm, data, chains, **options):
    shares, held = np.full(len(data), 1 / len(data)), hold(rbm)
    minibatch = Minibatch(np.nanmean(data, axis=0), shares, chains, seed=0, **options)
    learner = held.learner(minibatch)
    return held, learner, Exact(held, learner, minibatch, None)


def slopes(rbm, data, rate=0.05, **options):
    """The gradient that an exact step follows, with the centering undone."""
    held, learner, exact = learning(rbm, data, int(state_count(rbm)), **options)
    mean, offset = np.nanmean(data, axis=0), learner.offsets()[1].copy()
    learner.learn(data[None], [PLAIN._replace(rate=rate)], exact.negative_phase(0))
    changes = zip(held.rbm().parameters, rbm.parameters, strict=True)
    pairs, visible, hidden, precision = ((new - old) / rate for new, old in changes)
    visible, hidden = visible + pairs @ offset, hidden + mean @ pairs
    return pairs + np.outer(mean, hidden) + np.outer(visible, offset), visible, hidden, precision


@pytest.mark.parametrize(("rows", "dense"), [(7, False), (1100, False), (1100, True)])
def test_a_step_is_the_centered_gradient_with_each_phase_averaged_by_its_own_count(rows, dense):
    rbm, data, model = random_rbm(131, 67, scale=0.2), noise(rows, 131), noise(12, 131, seed=1)
    data = 1 - data if dense else data
    held, learner, _ = learning(rbm, data, len(model))
    offsets = data.mean(axis=0), learner.offsets()[1].copy()
    learner.learn(data[None], [PLAIN], NegativePhase(start=model))
    gradient = reference.centered_gradient(rbm.weights, rbm.hidden.bias, data, model, *offsets)
    rounding = 2e-6 * math.sqrt(rows / 7)  # Of float32 sums over the rows.
    for new, old, slope in zip(parameters(held.rbm()), parameters(rbm), gradient, strict=True):
        assert new == pytest.approx(old + 0.1 * slope, abs=rounding)


@pytest.mark.parametrize("adam", [False, True])
def test_momentum_adam_and_penalties_follow_their_formulas(adam):
    rbm, data, model = random_rbm(70, 5, scale=0.2), noise(7, 70), noise(12, 70, seed=1)
    (held, learner, _), first, second = learning(rbm, data, len(model)), 0, 0
    for _ in range(3):
        weights, _, hidden_bias = parameters(held.rbm())
        offsets = data.mean(axis=0), learner.offsets()[1].copy()
        rule = StepRule(0.01, 0.8, adam, l1=0.02, l2=0.3)
        learner.learn(data[None], [rule], NegativePhase(start=model))
        slope = reference.centered_gradient(weights, hidden_bias, data, model, *offsets)[0]
        slope -= 0.02 * np.sign(weights) + 0.3 * weights
        first, second = 0.8 * first + 0.2 * slope, 0.999 * second + 0.001 * slope**2
        step = 0.01 * first / (np.sqrt(second) + 1e-4 if adam else 1)
        assert held.rbm().weights == pytest.approx(weights + step, abs=1e-5)


@pytest.mark.parametrize("shape", [(4, 6), (6, 3)])
def test_the_exact_gradient_of_bits_matches_finite_differences(shape):
    rbm, data = random_rbm(*shape), noise(9, shape[0])
    for part, found in enumerate(slopes(rbm, data, rate=0.1)[:3]):
        for index in np.ndindex(found.shape):
            up, down = parameters(rbm), parameters(rbm)
            up[part][index] += 1e-5
            down[part][index] -= 1e-5
            rise = reference.log_likelihood(*up, data) - reference.log_likelihood(*down, data)
            assert found[index] == pytest.approx(rise / 2e-5, abs=2e-5)


def assert_is_gradient(gradient, objective, rbm, tolerance):
    for part, values in enumerate(gradient):
        for index in np.ndindex(values.shape):
            if part < 3 or rbm.visible.precisions[index]:
                up, down = ([array.copy() for array in rbm.parameters] for _ in range(2))
                up[part][index] += 1e-5
                down[part][index] -= 1e-5
                rise = (objective(up) - objective(down)) / 2e-5
                assert values[index] == pytest.approx(rise, abs=tolerance)


@pytest.mark.parametrize("name", ["spin", "categorical", "gaussian", "mixed"])
def test_the_exact_gradient_matches_finite_differences(name):
    rbm = model(name)
    data, states = draw(model(name, scale=0.3), 9), grid_states(rbm)

    def log_likelihood(parameters):
        return log_weights(data, *parameters).mean() - brute_log_z(states, *parameters)

    assert_is_gradient(slopes(rbm, data), log_likelihood, rbm, 5e-5)


def test_labels_add_the_gradient_of_their_posterior():
    rbm, count = model("categorical"), 20_000
    row = np.array([0, 1, 0, 1, 0, 0, 0, 1.0])
    other = np.concatenate([row[:6], [1, 0]])
    data = np.tile(row, (count, 1))
    joint, plain = (slopes(rbm, data, label_weight=weight) for weight in (1, 0))

    def log_posterior(parameters):
        scores = log_weights(np.array([row, other]), *parameters)
        return scores[0] - logsumexp(scores)

    extra = [one - two for one, two in zip(joint, plain, strict=True)]
    assert_is_gradient(extra, log_posterior, rbm, 4 * 0.5 / np.sqrt(count))


def test_missing_cells_give_the_gradient_of_the_known_ones():
    rbm, count = model("categorical", scale=0.5), 20_000
    row, states = np.array([0, 1, 0, *[np.nan] * 3, 0, 1]), grid_states(model("categorical"))
    matching = states[(np.isnan(row) | (states == row)).all(axis=1)]

    def log_likelihood(parameters):
        return logsumexp(log_weights(matching, *parameters)) - brute_log_z(states, *parameters)

    def with_one_whole_row(parameters):
        whole = log_weights(states[:1], *parameters)[0] - brute_log_z(states, *parameters)
        return (count * log_likelihood(parameters) + whole) / (count + 1)

    data = np.vstack([np.tile(row, (count, 1)), states[0]])
    assert_is_gradient(slopes(rbm, data), with_one_whole_row, rbm, 2 / np.sqrt(count))
    bound, exact = (
        -completed(rbm, row[None])[1][0],
        logsumexp(log_weights(matching, *rbm.parameters)),
    )
    assert exact - 0.1 < bound <= exact
