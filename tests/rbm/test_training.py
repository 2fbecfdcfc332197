from dataclasses import replace

import numpy as np
import pytest

from rbmcli.core.rows import Rows
from rbmcli.kernels.gradient import Rule
from rbmcli.rbm.training.batches import Batches
from rbmcli.rbm.training.learner import Learner
from rbmcli.rbm.training.settings import Settings
from rbmcli.rbm.training.trainer import train
from tests import reference
from tests.models import balanced_rbm, parameters, random_rbm
from tests.statistics import draw_bits


def test_a_step_is_the_centered_gradient_with_each_phase_averaged_by_its_own_count():
    rng = np.random.default_rng(0)
    rbm = replace(random_rbm(131, 67, scale=0.2), base_bias=np.zeros(131))
    data, model = (1.0 * (rng.random((rows, 131)) < 0.3) for rows in (7, 12))
    learner = Learner(rbm, data.mean(axis=0), 7, 12, seed=0)
    learner.data_rows[:], learner.model_rows[:] = data, model
    learner.observe(0, fresh=True)
    learner.step(Rule(rate=0.1, l2=0.0))
    offsets = data.mean(axis=0), learner.centering.hidden_offset[:67]
    gradient = reference.centered_gradient(rbm.weights, rbm.hidden_bias, data, model, *offsets)
    for new, old, slope in zip(parameters(learner.rbm()), parameters(rbm), gradient, strict=True):
        assert new == pytest.approx(old + 0.1 * slope, abs=2e-6)
    transposed = learner.model.to_visible.transpose(1, 0, 2).reshape(128, -1)
    assert np.array_equal(transposed[:67, :131], learner.rbm().weights.T)


@pytest.mark.parametrize("method", ["cd", "pcd"])
def test_training_recovers_a_planted_distribution(method):
    teacher = parameters(balanced_rbm(8, 3, scale=3))
    data = draw_bits(reference.visible_distribution(*teacher), 2000)
    rbm = train(Rows.from_array(data), Settings(0, hidden=6, method=method, updates=3000))
    best = reference.log_likelihood(*teacher, data)
    mean = data.mean(axis=0)
    independent = np.log(np.where(data == 1, mean, 1 - mean)).sum(axis=1).mean()
    assert best - reference.log_likelihood(*parameters(rbm), data) < 0.1 * (best - independent)


@pytest.mark.parametrize("method", ["cd", "pcd"])
def test_weights_do_not_depend_on_threads(method, with_threads):
    rows = Rows.from_array(np.random.default_rng(0).random((90, 200)) < 0.3)
    settings = Settings(4, hidden=70, method=method, updates=20, batch_size=25, chains=11)
    one, two = (with_threads(n, lambda: train(rows, settings)) for n in (1, 2))
    for first, second in zip(parameters(one), parameters(two), strict=True):
        assert np.array_equal(first, second)


def test_each_epoch_visits_every_row_once():
    batches = Batches(Rows.from_array(np.eye(10)), size=4, seed=0)
    seen = np.vstack([batches.take(update) for update in range(5)])
    assert seen[:10].sum(axis=0).tolist() == seen[10:].sum(axis=0).tolist() == [1] * 10
