import itertools
import math

import numpy as np
import pytest

from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.drawing import Drawing, Plan
from rbmcli.mcmc.partition import exact_log_z, quick_log_z
from rbmcli.models.rbm.sampling import rbm_sampler
from rbmcli.training.batches import Batches, Weighted
from rbmcli.training.curve import Point
from rbmcli.training.defaults import settle
from rbmcli.training.run import RbmRun
from rbmcli.training.schedule import Schedule
from rbmcli.training.trainers import TRAINERS
from tests import reference
from tests.machines import balanced_rbm, noise, parameters, trained
from tests.statistics import bits_fit, draw_bits


def log_likelihood(model, rows):
    return -model.machine.free_energy(rows).mean() - exact_log_z(model.machine)


@pytest.mark.parametrize("method", TRAINERS)
def test_training_recovers_a_planted_distribution(method):
    teacher = parameters(balanced_rbm(8, 3, scale=3))
    data = draw_bits(reference.visible_distribution(*teacher), 2000)
    model = trained(data, hidden=6, method=method, updates=1000, gibbs_steps=2)
    best = reference.log_likelihood(*teacher, data)
    mean = data.mean(axis=0)
    independent = np.log(np.where(data == 1, mean, 1 - mean)).sum(axis=1).mean()
    assert best - log_likelihood(model, data) < 0.1 * (best - independent)


def test_bars_and_stripes_comes_within_a_tenth_of_a_nat_of_its_optimum():
    bars = np.repeat(list(itertools.product([0, 1], repeat=3)), 3, axis=1).reshape(-1, 3, 3)
    images = np.unique(np.vstack([bars, bars.transpose(0, 2, 1)]).reshape(-1, 9), axis=0)
    assert log_likelihood(trained(images, method="exact"), images) > -math.log(14) - 0.1


def test_inverting_every_bit_mirrors_exact_training():
    data = draw_bits(reference.visible_distribution(*parameters(balanced_rbm(8, 3, 3))), 300)
    data[:, :3] *= data[:, 3:6]
    plain, inverted = (
        log_likelihood(trained(rows, hidden=4, method="exact", updates=1500), rows)
        for rows in (data, 1 - data)
    )
    assert plain == pytest.approx(inverted, abs=0.03)


def test_the_defaults_do_not_overfit_a_small_wide_table():
    rows, unseen = noise(400, 500), noise(400, 500, seed=1)
    rbm = trained(rows, updates=1500).machine
    log_z = quick_log_z(rbm, work=1e9, seed=0).value
    truth = 500 * (0.3 * math.log(0.3) + 0.7 * math.log(0.7))
    # Fitting the 500 means to 360 rows costs 0.7 nats by itself.
    assert -rbm.free_energy(unseen).mean() - log_z > truth - 3


def test_the_best_model_is_kept_when_later_ones_overfit():
    rows, unseen = noise(40, 30), noise(200, 30, seed=1)
    model = trained(rows, valid=unseen, hidden=10, l2=0.0, updates=2000)
    curve = [point["log_likelihood"] for point in model.history["curve"]]
    assert curve[-1] < max(curve) - 0.1
    assert log_likelihood(model, unseen) == pytest.approx(max(curve))


def test_the_default_rate_falls_for_columns_that_vary_together():
    together = 1.0 * (noise(300, 1) != noise(300, 400, seed=1) * noise(300, 400, seed=2))
    variance = np.linalg.eigvalsh(np.cov(together.T, bias=True))[-1]
    request = {"method": "pcd", "hidden": 64, "updates": 1, "valid_share": 0.0}
    plain, lowered = (
        trained(rows, **request).history["settings"]["learning_rate"]
        for rows in (noise(300, 400), together)
    )
    assert lowered == pytest.approx(plain * 6 / variance, rel=0.05)


def test_a_noisy_estimate_below_independent_units_is_never_kept():
    data = Weighted.of(Rows.from_array(noise(10, 4)))
    run = RbmRun(settle({}, 0, 10, data.layer), data, data)
    for update, (value, stderr) in enumerate([(-493, 0), (-593, 283)]):
        run.curve.record(Point(update, value, stderr, 0.0), run.trainer.rbm())
    assert run.curve.best[0].update == 0


def test_constant_columns_and_fewer_rows_than_a_batch_stay_finite():
    rows = np.array([[0, 1, 1], [0, 1, 0], [0, 1, 1]])
    best = np.log([2 / 3, 1 / 3, 2 / 3]).mean()
    assert log_likelihood(trained(rows, updates=1000), rows) == pytest.approx(best, abs=0.03)


@pytest.mark.parametrize("batch_size", [2, 3])
def test_row_weights_set_the_probabilities(batch_size):
    rows, weights = np.array([[0, 0], [1, 1], [0, 1], [1, 0]]), np.array([6.0, 3, 1, 0])
    rbm = trained(
        rows, weights=weights, method="exact", batch_size=batch_size, updates=3000
    ).machine
    found = np.exp(-rbm.free_energy(rows) - exact_log_z(rbm))
    assert found == pytest.approx(weights / 10, abs=0.02)


def test_a_sparsity_target_sets_the_hidden_activity():
    rows = noise(200, 20)
    rbm = trained(rows, hidden=8, sparsity=0.1, updates=1000).machine
    assert rbm.hidden_means(rows).mean(axis=0) == pytest.approx(0.1, abs=0.03)


def clusters():
    rng = np.random.default_rng(0)
    return 1.0 * ((rng.random((300, 1)) < 0.25) ^ (rng.random((300, 10)) < 0.02))


def test_the_stored_ladder_samples_the_model_exactly_and_yields_its_log_z():
    data = Weighted.of(Rows.from_array(clusters()))
    run = RbmRun(
        settle({"hidden": 8, "method": "ptt", "updates": 600}, 0, 300, data.layer), data, None
    )
    while run.progress < 1:
        run.step()
    rbm, estimate = run.result(), run.trainer.log_z()
    assert len(rbm.ladder) > 1
    assert not rbm.ladder[0].weights.any()
    assert abs(estimate.value - exact_log_z(rbm)) < 4 * estimate.stderr < 0.5
    rows = np.vstack(list(Drawing(rbm_sampler(rbm, Method(), 0), Plan(4000, 100, 4000, 1))))
    assert bits_fit(rows, reference.visible_distribution(*parameters(rbm)))


@pytest.mark.parametrize("method", TRAINERS)
def test_weights_do_not_depend_on_threads(method, with_threads):
    hidden = 4 if method == "exact" else 70
    request = {"hidden": hidden, "method": method, "updates": 20, "batch_size": 25, "chains": 11}
    one, two = (with_threads(n, lambda: trained(noise(90, 200), **request)) for n in (1, 2))
    for first, second in zip(parameters(one.machine), parameters(two.machine), strict=True):
        assert np.array_equal(first, second)


def test_each_epoch_visits_every_row_once():
    batches = Batches(Weighted.of(Rows.from_array(np.eye(10))), size=4, seed=0)
    seen = np.vstack([batches.take(update) for update in range(5)])
    assert seen[:10].sum(axis=0).tolist() == seen[10:].sum(axis=0).tolist() == [1] * 10


def test_the_rate_decays_by_whichever_limit_is_nearer():
    schedule = Schedule(first=100, last=300, seconds=10, share_of_time=0.25)
    assert [schedule.decayed("linear", update) for update in (100, 200, 300)] == [0.75, 0.5, 0]
