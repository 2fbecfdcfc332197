"""Every type of unit, alone and mixed, against brute force on a grid of states."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp

from rbmcli.backends.cpu.learning.learner import Learner
from rbmcli.backends.cpu.learning.optimisers import Rule
from rbmcli.core.log_z import Effort
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.enumeration import exact_log_z, state_count
from rbmcli.models.rbm.measures import Measures
from rbmcli.models.rbm.partition import find_log_z
from rbmcli.models.rbm.sampling import rbm_sampler
from rbmcli.models.rbm.single_changes import SingleChanges
from rbmcli.training.batches import Weighted
from rbmcli.training.run import TRAINERS, Run
from rbmcli.training.settings import Request, settle
from rbmcli.training.trainers.base import Exact
from rbmcli.units.binary import Binary
from rbmcli.units.categorical import Categorical
from rbmcli.units.gaussian import Gaussian
from rbmcli.units.incomplete import completed
from rbmcli.units.layer import Layer
from rbmcli.units.rbm import RBM
from rbmcli.units.spin import Spin
from tests.reference import all_states
from tests.statistics import fits

STEP, SCALE = 0.02, 7.0
GRID = np.arange(-12, 12, STEP) + STEP / 2
GAUSSIAN = Gaussian(1, (SCALE,), (2.0,))
LAYERS = {
    "spin": (Spin(3),),
    "categorical": (Categorical(6, 3), Categorical(2, 2)),
    "wide": (Binary(1), Categorical(67, 67), Spin(1)),
    "gaussian": (GAUSSIAN,),
    "mixed": (Spin(1), GAUSSIAN, Binary(1), Categorical(3, 3)),
}
VALUES = {
    "binary": lambda _: [[0], [1]],
    "spin": lambda _: [[-1], [1]],
    "categorical": lambda block: np.eye(block.categories),
    "gaussian": lambda _: GRID[:, None],
}


def model(name, hidden=3, scale=0.8):
    layer, rng = Layer(LAYERS[name]), np.random.default_rng(1)
    shapes = [(layer.size, hidden), layer.size, hidden]
    return RBM(*(rng.normal(0, scale, shape) for shape in shapes), layer, np.zeros(layer.size))


def grid_states(rbm):
    columns = [VALUES[b.name](b) for b in rbm.visible.blocks for _ in range(b.size // b.width)]
    return np.array([np.concatenate(row) for row in itertools.product(*columns)], float)


def log_weights(rows, weights, visible_bias, hidden_bias, precisions):
    hidden = all_states(len(hidden_bias))
    joint = rows @ weights @ hidden.T + hidden @ hidden_bias
    return logsumexp(joint, axis=1) + rows @ visible_bias - rows**2 @ precisions / 2


def brute_log_z(states, *parameters):
    cell = np.log(STEP * SCALE) if parameters[3].any() else 0
    return logsumexp(log_weights(states, *parameters)) + cell


def distribution(rbm):
    states = grid_states(rbm)
    log_p = log_weights(states, *rbm.parameters)
    return states, np.exp(log_p - logsumexp(log_p))


def draw(rbm, count):
    states, p = distribution(rbm)
    return states[np.random.default_rng(0).choice(len(p), count, p=p)]


def rows_fit(rows, rbm):
    """Gaussian values are pooled in bins one unit wide."""
    states, p = distribution(rbm)
    _, bins = np.unique(np.floor(np.vstack([states, rows])), axis=0, return_inverse=True)
    return fits(bins[len(p) :], np.bincount(bins[: len(p)], p, bins.max() + 1))


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize("hidden", [3, 9])
def test_exact_log_z_and_densities_that_sum_to_one(name, hidden):
    rbm = model(name, hidden, scale=0.5)
    states, log_z = grid_states(rbm), exact_log_z(rbm)
    assert log_z == pytest.approx(brute_log_z(states, *rbm.parameters), rel=1e-9)
    cell = STEP * SCALE if rbm.visible.precisions.any() else 1
    assert np.exp(-rbm.free_energy(states) - log_z).sum() * cell == pytest.approx(1)


@pytest.mark.parametrize("name", LAYERS)
def test_ais_holds_the_exact_value(name):
    estimate = find_log_z(model(name), Effort("ais"))
    assert abs(estimate.value - exact_log_z(model(name))) < 4 * estimate.stderr


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize(("sampler", "temperature"), [("gibbs", 1), ("gibbs", 2), ("pt", 1)])
def test_the_exact_distribution_is_kept_and_reached(name, sampler, temperature):
    rbm, count = model(name).at_temperature(temperature), 8000
    start = Rows.from_array(draw(rbm, count))
    if sampler == "gibbs":
        chains = rbm_sampler(rbm, Method(sampler), 0, start).start(range(count))
        for sweeps in (1, 3, 12):
            chains.advance(sweeps)
            assert rows_fit(chains.rows(), rbm)
    chains = rbm_sampler(rbm, Method(sampler), 0, start.subset([0])).start(range(count))
    assert not rows_fit(chains.rows(), rbm)
    chains.advance(20)
    assert rows_fit(chains.rows(), rbm)


def slopes(rbm, data, observe, **options):
    """The gradient that a step follows, with the centering undone."""
    shares, mean = np.full(len(data), 1 / len(data)), np.nanmean(data, axis=0)
    learner = Learner(rbm, mean, shares, int(state_count(rbm)), seed=0, **options)
    learner.load(data)
    observe(learner)
    offset = learner.centering.hidden_offset[: rbm.hidden_units].copy()
    learner.step(Rule(0.05, 0.0, False, 0.0, 0.0))
    changes = zip(learner.rbm().parameters, rbm.parameters, strict=True)
    pairs, visible, hidden, precision = ((new - old) / 0.05 for new, old in changes)
    visible, hidden = visible + pairs @ offset, hidden + mean @ pairs
    return pairs + np.outer(mean, hidden) + np.outer(visible, offset), visible, hidden, precision


def exactly(learner):
    Exact(learner, None).observe(0)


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

    assert_is_gradient(slopes(rbm, data, exactly), log_likelihood, rbm, 5e-5)


@pytest.mark.parametrize("shift", [-400, -50, 60, 400])
def test_categories_keep_their_odds_when_all_their_fields_are_extreme(shift):
    rbm = model("categorical")
    shifted = replace(rbm, visible_bias=rbm.visible_bias + shift * (np.arange(8) < 3))
    chains = rbm_sampler(shifted, Method("gibbs"), 1).start(range(8000))
    chains.advance(30)
    assert rows_fit(chains.rows(), rbm)


@pytest.mark.parametrize("name", ["spin", "wide", "mixed"])
@pytest.mark.parametrize("scale", [0.1, 30, 500])
def test_single_changes_gain_the_difference_in_free_energy(name, scale):
    rbm, rows = model(name, hidden=150, scale=scale), draw(model(name), 20)
    gains = SingleChanges(rbm).gains(rows)
    for block, at in rbm.visible.spans():
        for unit in range(at.start, at.stop):
            changed = rows.copy()
            if block.name == "categorical":
                changed[:, at] = np.arange(at.start, at.stop) == unit
            elif block.name != "gaussian":
                changed[:, unit] = block.states().sum() - rows[:, unit]
            expected = rbm.free_energy(rows) - rbm.free_energy(changed)
            assert gains[:, unit] == pytest.approx(expected, abs=1e-11 * max(scale, 1))


def test_labels_add_the_gradient_of_their_posterior():
    rbm, count = model("categorical"), 20_000
    row = np.array([0, 1, 0, 1, 0, 0, 0, 1.0])
    other = np.concatenate([row[:6], [1, 0]])
    data = np.tile(row, (count, 1))
    joint, plain = (slopes(rbm, data, exactly, label_weight=weight) for weight in (1, 0))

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
    assert_is_gradient(slopes(rbm, data, exactly), with_one_whole_row, rbm, 2 / np.sqrt(count))
    bound, exact = (
        -completed(rbm, row[None])[1][0],
        logsumexp(log_weights(matching, *rbm.parameters)),
    )
    assert exact - 0.1 < bound <= exact


@pytest.mark.parametrize("name", ["spin", "wide"])
def test_pseudo_likelihood_conditions_each_column_on_the_rest(name):
    rbm = model(name)
    (states, p), fit = distribution(rbm), Measures(rbm)
    fit.add(states[5:6])
    columns = np.split(np.arange(rbm.units), np.cumsum(rbm.visible.widths)[:-1])
    agree = [np.delete(states == states[5], units, axis=1).all(axis=1) for units in columns]
    assert fit.pseudo_log_likelihood == pytest.approx(sum(np.log(p[5] / p[a].sum()) for a in agree))


@pytest.mark.parametrize("method", TRAINERS)
def test_training_learns_a_mixed_model_and_its_variance(method):
    teacher = model("mixed", hidden=1)
    weights = np.array([[1.5], [9], [-3], [3], [0], [-3]])
    layer = teacher.visible.with_precisions(np.full(6, 5.0))
    teacher = replace(teacher, weights=weights, visible_bias=-weights[:, 0] / 2, visible=layer)
    rows = draw(replace(teacher, hidden_bias=np.zeros(1)), 1000)
    data = Weighted.of(Rows.from_array(rows), layer=layer.base)
    request = Request(hidden=2, method=method, updates=1200, gibbs_steps=3, learning_rate=0.05)
    run = Run(settle(request, 0, 1000, data.layer), data, None)
    while run.progress < 1:
        run.step()
    assert run.result().visible.precisions[1] == pytest.approx(5, rel=0.3)


def test_probabilities_are_drawn_afresh_and_missing_cells_stay_missing():
    data = Weighted.of(Rows.from_array(np.tile([0, 0.2, 1, np.nan], (10_000, 1))))
    first, second = (data.take(slice(None), 0, update) for update in range(2))
    assert set(first[:, :3].ravel()) == {0, 1}
    assert first.mean(axis=0) == pytest.approx([0, 0.2, 1, np.nan], abs=0.016, nan_ok=True)
    assert (first[:, 1] != second[:, 1]).any()
