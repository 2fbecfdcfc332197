"""Posteriors and conditional samples, against sums over every state."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logsumexp

from rbmcli.data.rows import Batch
from rbmcli.mcmc.chains import Method
from rbmcli.models.rbm.conditional import conditional, with_given
from rbmcli.models.rbm.inference.gaps import Averaging
from rbmcli.models.rbm.inference.labels import label_posterior, labelled_free_energy
from rbmcli.models.rbm.inference.rows import Inference
from rbmcli.models.rbm.measures import LabelledMeasures
from rbmcli.models.rbm.sampling import rbm_sampler
from rbmcli.units.binary import Binary
from rbmcli.units.categorical import Categorical
from rbmcli.units.gaussian import Gaussian
from rbmcli.units.layer import Layer
from tests.grids import distribution, draw, log_weights, model
from tests.machines import typed_rbm
from tests.statistics import fits

MIXED = model("mixed")  # a spin, a number, a bit and a label of three classes
ROWS = draw(MIXED, 6)
NAN = np.nan


def posterior(rbm, row):
    """The states that agree with the row's known cells, and their probabilities."""
    states, p = distribution(rbm)
    agree = (np.isclose(states, row) | np.isnan(row)).all(axis=1)
    return states[agree], p[agree] / p[agree].sum()


def without(rows, *units):
    rows = np.array(rows)
    rows[..., list(units)] = NAN
    return rows


def exact_means(rows):
    pairs = [posterior(MIXED, row) for row in rows]
    visible = [p @ states for states, p in pairs]
    hidden = [p @ expit(states @ MIXED.weights + MIXED.hidden.bias) for states, p in pairs]
    return np.array(visible), np.array(hidden)


@pytest.mark.parametrize("rows", [ROWS, without(ROWS, 3, 4, 5)])
def test_labels_and_features_are_exact_and_never_read_the_label(rows):
    visible, hidden = exact_means(without(ROWS, 3, 4, 5))
    machine = Inference(MIXED, True, Averaging())
    assert label_posterior(MIXED, rows) == pytest.approx(visible[:, 3:])
    assert machine.label_probabilities(Batch(0, rows)) == pytest.approx(visible[:, 3:])
    assert machine.features(Batch(0, rows)) == pytest.approx(hidden)


def test_a_missing_label_is_summed_out():
    rows = np.vstack([ROWS[:3], without(ROWS[3:], 3, 4, 5)])
    expected = [logsumexp(log_weights(posterior(MIXED, row)[0], *MIXED.parameters)) for row in rows]
    assert -labelled_free_energy(MIXED, rows) == pytest.approx(expected)
    fit = LabelledMeasures(MIXED)
    fit.add(rows)
    # With zero biases each bit has odds of 1/2, and each of the three known labels 1/3.
    normal = -(ROWS[:, 1] ** 2).mean() / 2 - np.log(7 * np.sqrt(2 * np.pi))
    independent = normal - np.log(4) - np.log(3) / 2
    assert fit.independent_log_likelihood(np.zeros(6)) == pytest.approx(independent)


@pytest.mark.parametrize("gaps", [(0,), (1,), (0, 2), (2, 3, 4, 5), range(6)])
def test_means_across_gaps_converge_to_the_posterior(gaps, backend):
    rows, chains = without(ROWS[:2], *gaps), 4000
    machine = Inference(MIXED, False, Averaging(chains=chains))
    visible, hidden = exact_means(rows)
    # Five standard errors, if each chain were worth one draw of variance 1.
    bound = 5 / np.sqrt(chains)
    assert machine.completion(Batch(0, rows)) == pytest.approx(visible, abs=bound)
    assert machine.features(Batch(0, rows)) == pytest.approx(hidden, abs=bound / 2)


def test_filled_rows_do_not_depend_on_batches_or_threads(with_threads):
    rows = draw(MIXED, 300).astype(np.float32)
    rows[::2, 0] = rows[::3, 1] = rows[::5, 3:] = NAN
    machine = Inference(MIXED, True, Averaging(steps=10))
    whole = with_threads(1, lambda: machine.completion(Batch(0, rows)))
    parts = with_threads(
        3, lambda: [machine.completion(Batch(n, rows[n : n + 7])) for n in range(0, 300, 7)]
    )
    assert np.array_equal(whole, np.vstack(parts))
    assert not np.isnan(whole).any()
    assert np.array_equal(whole[~np.isnan(rows)], rows[~np.isnan(rows)])


def random_rbm(*blocks):
    layer, rng = Layer(blocks), np.random.default_rng(2)
    parts = (rng.normal(size=shape) for shape in [(layer.size, 3), layer.size, 3])
    return typed_rbm(*parts, layer, np.zeros(layer.size))


@pytest.mark.parametrize("name", ["gibbs", "metropolis", "pt", "ptt"])
def test_every_sampler_draws_from_the_conditional(name, backend):
    rbm = random_rbm(Binary(4), Categorical(3, 3))
    rungs = (rbm.with_parameters(*(k * part for part in rbm.parameters)) for k in (0, 0.5))
    rbm = replace(rbm, ladder=tuple(rungs))
    given = np.array([NAN, 1, NAN, NAN, 0, 0, 1])
    sampler = with_given(rbm_sampler(conditional(rbm, given), Method(name), 0), given)
    chains = sampler.start(range(2000))
    chains.advance(60)
    states, p = posterior(rbm, given)
    matches = (chains.rows()[:, None] == states).all(axis=2)
    assert matches.any(axis=1).all()
    assert fits(matches.argmax(axis=1), p)


def test_giving_a_number_changes_the_free_energy_by_a_constant():
    rbm = random_rbm(Gaussian(3, (1.0, 2.0, 3.0), (4.0, 5.0, 6.0)))
    rows = np.random.default_rng(0).normal(size=(5, 3))
    rows[:, 1] = 0.7
    rest = conditional(rbm, np.array([NAN, 0.7, NAN]))
    assert np.ptp(rest.free_energy(rows[:, ::2]) - rbm.free_energy(rows)) < 1e-12
