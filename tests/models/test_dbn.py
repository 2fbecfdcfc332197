from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import expit, logsumexp
from scipy.stats import kstest

from rbmcli.data.rows import Batch
from rbmcli.mcmc.chains import Method
from rbmcli.models.dbn import updown
from rbmcli.models.dbn.inference import bound_terms
from rbmcli.models.dbn.network import DBN, Link
from rbmcli.models.rbm.sampling import rbm_sampler
from rbmcli.units.binary import Binary
from rbmcli.units.categorical import Categorical
from rbmcli.units.gaussian import Gaussian
from rbmcli.units.layer import Layer
from rbmcli.units.spin import Spin
from tests.machines import typed_rbm
from tests.statistics import fits

LABELS = np.eye(2)


def states(units):
    return np.array(list(product([0.0, 1.0], repeat=units)))


def log_bits(bits, field):
    return (bits * field - np.logaddexp(0, field)).sum(axis=-1)


def log_q(link, below, above):
    return log_bits(above, below @ link.recognition_weights + link.recognition_bias)


def log_p(link, below, above):
    return log_bits(below, above @ link.generative_weights.T + link.generative_bias)


def top_log_weight(top, features, labels):
    rows, hidden = np.hstack([features, labels]), states(top.hidden_units)
    energies = (rows @ top.weights + top.hidden.bias) @ hidden.T
    return logsumexp(energies, axis=1) + rows @ top.visible.bias


@pytest.fixture(scope="module")
def dbn():
    normal = np.random.default_rng(0).normal
    links = tuple(
        Link(*(normal(size=s) for s in [(low, up), up, (low, up), low]), Layer.binary(low))
        for low, up in [(3, 4), (4, 2)]
    )
    layer = Layer((Binary(2), Categorical(2, 2)))
    return DBN(links, typed_rbm(normal(size=(4, 3)), normal(size=4), normal(size=3), layer), 2)


@pytest.fixture(scope="module")
def exact(dbn):
    """log p and log q over [row, label, first layer, second layer], and the top's log Z."""
    v, first, second = states(3)[:, None, None, None], states(4)[:, None], states(2)
    top = np.array([top_log_weight(dbn.top, second, np.tile(y, (4, 1))) for y in LABELS])
    low, high = dbn.links
    p = log_p(low, v, first) + log_p(high, first, second) + top[:, None] - logsumexp(top)
    return p, log_q(low, v, first) + log_q(high, first, second), logsumexp(top)


@pytest.mark.parametrize("label", [1, None])
def test_bound_matches_enumeration_and_lies_below_the_likelihood(dbn, exact, label):
    p, q, log_z = exact
    p, q = (logsumexp(p, axis=1) if label is None else p[:, label]), q[:, 0]
    bound = (np.exp(q) * (p - q)).sum(axis=(1, 2))
    variance = (np.exp(q) * (p - q) ** 2).sum(axis=(1, 2)) - bound**2
    labels = np.full((8, 2), np.nan if label is None else LABELS[label])
    rows = np.tile(np.hstack([states(3), labels]), (200, 1))
    found = bound_terms(dbn, Batch(0, rows), 1, draws=20).reshape(200, 8).mean(axis=0) - log_z
    assert (abs(found - bound) < 5 * np.sqrt(variance / 4000)).all()
    assert (found < logsumexp(p, axis=(1, 2))).all()


def test_a_rows_bound_does_not_depend_on_its_batch(dbn):
    rows = np.hstack([states(3), np.tile(LABELS, (4, 1))])
    whole = bound_terms(dbn, Batch(0, rows), 1)
    assert np.array_equal(bound_terms(dbn, Batch(5, rows[5:]), 1), whole[5:])


def test_samples_follow_the_exact_distribution(dbn, exact):
    top = rbm_sampler(dbn.top, Method("gibbs", "single", 3), 2)
    chains = dbn.descending(top, 2).start(range(10_000))
    chains.advance(50)
    numbers = (chains.rows() @ [8, 4, 2, 0, 1]).astype(int)
    assert fits(numbers, np.exp(exact[0]).sum(axis=(2, 3)).ravel())


def test_typed_units_are_drawn_from_their_fields():
    layer = Layer((Spin(1), Categorical(3, 3), Gaussian(1, (1.0,), (4.0,))))
    fields = np.tile([np.arctanh(0.4), *np.log([0.2, 0.5, 0.3]), 4 * 1.5], (10_000, 1))
    rows = layer.draw(fields, np.random.default_rng(0).random(fields.shape))
    numbers = (rows[:, :4] @ [1.5, 0, 1, 2] + 1.5).astype(int)
    assert fits(numbers, np.outer([0.3, 0.7], [0.2, 0.5, 0.3]).ravel())
    assert kstest(rows[:, 4], "norm", (1.5, 0.5)).pvalue > 1e-6


def check_gradient(found, link, side, objective):
    for part, name in zip(found, [f"{side}_weights", f"{side}_bias"], strict=True):
        value = getattr(link, name)
        steps = 1e-5 * np.eye(value.size).reshape(-1, *value.shape)
        ends = [[objective(replace(link, **{name: value + s})) for s in (d, -d)] for d in steps]
        np.testing.assert_allclose(part.ravel(), np.array(ends) @ [1, -1] / 2e-5, atol=1e-8)


def test_wake_and_sleep_gradients_match_finite_differences(dbn):
    link, pair = dbn.links[0], (states(3), states(4)[3:11])
    down, up = updown.generative_gradient(link, *pair), updown.recognition_gradient(link, *pair)
    check_gradient(down, link, "generative", lambda moved: log_p(moved, *pair).mean())
    check_gradient(up, link, "recognition", lambda moved: log_q(moved, *pair).mean())


@pytest.mark.parametrize("at", [0, 1])
def test_label_gradient_matches_finite_differences_and_skips_unlabelled_rows(dbn, at):
    labels = np.tile(LABELS, (4, 1))
    labels[2] = np.nan

    def objective(moved):
        means = states(3)
        for link in (*dbn.links[:at], moved, *dbn.links[at + 1 :]):
            means = expit(means @ link.recognition_weights + link.recognition_bias)
        scores = np.array([top_log_weight(dbn.top, means, np.tile(y, (8, 1))) for y in LABELS])
        return np.nansum(labels.T * (scores - logsumexp(scores, axis=0))) / 8

    found = updown.label_gradients(dbn.links, dbn.top, states(3), labels)[at]
    check_gradient(found, dbn.links[at], "recognition", objective)
